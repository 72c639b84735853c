"""The axes, curves and legends that plots share.

This does not import matplotlib, so a report may use it and still start quickly without plots.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from kaligen import wording
from kaligen.formats.flags import Vary
from kaligen.report.colours import MARKERS
from kaligen.report.document import Axes

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from numpy.typing import ArrayLike

    from kaligen.measure.intervals import Estimate

Which = Literal["x", "y"]


def percent_axis(axes: Axes, which: Which = "y", *, whole: bool = True) -> None:
    """Label rates as percentages. A `whole` axis runs from 0 to 100%."""
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_formatter(lambda value, _: f"{round(100 * value, 6):zg}%")
    if whole:
        (axes.set_xlim if which == "x" else axes.set_ylim)(-0.025, 1.025)
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1])


def number_axis(axes: Axes, which: Which = "y", *, integer: bool = False) -> None:
    """Label numbers as 12,000. An `integer` axis has no ticks between whole numbers."""
    from matplotlib.ticker import MaxNLocator

    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1))
    axis.set_major_formatter(lambda value, _: _tick(value))


def _tick(value: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M")):
        if abs(value) >= size:
            return f"{value / size:,.10g}{letter}"
    return f"{round(value, 9):z,.10g}"


def name_rows(axes: Axes, names: Sequence[str], most: int = 28) -> None:
    """Name the rows at y = 0, 1 and so on, from the top, each cut to `most` letters."""
    axes.set_yticks(range(len(names)), [wording.shortened(name, most) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.grid(visible=False, axis="y")


def rows_height(rows: int) -> float:
    """The height of a plot with that many named rows."""
    return min(max(1.1 + 0.32 * rows, 1.9), 40)


def curve(
    axes: Axes,
    xs: "ArrayLike",
    estimates: Sequence["Estimate"],
    colour: str,
    label: str | None = None,
    *,
    series: int = 0,
) -> None:
    """A line inside the band of its intervals. Each `series` has its own marker."""
    values, lows, highs = _parts(estimates)
    axes.fill_between(xs, lows, highs, color=colour, alpha=0.18, linewidth=0)
    marker = MARKERS[series % len(MARKERS)] if len(estimates) <= 60 else ""
    axes.plot(xs, values, color=colour, marker=marker, label=label)


def points(
    axes: Axes,
    places: "ArrayLike",
    estimates: Sequence["Estimate"],
    colour: str,
    label: str | None = None,
    *,
    along: Which = "y",
    series: int = 0,
) -> None:
    """Dots with their intervals as whiskers, which run `along` one axis."""
    values, lows, highs = _parts(estimates)
    (axes.vlines if along == "y" else axes.hlines)(places, lows, highs, color=colour)
    xs, ys = (places, values) if along == "y" else (values, places)
    axes.plot(xs, ys, MARKERS[series % len(MARKERS)], color=colour, label=label, markersize=5.5)


def _parts(estimates: Sequence["Estimate"]) -> tuple[list[float], list[float], list[float]]:
    return (
        [each.value for each in estimates],
        [each.value if each.low is None else each.low for each in estimates],
        [each.value if each.high is None else each.high for each in estimates],
    )


def legend(axes: Axes, entries: "Sequence[tuple[Artist, str]] | None" = None) -> None:
    """A legend above the plot, of `entries` or else of all that has a label.

    Unlike matplotlib's own, it keeps a label that starts with `_`, as a level's name may.
    """
    if entries is None:
        drawn: list[Any] = [*axes.get_children(), *axes.containers]
        entries = [(each, label) for each in drawn if _is_given(label := each.get_label())]
    if not entries:
        return
    labels = [wording.shortened(label, 40) for _, label in entries]
    # An entry's marker is as wide as 6 letters.
    room = letters_across(axes)
    fit = len(labels) if sum(len(label) + 6 for label in labels) <= room else 0
    columns = fit or max(1, int(room // (max(map(len, labels)) + 6)))
    handles = [handle for handle, _ in entries]
    key = axes.figure.legend(handles, ["."] * len(labels), loc="outside upper left", ncols=columns)
    for text, label in zip(key.get_texts(), labels, strict=True):
        text.set_text(label)


def letters_across(axes: Axes) -> float:
    """About how many fit across the picture. A wide plot is drawn at two widths."""
    return 13 * (axes.figure.bbox.width / axes.figure.dpi - 0.3)


def _is_given(label: object) -> bool:
    own = ("_child", "_container", "_nolegend_")
    return isinstance(label, str) and bool(label) and not label.startswith(own)


def setting_axis(axes: Axes, vary: Vary) -> None:
    """The x axis for a varied setting. A choice lies at its position in the list."""
    if vary.choices:
        axes.set_xticks(range(len(vary.choices)), [*map(wording.setting, vary.choices)])
        axes.set_xlim(-0.5, vary.high + 0.5)
    else:
        number_axis(axes, "x", integer=vary.whole)
