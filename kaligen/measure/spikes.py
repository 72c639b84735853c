"""Levels of an ordered pack that are much harder than those around them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kaligen.engine.level import Level
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.tally import Tally

LEAST_DROP = 0.15
FALSE_ALARMS = 0.05
"""The greatest chance that luck alone flags any level of a pack, for any player."""
LEAST_PLANNED_DROP = 0.05

Flanks = tuple[int, int]
"""The places of the two levels that a spike is far below."""


@dataclass(frozen=True)
class Spike:
    index: int
    player: str
    win_rate: float
    around: float
    """The lower of the win rates that it was compared with."""
    planned: bool = False
    """Whether its campaign's plan asked for it."""


@dataclass(frozen=True)
class PlannedCurve:
    """The win rates that a campaign's plan wanted of its levels."""

    player: str
    wanted: Mapping[int, float | None]
    """By index. None is for a level left off the curve, such as a lesson."""


def planned_curve(levels: Iterable[Level]) -> PlannedCurve | None:
    """None unless a campaign made these levels."""
    wanted: dict[int, float | None] = {}
    slots: dict[int, int] = {}
    player, is_campaign = "", False
    for index, level in enumerate(levels):
        figures, purpose = level.measured or {}, (level.origin or {}).get("purpose")
        is_campaign |= "wanted" in figures or str(purpose).startswith("campaign-")
        if slot := re.fullmatch(r"campaign-([0-9]{1,9})", str(purpose)):
            slots[index] = int(slot[1])
        # The first release did not store the plan's rate, but picked a level to be near it.
        rate = figures.get("wanted", figures.get("win_rate"))
        if isinstance(rate, int | float):
            wanted[index], player = float(rate), str(figures.get("player", player))
        elif "wanted" in figures:
            wanted[index] = None
    # The plan asked for a dip between a slot's own neighbours, not wherever its level is moved.
    for index, number in slots.items():
        is_moved = any(slots.get(index + step, number + step) != number + step for step in (-1, 1))
        if is_moved and wanted.get(index) is not None:
            del wanted[index]
    return PlannedCurve(player, wanted) if is_campaign else None


def find_spikes(tallies: Mapping[str, Tally], plan: PlannedCurve | None = None) -> list[Spike]:
    """The spikes in the pack's order, from each player's tally."""
    wanted = plan.wanted if plan else {}
    levels = len(next(iter(tallies.values())).levels)
    on_curve = [index for index in range(levels) if wanted.get(index, 0) is not None]
    if len(on_curve) < 3:
        return []
    # Each level is tested alone and as one of a pair, on one side of a two-sided interval.
    confidence = 1 - 2 * FALSE_ALARMS / (2 * len(on_curve) * len(tallies))
    curves = {
        player: [
            *map(Estimate, *(it[on_curve].tolist() for it in tally.level_win_rates(confidence)))
        ]
        for player, tally in tallies.items()
    }
    aims = [wanted.get(index) for index in on_curve]
    aimed = curves.get(plan.player) if plan else None
    spikes = []
    for player, rates in curves.items():
        found = _between_easier(rates, 2) | _between_easier(rates, 1) | _at_the_ends(rates)
        for place, flanks in found.items():
            around = min(rates[flank].value for flank in flanks)
            planned = _is_planned(place, flanks, aims, aimed)
            spikes.append(Spike(on_curve[place], player, rates[place].value, around, planned))
    return sorted(spikes, key=lambda spike: spike.index)


def _is_planned(
    place: int, flanks: Flanks, aims: Sequence[float | None], rates: Sequence[Estimate] | None
) -> bool:
    """Whether the plan dips here, and its own player, if it played, fell no spike further."""
    aim, around = aims[place], [each for flank in flanks if (each := aims[flank]) is not None]
    if aim is None or not around or (drop := min(around) - aim) < LEAST_PLANNED_DROP - 1e-9:
        return False
    if rates is None:
        return True
    rate = rates[place]
    assert rate.low is not None and rate.high is not None
    unplanned = Estimate(rate.value + drop, rate.low + drop, rate.high + drop)
    return not _is_below(unplanned, [rates[flank] for flank in flanks])


def _is_below(rate: Estimate, others: Sequence[Estimate]) -> bool:
    """Below each by LEAST_DROP, and by more than noise."""
    return all(
        other.value - rate.value >= LEAST_DROP - 1e-9
        and independent_difference(rate, other).is_significant
        for other in others
    )


def _between_easier(rates: Sequence[Estimate], length: int) -> dict[int, Flanks]:
    """Runs of `length` levels, each below both of the levels that flank the run."""
    found: dict[int, Flanks] = {}
    for first in range(1, len(rates) - length):
        flanks, run = (first - 1, first + length), range(first, first + length)
        if all(_is_below(rates[index], [rates[flank] for flank in flanks]) for index in run):
            found |= dict.fromkeys(run, flanks)
    return found


def _at_the_ends(rates: Sequence[Estimate]) -> dict[int, Flanks]:
    """The first or last level has one side, so it must also fall short of that side's trend."""
    found, last = {}, len(rates) - 1
    for index, flanks in ((0, (1, 2)), (last, (last - 1, last - 2))):
        end, near, far = (rates[place] for place in (index, *flanks))
        assert end.high is not None and near.low is not None and far.high is not None
        trend = 2 * near.value - far.value
        noise = math.hypot(end.high - end.value, 2 * (near.value - near.low), far.high - far.value)
        if _is_below(end, (near, far)) and trend - end.value >= max(LEAST_DROP, noise):
            found[index] = flanks
    return found
