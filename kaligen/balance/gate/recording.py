"""Playing until each figure is precise enough to be a baseline."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from kaligen.balance.gate.claims import Cell, Samples
from kaligen.balance.gate.rounds import Dealer, Request, first_games, games_in, play
from kaligen.formats.gate import PERCENTILES, Tolerance

# Shares of the tolerance, for the standard error. At a sixth, one figure in 200 is recorded so far
# off that no check can pass it, and a gate has dozens of figures. At a tenth none is.
AIM = 1 / 10
COARSEST = 1 / 6
LEAST_LIMIT = 10_000_000

_MOST_GROWTH = 4
_OVERSHOOT = 1.03
# With fewer games, neither a percentile, whose error falls in jumps, nor a share of a figure that
# could be 0 says how many are needed.
_GAMES_TO_FORECAST = 50_000


class Aim(NamedTuple):
    cell: Cell
    figure: str
    tolerance: Tolerance
    level: int | None = None


class TooFineError(Exception):
    """Recording this figure would take about `games` games."""

    def __init__(self, aim: Aim, games: float) -> None:
        self.aim, self.games = aim, games


def record(aims: Sequence[Aim], samples: Samples, dealer: Dealer, limit: int) -> None:
    """Fill every sample, with as many games on each of its levels, and `limit` at most in all."""
    wanted = {cell: first_games(sample) for cell, sample in samples.items()}
    while requests := _requests(wanted, samples):
        play(requests, samples, dealer)
        wanted = _next_sizes(aims, samples, limit)


def _requests(wanted: dict[Cell, int], samples: Samples) -> list[Request]:
    played = {cell: int(samples[cell].games[0]) for cell in wanted}
    return [
        Request(cell, np.arange(samples[cell].levels), played[cell], games - played[cell])
        for cell, games in wanted.items()
        if games > played[cell]
    ]


def _next_sizes(aims: Sequence[Aim], samples: Samples, limit: int) -> dict[Cell, int]:
    """Games a level for each cell: towards AIM, or COARSEST if the limit allows no better."""
    for share in (AIM, COARSEST):
        needs = {aim: _need(aim, samples, share) for aim in aims}
        sizes = _largest(needs.items(), samples)
        if sum(games * samples[cell].levels for cell, games in sizes.items()) <= limit:
            return {cell: _step(samples, cell, games) for cell, games in sizes.items()}
    worst = max(needs, key=lambda aim: needs[aim] * samples[aim.cell].levels)
    total = sum(games * samples[cell].levels for cell, games in sizes.items())
    raise TooFineError(worst, max(total, games_in(samples)))


def _need(aim: Aim, samples: Samples, share: float) -> float:
    sample = samples[aim.cell]
    reading = sample.reading(aim.figure, aim.level)
    assert reading is not None
    played = int(sample.games[0])
    # A relative tolerance is as noisy as the figure, which the check adds to the baseline's error.
    error = share * aim.tolerance.around(reading.value)
    error /= 1 + aim.tolerance.amount * aim.tolerance.relative
    if reading.error <= error:
        return played
    unsure = aim.tolerance.relative and abs(reading.value) < 3 * reading.error
    if (unsure or aim.figure in PERCENTILES) and reading.games < _GAMES_TO_FORECAST:
        return 2 * played
    return max(reading.games_for(error) * played / reading.games, played + 1)


def _largest(needs: Iterable[tuple[Aim, float]], samples: Samples) -> dict[Cell, float]:
    sizes = {cell: float(sample.games[0]) for cell, sample in samples.items()}
    for aim, games in needs:
        sizes[aim.cell] = max(sizes[aim.cell], games)
    return sizes


def _step(samples: Samples, cell: Cell, need: float) -> int:
    played = int(samples[cell].games[0])
    return played if need <= played else min(math.ceil(need * _OVERSHOOT), _MOST_GROWTH * played)
