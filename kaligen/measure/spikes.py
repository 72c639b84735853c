"""Levels of an ordered pack that are much harder than those around them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kaligen.engine.level import Level
from kaligen.formats.measured import figures_of
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.tally import Tally

LEAST_DROP = 0.15
FALSE_ALARMS = 0.05
"""The greatest chance that luck alone flags any level of a pack, for any player."""
LEAST_PLANNED_DROP = 0.05

Flanks = tuple[int, int]
"""The positions of the two easier levels that a spike is compared with."""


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
    """By the level's index. It is None for a level that is off the curve, such as a lesson."""


def planned_curve(levels: Iterable[Level]) -> PlannedCurve | None:
    """The curve that these levels were made for, or None if no campaign made them."""
    wanted: dict[int, float | None] = {}
    slots: dict[int, int] = {}
    player, is_campaign = "", False
    for index, level in enumerate(levels):
        figures, purpose = figures_of(level), (level.origin or {}).get("purpose")
        is_campaign |= "wanted" in figures or str(purpose).startswith("campaign-")
        if slot := re.fullmatch(r"campaign-([0-9]{1,9})", str(purpose)):
            slots[index] = int(slot[1])
        # An older campaign's levels lack `wanted`. Each was picked for a win rate near it, so the
        # measured rate stands in.
        rate = figures.get("wanted", figures.get("win_rate"))
        if isinstance(rate, int | float):
            wanted[index], player = float(rate), str(figures.get("player", player))
        elif "wanted" in figures:
            wanted[index] = None
    # A dip is planned only between the neighbours that the plan gave it. So a level whose
    # neighbours have changed loses its wanted rate.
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
    # FALSE_ALARMS is shared among all tests: two for each level and player, one of the level alone
    # and one as half of a pair. A test uses one end of its interval, so its share is doubled.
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
    """Whether the plan asked for a dip here that explains the spike.

    `rates` are those of the plan's own player, if it played. The dip does not explain a level
    that is still a spike for that player once the planned drop is added back.
    """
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
    """Whether `rate` is at least LEAST_DROP below each of the others, beyond chance."""
    return all(
        other.value - rate.value >= LEAST_DROP - 1e-9
        and independent_difference(rate, other).is_significant
        for other in others
    )


def _between_easier(rates: Sequence[Estimate], length: int) -> dict[int, Flanks]:
    """Find `length` levels in a row that are each far below the levels before and after them."""
    found: dict[int, Flanks] = {}
    for first in range(1, len(rates) - length):
        flanks, run = (first - 1, first + length), range(first, first + length)
        if all(_is_below(rates[index], [rates[flank] for flank in flanks]) for index in run):
            found |= dict.fromkeys(run, flanks)
    return found


def _at_the_ends(rates: Sequence[Estimate]) -> dict[int, Flanks]:
    """Find a spike in the first or last level, which has neighbours on one side only.

    It must be far below the two nearest levels, and below the line through them too. Otherwise
    a pack that gets steadily harder would end in a spike.
    """
    found, last = {}, len(rates) - 1
    for index, flanks in ((0, (1, 2)), (last, (last - 1, last - 2))):
        end, near, far = (rates[place] for place in (index, *flanks))
        assert end.high is not None and near.low is not None and far.high is not None
        trend = 2 * near.value - far.value
        noise = math.hypot(end.high - end.value, 2 * (near.value - near.low), far.high - far.value)
        if _is_below(end, (near, far)) and trend - end.value >= max(LEAST_DROP, noise):
            found[index] = flanks
    return found
