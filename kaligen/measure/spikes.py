"""Levels of an ordered pack that are much harder than those around them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

LEAST_DROP = 0.15
FALSE_ALARMS = 0.05
"""The most that chance alone may flag any level of a pack, for any player."""


@dataclass(frozen=True)
class Spike:
    index: int
    player: str
    win_rate: float
    around: float
    """The lower of the win rates that it was set beside."""


@dataclass(frozen=True)
class _WinRates:
    rates: Floats
    lows: Floats
    highs: Floats

    def is_below(self, these: NDArray[np.int64], others: NDArray[np.int64]) -> NDArray[np.bool_]:
        """By LEAST_DROP, and by more than noise (Newcombe's interval for a difference)."""
        drop = self.rates[others] - self.rates[these]
        noise = np.hypot((self.rates - self.lows)[others], (self.highs - self.rates)[these])
        below: NDArray[np.bool_] = (drop >= LEAST_DROP - 1e-9) & (drop > noise)
        return below


def find_spikes(tallies: Mapping[str, Tally]) -> list[Spike]:
    """The spikes in the pack's order, from each player's tally."""
    levels = len(next(iter(tallies.values())).levels)
    if levels < 3:
        return []
    # Each level is tested alone and as one of a pair, on one side of a two-sided interval.
    confidence = 1 - 2 * FALSE_ALARMS / (2 * levels * len(tallies))
    spikes = []
    for player, tally in tallies.items():
        curve = _WinRates(*tally.level_win_rates(confidence))
        found = _between_easier(curve, 2) | _between_easier(curve, 1) | _at_the_ends(curve)
        spikes += [Spike(i, player, float(curve.rates[i]), around) for i, around in found.items()]
    return sorted(spikes, key=lambda spike: spike.index)


def _between_easier(curve: _WinRates, length: int) -> dict[int, float]:
    """Runs of `length` levels, each below both of the levels that flank the run."""
    before = np.arange(len(curve.rates) - length - 1)
    after = before + length + 1
    steps = range(1, length + 1)
    tests = [curve.is_below(before + step, side) for step in steps for side in (before, after)]
    around = np.minimum(curve.rates[before], curve.rates[after])
    firsts = np.flatnonzero(np.all(tests, axis=0)).tolist()
    return {first + step: float(around[first]) for first in firsts for step in steps}


def _at_the_ends(curve: _WinRates) -> dict[int, float]:
    """An end has one side, so it must also fall short of where that side's slope leads."""
    last, found = len(curve.rates) - 1, {}
    for end, near, far in ((0, 1, 2), (last, last - 1, last - 2)):
        led_to = 2 * curve.rates[near] - curve.rates[far]
        is_below = curve.is_below(np.array([end, end]), np.array([near, far])).all()
        margins = curve.highs - curve.rates, curve.rates - curve.lows
        noise = np.linalg.norm([margins[0][end], 2 * margins[1][near], margins[0][far]])
        if is_below and led_to - curve.rates[end] >= max(LEAST_DROP, float(noise)):
            found[end] = float(curve.rates[[near, far]].min())
    return found
