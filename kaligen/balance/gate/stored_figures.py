"""The win rates and ranks that levels store, against fresh games by the same player."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from kaligen.balance.gate.faults import Inspection, to_remeasure
from kaligen.balance.gate.request import Setup
from kaligen.engine.level import Level
from kaligen.formats.level_data import is_stale
from kaligen.formats.problems import printable, shown
from kaligen.generate.sources import StoredSource
from kaligen.measure.differences import independent_difference
from kaligen.measure.histogram import Histogram
from kaligen.measure.intervals import binomial_rate
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, measure_all
from kaligen.players import Player, load_player
from kaligen.players.roster import is_builtin_player
from kaligen.progress import Progress
from kaligen.workers import Workers

FALSE_ALARM = 0.001
"""The greatest chance that luck alone contradicts any figure of a pack."""
SLACK = 0.03
"""For rounding, and for figures taken from the very games that picked the level."""

_GAMES_A_PACK = 60_000
_FEWEST_GAMES, _MOST_GAMES = 50, 1000


class _Stored(NamedTuple):
    """A level's figures. Where it does not say how they were taken, they are held less tightly."""

    level: Level
    win_rate: float | None
    games: int
    ranks: Sequence[float]
    percentiles: Sequence[float] | None
    step: int


def inspect_figures(setup: Setup, key: str, workers: Workers, progress: Progress) -> Inspection:
    source = setup.sources[key]
    assert isinstance(source, StoredSource)
    by_player: dict[str, list[_Stored]] = defaultdict(list)
    for level in source:
        figures = level.measured or {}
        # Figures with a hash are kaligen's, and `--remeasure` gives them the same default player.
        name = figures.get("player") or ("casual" if "content" in figures else None)
        if name and not is_stale(level) and (stored := _stored(level)):
            by_player[name].append(stored)
    known = {name: player for name in by_player if (player := _player(setup, name))}
    for name in (name for name in by_player if name not in known):
        progress.warn(
            printable(
                f"{source.name}: the stored figures of {shown(name)} were not checked. "
                "Add that player to the gate's players"
            )
        )
    due = [(stored, player) for name, player in known.items() for stored in by_player[name]]
    games = min(max(_GAMES_A_PACK // max(len(due), 1), _FEWEST_GAMES), _MOST_GAMES)
    trials = [
        Trial([each.level], player, setup.seed, "stored", _games_for(each, games))
        for each, player in due
    ]
    progress.start("Checking stored figures", sum(_games_for(each, games) for each, _ in due))
    confidence = 1 - FALSE_ALARM / max(sum(1 + len(each.ranks) for each, _ in due), 1)
    wrong = [
        (stored.level, f"the games of {player.name} contradict its stored {problem}.")
        for (stored, player), tally in zip(due, measure_all(trials, workers, progress), strict=True)
        for problem in _problems(stored, tally, confidence)
    ]
    return Inspection(key, "stored", len(due), to_remeasure(setup, key, wrong))


def _games_for(stored: _Stored, most: int) -> int:
    """More games than it was measured with would tell little, and a slow player had few."""
    return min(most, max(stored.games, _FEWEST_GAMES))


def _player(setup: Setup, name: str) -> Player | None:
    """A name in a level is data, so it never makes kaligen import a module or read a file."""
    if name in setup.players:
        return setup.players[name]
    return load_player(name) if is_builtin_player(name) else None


def _stored(level: Level) -> _Stored | None:
    figures = level.measured or {}
    # Ranks with no hash beside them were typed by the designer, not measured.
    ranks = (figures.get("ranks") or ()) if "content" in figures else ()
    if figures.get("win_rate") is None and not ranks:
        return None
    given: Any = figures.get("rank_percentiles")
    is_usable = isinstance(given, list) and len(given) == len(ranks)
    percentiles = given if is_usable and all(_is_within(each, 0, 100) for each in given) else None
    games, step = figures.get("games", 0), figures.get("rank_step", 0)
    return _Stored(
        level,
        figures.get("win_rate"),
        int(games) if _is_within(games, 1, 2**53) else _MOST_GAMES,
        ranks,
        percentiles,
        int(step) if _is_within(step, 1, 2**53) else 1,
    )


def _is_within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and low <= value <= high


def _problems(stored: _Stored, tally: Tally, confidence: float) -> Iterator[str]:
    def excess(claimed: float, of: int, hits: int, games: int) -> float:
        """By how much the games' share is shown to lie above the claimed one, or below it."""
        before = binomial_rate(round(claimed * of), of, confidence)
        change = independent_difference(before, binomial_rate(hits, games, confidence))
        return float(np.sign(change.value)) * max(change.least_size - SLACK, 0)

    rate = stored.win_rate
    if rate is not None and excess(rate, stored.games, tally.wins, tally.games):
        yield f"win rate: it says {rate:.0%}, and they give {tally.value('win_rate'):.0%}"
    if not (stored.ranks and tally.wins):
        return
    scores, wins = tally.win_scores, tally.wins
    measured_wins = max(round(stored.games * tally.value("win_rate")), 1)
    for rank, threshold in enumerate(stored.ranks):
        # Where percentiles fall on one score, a threshold has moved to a neighbouring one.
        ends = _neighbours(scores, threshold, stored.step, len(stored.ranks) - 1)
        below, up_to = scores.at_most(np.array(ends)).tolist()
        low, high = _shares_below(stored, rank)
        too_high = excess(high, measured_wins, below, wins) > 0
        if too_high or excess(low, measured_wins, up_to, wins) < 0:
            share = float(np.mean(scores.numbers() >= threshold))
            yield f"ranks: rank {rank + 1} takes {threshold:,}, which {share:.0%} of its wins reach"
            return


def _shares_below(stored: _Stored, rank: int) -> tuple[float, float]:
    """The least and the most of the wins that should lie below a threshold."""
    if stored.percentiles:
        return stored.percentiles[rank] / 100, stored.percentiles[rank] / 100
    return 0, 0.5 if rank == 0 else 1


def _neighbours(scores: Histogram, threshold: float, step: int, places: int) -> tuple[int, int]:
    """The scores below and above which a threshold's percentile cannot lie."""
    reached = np.unique(scores.numbers() // step * step)
    place = int(np.searchsorted(reached, threshold))
    if threshold > reached[-1] or threshold < reached[0]:
        return int(threshold) - 1, int(threshold) + step - 1
    low, high = reached[max(place - places, 0)], reached[min(place + places, len(reached) - 1)]
    return int(low) - 1, int(high) + step - 1
