"""Shipped levels, which a campaign keeps as they stand in its folder."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from kaligen.balance.campaign.file import load_plan
from kaligen.balance.campaign.folder import recorded_plan
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.slot_fit import (
    Checked,
    are_current,
    measured_anew,
    measurement_of,
    shipped_ranks,
)
from kaligen.balance.search.criteria import WinRateAim
from kaligen.balance.search.measured import Measurement, renewal_of
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import refusal
from kaligen.wording import counted, listed


def frozen_levels(plan: Plan, pack: Mapping[int, Level], folder: Path) -> dict[int, Level]:
    """The level in each frozen slot. No other may take its place, so a missing one is refused."""
    if missing := [str(slot) for slot in plan.frozen if slot not in pack]:
        slots = f"{'slots' if missing[1:] else 'slot'} {listed(missing)}"
        raise refusal(
            f"the plan freezes {slots}, but {folder} holds no level there. Restore the shipped "
            f"levels, give their folder as {argument('out')}, or build them before you freeze"
        )
    return {slot: pack[slot] for slot in plan.frozen}


def refuse_thawing(plan: Plan, plan_file: Path | None, folder: Path) -> None:
    """A trial copy of a plan must not replace what the folder's own plan has frozen."""
    own, thawed = recorded_plan(folder), set[int]()
    if own and own.resolve() != plan_file:
        with suppress(InputError):
            thawed = set(load_plan(own).frozen) - set(plan.frozen)
    if thawed:
        raise refusal(
            f"{folder} was built from {own}, which freezes {counted(len(thawed), 'slot')} that "
            f"this plan does not. Freeze the same slots, or give another {argument('out')}"
        )


def renewal(level: Level, aim: WinRateAim) -> Measurement:
    """As the level was measured before, but by the plan's player. Or else as the plan asks."""
    own = renewal_of(level, aim.player)
    return replace(own, solve=True) if own.ranking else measurement_of(level, aim, False)


def with_current_figures(task: tuple[Level, WinRateAim, bool]) -> Checked:
    """Measure the level again if its figures are outdated or `always`.

    Its ranks stay whatever the games show, since players have earned stars by them.
    """
    level, aim, always = task
    measurement = renewal(level, aim)
    if not always and are_current(level, replace(aim, ranking=measurement.ranking)):
        return Checked(level)
    checked, ranks = measured_anew(measurement), shipped_ranks(level)
    if not ranks or shipped_ranks(checked.level) == ranks:
        return checked
    figures = {**figures_of(checked.level), "ranks": list(ranks)}
    return replace(checked, level=replace(checked.level, measured=figures))
