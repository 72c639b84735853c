"""Checking the win rates and ranks that levels store against new games by the same player."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kaligen.balance.gate.faults import Inspection, to_remeasure
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.search.measured import StatedFigures, stated_figures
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
    for level in source:
        if (stated := stated_figures(level)) and not is_stale(level):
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
    trials = [
        Trial([level], known[stated.player], request.seed, "stored", _games_for(stated, games))
        for level, stated in due
    ]
    progress.start("Checking stored figures", sum(trial.size for trial in trials))
    confidence = 1 - FALSE_ALARM / max(sum(1 + len(stated.ranks) for _, stated in due), 1)
    wrong = [
        (level, f"the games of {known[stated.player].name} contradict its stored {problem}.")
        for (level, stated), tally in zip(due, measure_all(trials, workers, progress), strict=True)
        for problem in _problems(stated, tally, confidence)
    ]
    return Inspection(key, "stored", len(due), to_remeasure(request, key, wrong))


def _games_for(stored: StatedFigures, most: int) -> int:
    """No more games than the figures rest on: more would add little, and the player may be slow."""
    return min(most, max(stored.games, _FEWEST_GAMES))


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
    for rank, threshold in enumerate(stored.ranks):
        # When several percentiles fall on one score, their thresholds are moved apart to the
        # neighbouring scores. So a threshold may lie a few scores from its percentile.
        ends = _neighbours(scores, threshold, stored.step, len(stored.ranks) - 1)
        below, up_to = scores.at_most(np.array(ends)).tolist()
        low, high = _shares_below(stored, rank)
        too_high = excess(high, measured_wins, below, wins) > 0
        if too_high or excess(low, measured_wins, up_to, wins) < 0:
            share = float(np.mean(scores.numbers() >= threshold))
            yield f"ranks: rank {rank + 1} takes {threshold:,}, which {share:.0%} of its wins reach"
            return


def _shares_below(stored: StatedFigures, rank: int) -> tuple[float, float]:
    """The least and the greatest share of wins that should score below a rank's threshold."""
    if stored.percentiles:
        return stored.percentiles[rank] / 100, stored.percentiles[rank] / 100
    return 0, 0.5 if rank == 0 else 1


def _neighbours(scores: Histogram, threshold: float, step: int, places: int) -> tuple[int, int]:
    """The range in which a threshold's percentile must lie: `places` scores to either side."""
    reached = np.unique(scores.numbers() // step * step)
    place = int(np.searchsorted(reached, threshold))
    if threshold > reached[-1] or threshold < reached[0]:
        return int(threshold) - 1, int(threshold) + step - 1
    low, high = reached[max(place - places, 0)], reached[min(place + places, len(reached) - 1)]
    return int(low) - 1, int(high) + step - 1
