"""Two sources or runs, side by side."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from kaligen import wording
from kaligen.balance.compare.method import Comparison, Difference, FeelDifference
from kaligen.balance.compare.sides import Side
from kaligen.figures import FIGURES, RATES
from kaligen.measure.histogram import Histogram
from kaligen.measure.tally import Tally
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Cell, Finding, Plot, Report, Section, Table
from kaligen.report.feel import FEEL_NOTE, FEEL_TITLE, not_counted
from kaligen.report.warnings import warning_findings
from kaligen.wording import counted

_MOST_LEVELS = 20
_MOST_SETTINGS = 60
_STEPS = 300
# A colour stands for a player, so the sides are told apart by their lines.
_LINES = ("--", "-")


def compare_report(comparisons: Sequence[Comparison]) -> Report:
    sections = [
        Section(_title(each), [_about(each), *_tables(each), *_plots(each, number)])
        for number, each in enumerate(comparisons, 1)
    ]
    findings = [text for each in comparisons for text in _findings(each)]
    feel = Section(FEEL_TITLE, list(_feel(comparisons)))
    return Report("Comparison", "The players are bots.", findings, [*sections, feel])


def compare_summary(comparisons: Sequence[Comparison]) -> Iterator[Block]:
    for each in comparisons:
        yield from (_title(each), _about(each), "")
        for table in _tables(each):
            yield from (table, "")
        yield from (*_findings(each), "")
    yield from (*_feel(comparisons, brief=True), "")


def _title(comparison: Comparison) -> str:
    return f"A: {comparison.first.label}, B: {comparison.second.label}"


def _about(comparison: Comparison) -> str:
    def sample(side: Side) -> str:
        games = counted(side.tallies[comparison.players[0]].games_per_level, "game")
        whose = " of a profile" if side.scope == "population" else ""
        return (
            f"{counted(len(side.level_names), 'level')}{whose}, {games} each, {side.spawns} spawns"
        )

    paired = ", from each level against its twin of the same seed" * comparison.paired
    return (
        f"A is {sample(comparison.first)}. B is {sample(comparison.second)}. "
        f"Changes are B less A, with 95% intervals{paired}."
    )


def _findings(comparison: Comparison) -> Iterator[str | Finding]:
    first, second = comparison.first.label, comparison.second.label
    wins = [each for each in comparison.differences if each.figure == "win_rate"]
    for each in wins:
        if each.change.is_significant:
            how = "harder" if each.change.value < 0 else "easier"
            rates = f"{wording.percent(each.first.value)} -> {wording.percent(each.second.value)}"
            change = wording.rate_change(each.change)
            yield f"For {each.player}, {second} is {how} than {first}: win rate {rates}, {change}."
    if level := [each.player for each in wins if not each.change.is_significant]:
        players = wording.listed(level)
        yield f"For {players}, these games cannot tell the win rates of {first} and {second} apart."
    if names := list(dict.fromkeys(str(each.level) for each in comparison.levels)):
        shared = counted(comparison.shared_levels, "shared level")
        yield f"The win rate differs on {len(names):,} of {shared}: {wording.listed(names)}."
    yield from warning_findings(comparison.warnings)


def _tables(comparison: Comparison) -> Iterator[Table]:
    if comparison.settings:
        rows = [[key, *map(wording.setting, both)] for key, both in comparison.settings.items()]
        left_out = len(rows) - _MOST_SETTINGS
        note = f"And {left_out:,} more, which --json lists." if left_out > 0 else ""
        yield Table(["Setting", "A", "B"], rows[:_MOST_SETTINGS], "Settings that differ", note)
    yield _figures_table(comparison.differences, "Results")
    if levels := comparison.levels:
        more = f" And {len(levels) - _MOST_LEVELS:,} more, which --json lists."
        yield Table(
            ["Level", "Player", "A", "B", "Change"],
            [[str(each.level), each.player, *_cells(each)] for each in levels[:_MOST_LEVELS]],
            "Levels whose win rate differs",
            "These intervals hold for all levels at once." + more * (len(levels) > _MOST_LEVELS),
        )


def _feel(comparisons: Sequence[Comparison], *, brief: bool = False) -> Iterator[Block]:
    for each in comparisons:
        if each.feel:
            title = f"Feel of A: {each.first.label}, and B: {each.second.label}"
            yield _figures_table(each.feel, title, "" if brief else FEEL_NOTE)
        for side in _sides(each):
            if not all(side.tallies[player].counts_feel for player in each.players):
                yield not_counted(side.label)


def _figures_table(
    differences: Sequence[Difference | FeelDifference], title: str, note: str = ""
) -> Table:
    rows: list[list[str | Cell]] = [
        [
            each.player,
            FIGURES[each.figure].label.lower() or each.figure.replace("_", " "),
            *_cells(each),
            Cell("yes", "warning") if each.change and each.change.is_significant else "no",
        ]
        for each in differences
    ]
    return Table(["Player", "Figure", "A", "B", "Change", "Beyond noise"], rows, title, note)


def _cells(each: Difference | FeelDifference) -> list[str]:
    sides = (wording.figure(each.figure, side) for side in (each.first, each.second))
    return [*sides, wording.figure_change(each.figure, each.change)]


def _plots(comparison: Comparison, number: int) -> Iterator[Block]:
    height = plots.rows_height(2 * len(comparison.players))
    for figure in ("win_rate", "mean_score"):
        title = figure.replace("_", " ").capitalize()
        draw = partial(_draw_points, comparison, figure, title)
        how = "Each player on A, then on B. The whiskers are 95% intervals."
        yield Plot(f"{number}-{figure}", title, draw, how, height=height)
    yield Plot(
        f"{number}-scores",
        "Scores",
        partial(_draw_shares, comparison, lambda tally: tally.scores, "Score", "Games at or below"),
        "A line further to the right scores more. The top and bottom 1% are cut off.",
    )
    if any(side.tallies[name].wins for side in _sides(comparison) for name in comparison.players):
        yield Plot(
            f"{number}-moves",
            "Games won, by move",
            partial(
                _draw_shares, comparison, lambda tally: tally.win_moves, "Moves", "Won by then"
            ),
            "A line that rises sooner wins faster. It levels off at the win rate.",
        )


def _sides(comparison: Comparison) -> tuple[Side, Side]:
    return comparison.first, comparison.second


def _draw_points(comparison: Comparison, figure: str, label: str, axes: Axes) -> None:
    palette = colours.player_colours(comparison.players)
    chosen = [each for each in comparison.differences if each.figure == figure]
    for row, each in enumerate(chosen):
        for side, estimate in enumerate((each.first, each.second)):
            place = [2 * row + side]
            plots.points(axes, place, [estimate], palette[each.player], along="x", series=side)
    plots.name_rows(axes, [f"{each.player} on {side}" for each in chosen for side in "AB"])
    (plots.percent_axis if figure in RATES else plots.number_axis)(axes, "x")
    axes.set_xlabel(label)


def _draw_shares(
    comparison: Comparison, numbers: Callable[[Tally], Histogram], x: str, y: str, axes: Axes
) -> None:
    palette = colours.player_colours(comparison.players)
    lines = [
        (name, side, each.tallies[name])
        for name in comparison.players
        for side, each in enumerate(_sides(comparison))
    ]
    low, high = (
        pick(end for _, _, each in lines if (end := numbers(each).percentile(percent)) is not None)
        for pick, percent in ((min, 1), (max, 99))
    )
    limits = np.unique(np.linspace(low - 1, high + 1, _STEPS).astype(np.int64))
    for name, side, tally in lines:
        shares = numbers(tally).at_most(limits) / tally.games
        label = f"{name} on {'AB'[side]}"
        axes.plot(limits, shares, _LINES[side], color=palette[name], label=label)
    plots.percent_axis(axes)
    plots.number_axis(axes, "x", integer=True)
    axes.set(xlabel=x, ylabel=y)
    plots.legend(axes)
