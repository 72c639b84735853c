"""Checking the figures and ranks that levels store against new games by the same player."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np

from kaligen.balance.campaign.aims import PlanAims
from kaligen.balance.gate.faults import Fault, Inspection, to_remeasure
from kaligen.balance.gate.fix_commands import rebuild_commands
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.search.aim import Aim, Goal
from kaligen.balance.search.stored import StatedFigures, StatedRank, stated_figures
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.figures import PERCENTILES
from kaligen.formats.level_data import is_stale
from kaligen.formats.problems import printable, shown
from kaligen.formats.values import Span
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
"""A difference this small is let pass. Stored figures are rounded, and those of a filter are
biased, because they come from the games that picked the level."""

_GAMES_A_PACK = 60_000
_FEWEST_GAMES, _MOST_GAMES = 50, 1000


def inspect_figures(
    request: CheckRequest, key: str, workers: Workers, progress: Progress
) -> Inspection:
    source = request.sources[key]
    assert isinstance(source, StoredSource)
    by_player: dict[str, list[tuple[Level, StatedFigures]]] = defaultdict(list)
    for slot, level in enumerate(source, 1):
        for stated in () if is_stale(level) else stated_figures(level):
            if slot in request.frozen.get(key, ()):  # Its ranks stay, whatever the games show.
                stated = stated._replace(ranks=[])
            by_player[stated.player].append((level, stated))
    known = {name: player for name in by_player if (player := _player(request, name))}
    for name in (name for name in by_player if name not in known):
        progress.warn(
            printable(
                f"{source.name}: the stored figures of {shown(name)} were not checked. "
                "Add that player to the gate's players"
            )
        )
    due = [each for name in known for each in by_player[name]]
    games = min(max(_GAMES_A_PACK // max(len(due), 1), _FEWEST_GAMES), _MOST_GAMES)
    trials = [_trial(level, known[it.player], it, request.seed, games) for level, it in due]
    progress.start("Checking stored figures", sum(trial.size for trial in trials))
    confidence = 1 - FALSE_ALARM / max(sum(1 + len(it.ranks) + len(it.held) for _, it in due), 1)
    wrong = [
        (level, f"the games of {known[stated.player].name} contradict its stored {problem}.")
        for (level, stated), tally in zip(due, measure_all(trials, workers, progress), strict=True)
        for problem in chain(
            _problems(stated, tally, confidence),
            _held_problems(known[stated.player], stated, tally, confidence),
        )
    ]
    faults = [*to_remeasure(request, key, wrong), *_planned_scores(request, key, workers)]
    return Inspection(key, "stored", len({level.name for level, _ in due}), faults)


def _aim(player: Player, stated: StatedFigures) -> Aim:
    return Aim(tuple(Goal(player, it["figure"], Span(*it["band"])) for it in stated.held))


def _held_problems(
    player: Player, stated: StatedFigures, tally: Tally, confidence: float
) -> Iterator[str]:
    for held, goal in zip(stated.held, _aim(player, stated).goals, strict=True):
        found = goal.estimate({player.name: tally}, confidence=confidence)
        value, low, high = held["value"], held["low"], held["high"]
        if found is None or value is None or low is None or high is None:
            continue
        slack = goal.tolerance + (high - low) / 2
        if found.lies_outside(low - slack, high + slack):
            said, given = goal.spell(value), goal.spell(found.value)
            yield f"{goal.figure}: it says {said}, and they give {given}"


def _planned_scores(request: CheckRequest, key: str, workers: Workers) -> Iterator[Fault]:
    """The levels whose score percentiles are shown to lie outside their plan's bands."""
    source, named = request.sources[key], request.plans.get(key)
    if not named or len(source) != len(named.plan.slots):
        return
    plan = named.plan
    if not any(it.figure in PERCENTILES for slot in plan.slots for it in plan.expect_for(slot)):
        return
    aims = PlanAims(plan)
    due = [
        (slot, level, goal)
        for slot, level in enumerate(source, 1)
        for goal in aims.goals(slot)
        if goal.figure in PERCENTILES
    ]
    trials = (
        Trial([level], it.player, request.seed, "stored", _MOST_GAMES) for _, level, it in due
    )
    for (slot, level, goal), tally in zip(due, measure_all(trials, workers), strict=True):
        found = goal.estimate({goal.player.name: tally}, confidence=1 - FALSE_ALARM / len(due))
        if found and found.lies_outside(*goal.band()):
            message = f"its plan asks for {goal}, and it is {goal.spell_estimate(found)}."
            yield Fault(level.name, message, rebuild_commands(request, key, "--redo", str(slot)))


def _trial(level: Level, player: Player, stored: StatedFigures, seed: Seed, most: int) -> Trial:
    """No more games than the figures rest on: more would add little, and the player may be slow."""
    games = min(most, max(stored.games, _FEWEST_GAMES))
    return Trial([level], player, seed, "stored", games, tracked=_aim(player, stored).tracked)


def _player(request: CheckRequest, name: str) -> Player | None:
    """A name in a level is data, so it never makes kaligen import a module or read a file."""
    if name in request.players:
        return request.players[name]
    return load_player(name) if is_builtin_player(name) else None


def _problems(stored: StatedFigures, tally: Tally, confidence: float) -> Iterator[str]:
    def excess(claimed: float, of: int, hits: int, games: int) -> float:
        """How far `hits / games` lies above `claimed`, beyond chance and SLACK; negative if below.

        `of` is the number of games that the claimed share rests on.
        """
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
    for rank in stored.ranks:
        threshold = rank.threshold
        # When several percentiles fall on one score, their thresholds are moved apart to the
        # neighbouring scores. So a threshold may lie a few scores from its percentile.
        ends = _neighbours(scores, threshold, stored.step, len(stored.ranks) - 1)
        below, up_to = scores.at_most(np.array(ends)).tolist()
        low, high = _shares_below(rank)
        too_high = excess(high, measured_wins, below, wins) > 0
        if too_high and rank.above is not None:
            # Such a rank may have moved past the one before it, or past the wins that tie on its
            # percentile. Those are the nearest below it, but for a few strays.
            under = np.sort(scores.numbers()[scores.numbers() < threshold])
            tie = under[max(len(under) - 1 - int(SLACK * wins), 0)] // stored.step * stored.step
            too_high = tie > rank.above and excess(high, measured_wins, sum(under < tie), wins) > 0
        if too_high or excess(low, measured_wins, up_to, wins) < 0:
            share = float(np.mean(scores.numbers() >= threshold))
            takes = f"rank {rank.number} takes {threshold:,}"
            yield f"ranks: {takes}, which {share:.0%} of its wins reach"
            return


def _shares_below(rank: StatedRank) -> tuple[float, float]:
    """The least and the greatest share of wins that should score below a rank's threshold."""
    if rank.percentile is not None:
        return rank.percentile / 100, rank.percentile / 100
    return 0, 0.5 if rank.number == 1 else 1


def _neighbours(scores: Histogram, threshold: float, step: int, places: int) -> tuple[int, int]:
    """The range in which a threshold's percentile must lie: `places` scores to either side."""
    reached = np.unique(scores.numbers() // step * step)
    place = int(np.searchsorted(reached, threshold))
    if threshold > reached[-1] or threshold < reached[0]:
        return int(threshold) - 1, int(threshold) + step - 1
    low, high = reached[max(place - places, 0)], reached[min(place + places, len(reached) - 1)]
    return int(low) - 1, int(high) + step - 1
