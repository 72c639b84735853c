"""Levels of an ordered pack that are much harder than those around them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.tally import Tally

LEAST_DROP = 0.15
FALSE_ALARMS = 0.05
"""The greatest chance that luck alone flags any level of a pack, for any player."""


@dataclass(frozen=True)
class Spike:
    index: int
    player: str
    win_rate: float
    around: float
    """The lower of the win rates that it was compared with."""


def find_spikes(tallies: Mapping[str, Tally]) -> list[Spike]:
    """The spikes in the pack's order, from each player's tally."""
    levels = len(next(iter(tallies.values())).levels)
    if levels < 3:
        return []
    # Each level is tested alone and as one of a pair, on one side of a two-sided interval.
    confidence = 1 - 2 * FALSE_ALARMS / (2 * levels * len(tallies))
    spikes = []
    for player, tally in tallies.items():
        columns = (column.tolist() for column in tally.level_win_rates(confidence))
        rates = list(map(Estimate, *columns))
        found = _between_easier(rates, 2) | _between_easier(rates, 1) | _at_the_ends(rates)
        spikes += [Spike(i, player, rates[i].value, around) for i, around in found.items()]
    return sorted(spikes, key=lambda spike: spike.index)


def _is_below(rate: Estimate, others: Sequence[Estimate]) -> bool:
    """Below each by LEAST_DROP, and by more than noise."""
    return all(
        other.value - rate.value >= LEAST_DROP - 1e-9
        and independent_difference(rate, other).is_significant
        for other in others
    )


def _between_easier(rates: Sequence[Estimate], length: int) -> dict[int, float]:
    """Runs of `length` levels, each below both of the levels that flank the run."""
    found: dict[int, float] = {}
    for first in range(1, len(rates) - length):
        flanks, run = (rates[first - 1], rates[first + length]), range(first, first + length)
        if all(_is_below(rates[index], flanks) for index in run):
            found |= dict.fromkeys(run, min(flank.value for flank in flanks))
    return found


def _at_the_ends(rates: Sequence[Estimate]) -> dict[int, float]:
    """The first or last level has one side, so it must also fall short of that side's trend."""
    found = {}
    for index, (end, near, far) in ((0, rates[:3]), (len(rates) - 1, rates[:-4:-1])):
        assert end.high is not None and near.low is not None and far.high is not None
        trend = 2 * near.value - far.value
        noise = math.hypot(end.high - end.value, 2 * (near.value - near.low), far.high - far.value)
        if _is_below(end, (near, far)) and trend - end.value >= max(LEAST_DROP, noise):
            found[index] = min(near.value, far.value)
    return found
