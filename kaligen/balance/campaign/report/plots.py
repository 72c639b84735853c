"""A campaign's plots: its curve, how its levels feel, and how they differ in kind."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np

from kaligen import wording
from kaligen.balance.campaign.slots import Campaign
from kaligen.figures import FIGURES
from kaligen.measure.intervals import Floats
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Plot

_WHISKERS = "Whiskers are 95% intervals. A dot is missing where there was no such game."


def curve(campaign: Campaign) -> Plot:
    text = (
        "Each dot is a level's win rate with its 99% interval, from games that played no part in "
        "picking it, so an interval may reach outside the tolerance. Lower is harder."
    )
    plan = campaign.plan
    on_curve = set(plan.curve_slots)
    picked = [it for it in campaign.filled if it.number in on_curve]
    if older := sum("confirmed" not in slot.figures for slot in picked):
        text = (
            f"Each dot is a level's win rate with its 99% interval. Lower is harder. The figures "
            f"of {wording.counted(older, 'level')} are from the games that picked them, and so lie "
            "a little too near the curve; --remeasure takes them from further games."
        )
    draw = partial(_draw_curve, campaign)
    return Plot("curve", "Wanted and measured difficulty", draw, text, wide=True, height=5)


def _draw_curve(campaign: Campaign, axes: Axes) -> None:
    plan = campaign.plan
    parts = groupby(plan.slots, lambda slot: plan.is_on_curve(slot) and slot not in plan.frozen)
    runs = [list(run) for is_on, run in parts if is_on]
    for number, run in enumerate(runs):
        # Half a slot more at each end, so that the first and last lie inside the band.
        ends, places = [run[0], *run, run[-1]], [run[0] - 0.5, *run, run[-1] + 0.5]
        lows, highs = zip(*map(plan.band, ends), strict=True)
        band, line = (None, None) if number else ("tolerance", "wanted")
        axes.fill_between(places, lows, highs, color=colours.FAINT, alpha=0.3, lw=0, label=band)
        wanted = [plan.curve[slot - 1] for slot in ends]
        axes.plot(places, wanted, color=colours.MUTED, lw=1, label=line)
        if plan.eased:
            eased = [plan.wanted(slot) or 0 for slot in ends]
            axes.plot(places, eased, "--", color=colours.INK, lw=1, label=line and "eased")
    styles = {
        "measured": colours.player_colour(campaign.player.name),
        "pinned": colours.INK,
        "left off the curve": colours.FAINT,
        "frozen": colours.MUTED,
    }
    for series, (label, colour) in enumerate(styles.items()):
        if slots := [it for it in campaign.filled if _series(campaign, it.number) == series]:
            numbers, rates = [slot.number for slot in slots], [slot.win_rate for slot in slots]
            plots.points(axes, numbers, rates, colour, label, series=series)
    if unfilled := [slot.number for slot in campaign.unfilled]:
        wanted = [plan.wanted(slot) or 0 for slot in unfilled]
        axes.plot(unfilled, wanted, "X", color=colours.BAD, markersize=8, label="unfilled")
    axes.set_ylabel(f"Win rate of {wording.shortened(campaign.player.name)}")
    plots.percent_axis(axes)
    slot_axis(campaign, axes)
    plots.legend(axes)


def _series(campaign: Campaign, slot: int) -> int:
    if slot in campaign.plan.frozen:
        return 3
    return 2 if not campaign.plan.is_on_curve(slot) else int(slot in campaign.plan.pins)


def tension(campaign: Campaign) -> Plot:
    def draw(axes: Axes) -> None:
        _draw_line(campaign, "Win rate", [slot.win_rate.value for slot in campaign.filled], axes)
        _draw_feel(campaign, ("near_miss_rate", "close_win_rate"), axes)
        plots.percent_axis(axes)
        axes.set_ylabel(f"Share, for {wording.shortened(campaign.player.name)}")

    text = (
        "Near misses are a share of the losses, and close wins of the wins. A hard level is tense "
        f"if both are high where the win rate dips. {_WHISKERS}"
    )
    return Plot("tension", "Near misses and close wins", draw, text, wide=True, height=4)


def lengths(campaign: Campaign) -> Plot:
    def draw(axes: Axes) -> None:
        _draw_line(campaign, "Par", [slot.figures["par"] for slot in campaign.filled], axes)
        _draw_feel(campaign, ("mean_win_moves", "mean_drag"), axes)
        # The interval of two or three games would flatten all the rest.
        axes.set_ylim(0, 1.15 * max(np.max(line.get_ydata()) for line in axes.lines))
        plots.number_axis(axes)
        axes.set_ylabel(f"Moves, for {wording.shortened(campaign.player.name)}")

    text = f"Drag is the moves that a loss went on after its best moment. {_WHISKERS}"
    return Plot("lengths", "The length of a win, and drag", draw, text, wide=True, height=4)


def _draw_line(campaign: Campaign, label: str, values: Sequence[float], axes: Axes) -> None:
    axes.plot(list(campaign.feel), values, ".-", color=colours.MUTED, lw=1.2, label=label)


def _draw_feel(campaign: Campaign, figures: Sequence[str], axes: Axes) -> None:
    for series, name in enumerate(figures):
        if found := {slot: it for slot, feel in campaign.feel.items() if (it := feel[name])}:
            places, label = np.array(list(found)) + 0.2 * (series - 0.5), FIGURES[name].label
            colour = colours.SERIES[2 * series]
            plots.points(axes, places, list(found.values()), colour, label, series=series)
    for whiskers in axes.collections:
        whiskers.set_alpha(0.35)
    slot_axis(campaign, axes)
    plots.legend(axes)


def slot_axis(campaign: Campaign, axes: Axes) -> None:
    """Label the slots, with a line between chapters and the chapters' names above."""
    plan = campaign.plan
    axes.set_xlim(0.5, len(plan.slots) + 0.5)
    axes.set_xlabel("Slot")
    plots.number_axis(axes, "x", integer=True)
    if any(map(plan.chapter, plan.slots)):
        axes.grid(visible=False, axis="x")
        for chapter, run in groupby(plan.slots, plan.chapter):
            slots = list(run)
            if slots[0] > 1:
                axes.axvline(slots[0] - 0.5, color=colours.MUTED, lw=0.6, ls=":")
            if (room := _letters(axes) * len(slots) // len(plan.slots)) >= min(len(chapter), 8):
                middle, above = (slots[0] + slots[-1]) / 2, axes.get_xaxis_transform()
                name = wording.shortened(chapter, room)
                axes.text(middle, 1.01, name, transform=above, ha="center", va="bottom", size=8.5)


def _letters(axes: Axes) -> int:
    """How many fit along the slots, beside the labels of the other axis."""
    return int(plots.letters_across(axes)) - 11


def variety(campaign: Campaign) -> Plot:
    return Plot(
        "variety",
        "How the levels differ in kind",
        partial(_draw_variety, campaign),
        "A column for each level. Darker is more, within each row, so a row of one shade is a "
        "trait that never varies.",
        wide=True,
        height=2.6,
    )


def _shades(row: Floats) -> Floats:
    """Shades from 0 to 1 by the values' order, so that an outlier does not wash out the rest."""
    distinct = np.unique(row[~np.isnan(row)])
    return np.searchsorted(distinct, row) / max(len(distinct) - 1, 1)


def _draw_variety(campaign: Campaign, axes: Axes) -> None:
    names = ("Targets", "Knots", "Spawn rate", "Par")
    values = np.full((len(names), len(campaign.slots)), math.nan)
    for slot in campaign.filled:
        own = campaign.traits[slot.number]
        values[:, slot.number - 1] = own.targets, own.knots, own.spawn_rate, slot.figures["par"]
    shades = np.ma.masked_array(list(map(_shades, values)), np.isnan(values))
    edges = np.arange(values.shape[1] + 1) + 0.5, np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(*edges, shades, cmap="Blues", vmin=-0.1, vmax=1.2)
    if (room := _letters(axes) / values.shape[1]) >= 1.85:
        size = 8.5 if room >= 4.3 else 5.5
        for row, column in np.argwhere(~np.isnan(values)).tolist():
            colour = "white" if shades[row, column] > 0.6 else colours.INK
            text = f"{round(values[row, column], 1):g}"
            axes.text(column + 1, row, text, ha="center", va="center", size=size, color=colour)
    plots.name_rows(axes, names)
    axes.grid(visible=False)
    slot_axis(campaign, axes)
