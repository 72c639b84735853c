"""A campaign for people: the curve wanted and measured, the slots and their boards."""

from collections import Counter
from functools import partial

from kaligen.balance.campaign.result import Campaign, Slot
from kaligen.formats.csv_text import csv_text
from kaligen.report import colours, plots, wording
from kaligen.report.document import (
    Axes,
    Cell,
    Finding,
    Gallery,
    GalleryBoard,
    Plot,
    Report,
    Section,
    Table,
)


def campaign_report(campaign: Campaign) -> Report:
    """It does not say which levels were kept, so a rerun that keeps them all changes no file."""
    curve = Plot(
        "curve",
        "Wanted and measured difficulty",
        partial(_draw_curve, campaign),
        "Each dot is a level's win rate with its 99% interval, from games that played no part in "
        "picking it. Lower is harder.",
        wide=True,
        height=5,
    )
    boards = [
        GalleryBoard(slot.level, slot.level.name, _caption(campaign, slot))
        for slot in campaign.slots
        if slot.level
    ]
    return Report(
        f"Campaign: {campaign.plan.name}",
        f"From the profile {campaign.plan.profile.name}. The win rates are a bot's, not people's.",
        findings(campaign),
        [
            Section("Difficulty", [curve, slots_table(campaign)]),
            *([Section("Boards", [Gallery(boards)])] if boards else []),
        ],
    )


def findings(campaign: Campaign) -> list[Finding]:
    plan, off_curve = campaign.plan, campaign.off_curve
    found = [
        Finding(f"Slot {slot.number} is unfilled: {slot.problem}.", "bad")
        for slot in campaign.unfilled
    ]
    if campaign.levels:
        spawns = " and ".join(sorted({level.spawns for level in campaign.levels}))
        on_curve = len(campaign.levels) - len(off_curve)
        summary = (
            f"{on_curve} of {wording.counted(len(plan.slots), 'slot')} "
            f"on the curve, within {100 * plan.tolerance:g} points for {campaign.player.name} "
            f"with {spawns} spawns. Every level is proved solvable, and none is a duplicate."
        )
        found.insert(0, Finding(summary, "plain" if campaign.unfilled else "good"))
    for slot in off_curve:
        text = (
            f"The pinned level in slot {slot.number} is off the curve: it is won "
            f"{wording.rate(slot.win_rate)} of the time, and the plan wants "
            f"{wording.percent(plan.wanted(slot.number))}."
        )
        found.append(Finding(text, "warning"))
    return found


def slots_table(campaign: Campaign) -> Table:
    keys = [vary.key for vary in campaign.plan.vary]
    return Table(
        ["Slot", "Level", "Wanted", "Measured", "Par", "Ranks", *keys],
        [_row(campaign, slot, keys) for slot in campaign.slots],
        note="Intervals are 99%. Par is the fewest moves found on the level's own seed.",
    )


def changes(campaign: Campaign) -> str:
    states = Counter(slot.state for slot in campaign.slots)
    return ", ".join(f"{number} {state}" for state, number in sorted(states.items()))


def slots_csv(campaign: Campaign) -> str:
    slots = campaign.to_data()["slots"]
    plain = ["slot", "level", "spawns", "wanted", "win_rate", "win_rate_low", "win_rate_high"]
    plain += ["games", "par"]
    ranks = max(len(slot["ranks"] or ()) for slot in slots)
    keys = [vary.key for vary in campaign.plan.vary]
    rows = (
        [
            *(slot[key] for key in plain),
            *(slot["ranks"] or [None] * ranks),
            *(slot["settings"].get(key) for key in keys),
            slot["problem"],
        ]
        for slot in slots
    )
    return csv_text([*plain, *(f"rank_{n + 1}" for n in range(ranks)), *keys, "problem"], rows)


def _row(campaign: Campaign, slot: Slot, keys: list[str]) -> list[str | Cell]:
    wanted = wording.percent(campaign.plan.wanted(slot.number))
    if not slot.level:
        blanks = [wording.MISSING] * (3 + len(keys))
        return [str(slot.number), Cell("unfilled", "bad"), wanted, *blanks]
    is_off = slot.state == "pinned" and slot in campaign.off_curve
    return [
        str(slot.number),
        slot.level.name + (" (pinned)" if slot.state == "pinned" else ""),
        wanted,
        Cell(wording.rate(slot.win_rate), "warning" if is_off else "plain"),
        str(slot.figures["par"]),
        " / ".join(f"{rank:,}" for rank in slot.figures["ranks"]) or wording.MISSING,
        *(wording.setting(slot.settings.get(key, wording.MISSING)) for key in keys),
    ]


def _caption(campaign: Campaign, slot: Slot) -> str:
    wanted = wording.percent(campaign.plan.wanted(slot.number))
    return f"{wording.percent(slot.win_rate.value)} won, {wanted} wanted, par {slot.figures['par']}"


def _draw_curve(campaign: Campaign, axes: Axes) -> None:
    plan = campaign.plan
    # Half a slot more at each end, so that the first and last lie inside the band.
    ends = [1, *plan.slots, plan.slots[-1]]
    places = [0.5, *plan.slots, plan.slots[-1] + 0.5]
    lows, highs = zip(*map(plan.band, ends), strict=True)
    axes.fill_between(places, lows, highs, color=colours.FAINT, alpha=0.3, lw=0, label="tolerance")
    axes.plot(places, list(map(plan.wanted, ends)), color=colours.MUTED, lw=1, label="wanted")
    colour = colours.player_colour(campaign.player.name)
    for series, (label, states) in enumerate([("measured", "new kept"), ("pinned", "pinned")]):
        if slots := [slot for slot in campaign.slots if slot.state in states.split()]:
            numbers, rates = [slot.number for slot in slots], [slot.win_rate for slot in slots]
            plots.points(
                axes, numbers, rates, colours.INK if series else colour, label, series=series
            )
    if unfilled := [slot.number for slot in campaign.unfilled]:
        wanted = list(map(plan.wanted, unfilled))
        axes.plot(unfilled, wanted, "X", color=colours.BAD, markersize=8, label="unfilled")
    axes.set_xlim(places[0], places[-1])
    axes.set_xlabel("Slot")
    axes.set_ylabel(f"Win rate of {wording.shortened(campaign.player.name)}")
    plots.number_axis(axes, "x", integer=True)
    plots.percent_axis(axes)
    plots.legend(axes)
