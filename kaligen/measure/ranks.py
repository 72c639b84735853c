"""Stars or ranks: where their thresholds lie, which one a game earns, and who earns them.

Only a win earns a rank: the highest whose threshold its score reaches. Ranks count from 1.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kaligen.engine.level import Level
from kaligen.engine.state import WON
from kaligen.formats.level_data import is_stale
from kaligen.formats.measured import figures_of
from kaligen.measure.differences import independent_difference
from kaligen.measure.histogram import Integers
from kaligen.measure.intervals import binomial_rate
from kaligen.measure.tally import Tally

DEFAULT_PERCENTILES = (25.0, 50.0, 90.0)
FALSE_ALARMS = 0.05
"""The greatest chance that luck alone shows a reversal anywhere in a pack."""

_WINS_TO_JUDGE = 100


def rank_thresholds(
    winning_scores: ArrayLike,
    percentiles: Sequence[float] = DEFAULT_PERCENTILES,
    step: int = 1,
    least: int | None = None,
) -> list[int]:
    """A score for each percentile (0 to 100), rounded down to `step`. Empty if there are no wins.

    Each is a score that was reached, except that percentile 0 gives `least`, the least that any
    win can score, if that is known. Where percentiles fall on one score, they spread to the next
    scores reached: down if there is room, and else up. With too few scores, some stay equal.
    """
    scores = np.asarray(winning_scores, np.int64) // step * step
    if not scores.size or not len(percentiles):
        return []
    percentiles = sorted(percentiles)
    wanted = np.percentile(scores, percentiles, method="inverted_cdf")
    reached = np.unique(scores)
    if percentiles[0] == 0 and least is not None:
        wanted[0] = min(least // step * step, wanted[0])
        reached = np.union1d(wanted[:1], reached)
    places = np.searchsorted(reached, wanted).tolist()
    for rank in reversed(range(len(places) - 1)):
        places[rank] = min(places[rank], places[rank + 1] - 1)
    return [
        int(reached[min(max(place, rank), len(reached) - 1)]) for rank, place in enumerate(places)
    ]


def thresholds_by_player(
    winning_scores: Mapping[str, Integers],
    players: Sequence[str],
    percentiles: Sequence[float],
    step: int = 1,
    least: int | None = None,
) -> list[int]:
    """As `rank_thresholds`, with each rank set by the wins of the player named for it.

    A threshold that is not above the one before it moves up to the next score that anyone reached.
    If there is none, the one before it moves down.
    """
    own = {}
    for name in dict.fromkeys(players):
        wanted = [it for whose, it in zip(players, percentiles, strict=True) if whose == name]
        own[name] = rank_thresholds(winning_scores[name], wanted, step, least)
    if not all(own.values()):
        return []
    reached = np.unique(np.concatenate([winning_scores[name] for name in own]) // step * step)
    thresholds: list[int] = []
    for name, percentile in zip(players, percentiles, strict=True):
        threshold = own[name].pop(0)
        if name != players[0]:
            threshold = _past_ties(winning_scores[name] // step * step, threshold, percentile)
        if thresholds and threshold <= (before := thresholds[-1]):
            threshold = int(next(iter(reached[reached > before]), before))
        thresholds.append(threshold)
    for rank in reversed(range(1, len(thresholds) - 1)):
        if thresholds[rank] == thresholds[rank + 1]:
            between = reached[(thresholds[rank - 1] < reached) & (reached < thresholds[rank])]
            thresholds[rank] = int(between[-1]) if between.size else thresholds[rank]
    return thresholds


def _past_ties(scores: Integers, threshold: int, percentile: float) -> int:
    """The threshold or the next score, whichever is earned by nearer the share that was asked for.

    A strong player's wins score much alike, so most of them may tie on the percentile's score.
    """
    higher = scores[scores > threshold]
    asked = len(scores) * (1 - percentile / 100)
    is_nearer = asked - len(higher) < np.count_nonzero(scores >= threshold) - asked
    return int(higher.min()) if higher.size and is_nearer else threshold


def least_winning_score(level: Level) -> int:
    """That of a win on the last move allowed, with no group and no chain."""
    rules = level.rules
    sizes = (len(list(target.squares())) for target in level.targets)
    targets = sum(rules.target4 if size == 4 else rules.target6 for size in sizes)
    return targets + rules.win - rules.move_cost * rules.max_moves


def tells_ranks_apart(thresholds: Sequence[float]) -> bool:
    """Of two equal thresholds, no game can earn the lower alone."""
    return all(low < high for low, high in pairwise(thresholds))


def level_ranks(level: Level) -> tuple[int, ...]:
    """The thresholds in force: the designer's own, or else the measured ones unless stale."""
    if level.ranks:
        return level.ranks
    measured = figures_of(level).get("ranks")
    return tuple(map(math.ceil, measured)) if measured and not is_stale(level) else ()


def rank_earned(thresholds: Sequence[int], score: int, won: bool = True) -> int:
    """0 is no rank."""
    return sum(score >= threshold for threshold in thresholds) if won else 0


def count_ranks(rows: NDArray[np.void], thresholds: Sequence[Sequence[int]]) -> Integers:
    """By [level, rank - 1], the games that earned that rank or a higher one.

    `rows` are by [level, game], with `thresholds` for each level. A rank that a level lacks has 0.
    """
    limits = np.full((len(rows), max(map(len, thresholds), default=0)), np.iinfo(np.int64).max)
    for limit, own in zip(limits, thresholds, strict=True):
        limit[: len(own)] = own
    earned, wins = np.zeros(limits.shape, np.int64), rows["status"] == WON
    for rank, limit in enumerate(limits.T):
        earned[:, rank] = (wins & (rows["score"] >= limit[:, None])).sum(axis=1)
    return earned


@dataclass(frozen=True)
class RankCounts:
    """One player's `count_ranks`, of so many games on each level."""

    earned: Integers
    games: int

    def shares(self, index: int | None = None) -> list[float]:
        """Of the games on one level, or on all, those that earned each rank or a higher one."""
        earned = self.earned.mean(axis=0) if index is None else self.earned[index]
        return [count / self.games for count in earned.tolist()]


@dataclass(frozen=True)
class RankReversal:
    """On the level of this index, the stronger player earns a rank in fewer of its games."""

    index: int
    rank: int
    weaker: str
    stronger: str
    weaker_share: float
    stronger_share: float


def find_reversals(counts: Mapping[str, RankCounts]) -> list[RankReversal]:
    """Each level's clearest one that is beyond chance. Give the players from weakest to best."""
    pairs = list(combinations(counts, 2))
    tests = sum(np.count_nonzero(counts[a].earned + counts[b].earned) for a, b in pairs)
    # Each test takes one side of a two-sided interval.
    confidence = 1 - 2 * FALSE_ALARMS / max(tests, 1)
    found: dict[int, tuple[float, RankReversal]] = {}
    for weaker, stronger in pairs:
        for size, reversal in _reversals(counts, weaker, stronger, confidence):
            if size > found.get(reversal.index, (0,))[0]:
                found[reversal.index] = size, reversal
    return [found[index][1] for index in sorted(found)]


def idle_ranks(tallies: Iterable[Tally], thresholds: Sequence[Sequence[int]]) -> list[int]:
    """The indexes of the levels on which many wins, of all players, all earned the same rank.

    That comes of thresholds that do not suit the scoring. Equal ones have a warning of their own.
    """
    counted = [(it.levels["won"], it.ranks) for it in tallies if it.ranks is not None]
    if not counted:
        return []
    wins, earned = (np.sum(parts, axis=0) for parts in zip(*counted, strict=True))
    return [
        index
        for index, own in enumerate(thresholds)
        if len(own) > 1
        and tells_ranks_apart(own)
        and wins[index] >= _WINS_TO_JUDGE
        and set(earned[index, : len(own)].tolist()) <= {0, wins[index]}
    ]


def _reversals(
    counts: Mapping[str, RankCounts], weaker: str, stronger: str, confidence: float
) -> Iterable[tuple[float, RankReversal]]:
    """Each place where the stronger is behind, with how far it is shown to be."""
    weak, strong = counts[weaker], counts[stronger]
    behind = strong.earned / strong.games < weak.earned / weak.games
    for index, rank in np.argwhere(behind).tolist():
        before, after = (
            binomial_rate(int(each.earned[index, rank]), each.games, confidence)
            for each in (weak, strong)
        )
        reversal = RankReversal(index, rank + 1, weaker, stronger, before.value, after.value)
        yield independent_difference(before, after).least_size, reversal
