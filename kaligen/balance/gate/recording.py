"""Playing until each figure is precise enough to be a baseline."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kaligen.balance.gate.claims import COARSEST, Matchup, Samples
from kaligen.balance.gate.file import Tolerance
from kaligen.balance.gate.rounds import GameRequest, Sampler, first_games, games_in
from kaligen.figures import PERCENTILES

# Record until the standard error is this share of the tolerance. COARSEST would not do: at that,
# one figure in 200 is recorded so far off that no check can pass it, and a gate has dozens.
AIM = 1 / 10
LEAST_LIMIT = 10_000_000

_MOST_GROWTH = 4
_OVERSHOOT = 1.03
# Below this many games, the number needed cannot be forecast for a percentile, whose error falls in
# jumps, or for a relative tolerance on a figure near 0. The games are doubled instead.
_GAMES_TO_FORECAST = 50_000


class TrackedFigure(NamedTuple):
    matchup: Matchup
    figure: str
    tolerance: Tolerance
    level: int | None = None


class TooFineError(Exception):
    """Recording this figure would take about `games` games."""

    def __init__(self, aim: TrackedFigure, games: float) -> None:
        self.aim, self.games = aim, games


def record(aims: Sequence[TrackedFigure], samples: Samples, sampler: Sampler, limit: int) -> None:
    """Play until every figure is precise enough, with at most `limit` games in all.

    Within a sample, each level gets the same number of games.
    """
    wanted = {matchup: first_games(sample) for matchup, sample in samples.items()}
    while requests := _requests(wanted, samples):
        sampler(requests)
        wanted = _next_sizes(aims, samples, limit)


def _requests(wanted: dict[Matchup, int], samples: Samples) -> list[GameRequest]:
    played = {matchup: int(samples[matchup].games[0]) for matchup in wanted}
    return [
        GameRequest(matchup, np.arange(samples[matchup].levels), games - played[matchup])
        for matchup, games in wanted.items()
        if games > played[matchup]
    ]


def _next_sizes(aims: Sequence[TrackedFigure], samples: Samples, limit: int) -> dict[Matchup, int]:
    """Each matchup's next games per level. They aim at AIM, or at COARSEST if over the limit."""
    for share in (AIM, COARSEST):
        needs = {aim: _need(aim, samples, share) for aim in aims}
        sizes = _largest(needs.items(), samples)
        if sum(games * samples[matchup].levels for matchup, games in sizes.items()) <= limit:
            return {matchup: _step(samples, matchup, games) for matchup, games in sizes.items()}
    worst = max(needs, key=lambda aim: needs[aim] * samples[aim.matchup].levels)
    total = sum(games * samples[matchup].levels for matchup, games in sizes.items())
    raise TooFineError(worst, max(total, games_in(samples)))


def _need(aim: TrackedFigure, samples: Samples, share: float) -> float:
    sample = samples[aim.matchup]
    statistic = sample.statistic(aim.figure, aim.level)
    assert statistic is not None
    played = int(sample.games[0])
    # A relative tolerance is as noisy as the figure, which the check adds to the baseline's error.
    error = share * aim.tolerance.around(statistic.value)
    error /= 1 + aim.tolerance.amount * aim.tolerance.relative
    if statistic.error <= error:
        return played
    unsure = aim.tolerance.relative and abs(statistic.value) < 3 * statistic.error
    if (unsure or aim.figure in PERCENTILES) and statistic.games < _GAMES_TO_FORECAST:
        return 2 * played
    return max(statistic.games_for(error) * played / statistic.games, played + 1)


def _largest(
    needs: Iterable[tuple[TrackedFigure, float]], samples: Samples
) -> dict[Matchup, float]:
    sizes = {matchup: float(sample.games[0]) for matchup, sample in samples.items()}
    for aim, games in needs:
        sizes[aim.matchup] = max(sizes[aim.matchup], games)
    return sizes


def _step(samples: Samples, matchup: Matchup, need: float) -> int:
    played = int(samples[matchup].games[0])
    return played if need <= played else min(math.ceil(need * _OVERSHOOT), _MOST_GROWTH * played)
