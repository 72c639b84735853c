"""What each mechanic is worth."""

from collections.abc import Iterator, Sequence
from functools import partial

from kaligen import wording
from kaligen.balance.analyze.mechanics import RARE, Mechanic
from kaligen.balance.search.edits import negated
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import PerformanceChange
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Cell, Finding, Plot, Section, Table

_NAMES = {
    "embellishments": "embellishments",
    "special": "the special move",
    "knots": "knots",
    "groups": "making groups",
    "unlocking": "moving locked pieces",
}


def findings(mechanics: Sequence[Mechanic], player: str) -> Iterator[Finding]:
    changes = _changes(mechanics)
    clear = [name for name in changes if changes[name].win_rate.is_significant]
    if clear:
        yield Finding(_what_matters_most({name: changes[name].win_rate for name in clear}))
    elif changes:
        yield Finding("No mechanic is shown to change the win rate.")
    for each in mechanics:
        if each.is_rare and not each.is_absent:
            share = f"{wording.percent(each.in_play.value)} of {player}'s games"
            yield Finding(f"Almost never used: {_NAMES[each.name]}, in {share}.", "warning")
    if absent := [_NAMES[each.name] for each in mechanics if each.is_absent]:
        yield Finding(f"Never used, as these levels lack it: {'; '.join(absent)}.", "warning")
    if unbarred := [_NAMES[m.name] for m in mechanics if not m.without and not m.is_absent]:
        yield Finding(
            f"{player} has no weights, so it cannot be barred from {' or '.join(unbarred)}."
        )


def _what_matters_most(changes: dict[str, Estimate]) -> str:
    """Name the largest change, and each other whose size cannot be told from it."""
    first, *others = sorted(changes, key=lambda name: -abs(changes[name].value))
    text = f"without {first}, the win rate changes by {wording.rate_change(changes[first])}"
    tied = [
        f"without {name}, by {wording.rate_change(changes[name])}"
        for name in others
        if not independent_difference(_size(changes[first]), _size(changes[name])).is_significant
    ]
    return f"What matters most{', too close to order' if tied else ''}: {'; '.join([text, *tied])}."


def _size(change: Estimate) -> Estimate:
    return change if change.value >= 0 else negated(change)


def section(mechanics: Sequence[Mechanic], player: str) -> Section:
    blocks: list[Block] = [_table(mechanics)]
    changes = _changes(mechanics)
    how = "Left of the line, the player does worse without it. Whiskers are 95% intervals."
    for figure, title in (("win_rate", "Win rate"), ("score", "Mean score")) if changes else ():
        draw = partial(_draw, changes, figure, player)
        name, height = f"mechanics-{figure.replace('_', '-')}", plots.rows_height(len(changes))
        blocks.append(Plot(name, f"{title} without each mechanic", draw, how, height=height))
    return Section("What is each mechanic worth?", blocks)


def _changes(mechanics: Sequence[Mechanic]) -> dict[str, PerformanceChange]:
    return {_NAMES[each.name]: each.without.change for each in mechanics if each.without}


def _table(mechanics: Sequence[Mechanic]) -> Table:
    rows: list[list[str | Cell]] = []
    note = (
        "Each row plays the same levels and seeds again, and compares the games in pairs. "
        '"Used in" is the share of ordinary games that used the mechanic. Knots count as used on '
        "any level that has one."
    )
    for each in mechanics:
        in_play = Cell(wording.percent(each.in_play.value), "warning" if each.is_rare else "plain")
        figures = [wording.MISSING] * 3
        if without := each.without:
            figures = [
                wording.percent(without.outcome.win_rate.value),
                wording.rate_change(without.change.win_rate).replace(" points", ""),
                wording.mean_change(without.change.score),
            ]
            if without.still_used >= RARE:
                note += (
                    f" Barred from {_NAMES[each.name]}, the player still did so in "
                    f"{wording.percent(without.still_used)} of games, when it saw no other move."
                )
        rows.append([_NAMES[each.name], in_play, *figures])
    return Table(
        ["without", "used in", "win rate", "change, points", "change in score"], rows, note=note
    )


def _draw(changes: dict[str, PerformanceChange], figure: str, player: str, axes: Axes) -> None:
    estimates = [getattr(change, figure) for change in changes.values()]
    axes.axvline(0, color=colours.MUTED, linewidth=1)
    plots.points(axes, range(len(changes)), estimates, colours.player_colour(player), along="x")
    plots.name_rows(axes, list(changes))
    if figure == "win_rate":
        axes.xaxis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}")
        axes.set_xlabel("change in win rate, in points")
    else:
        plots.number_axis(axes, "x")
        axes.set_xlabel("change in mean score")
