"""Curves for a sweep of one setting, and heat maps for two."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from kaligen import wording
from kaligen.balance.sweep.method import Sweep
from kaligen.figures import FEEL, FIGURES, Figure
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import Performance
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Plot

# Beyond this many cells a side, their figures would not fit in them.
_MOST_LABELLED = 12


class _Measure(NamedTuple):
    name: str
    title: str
    of: Callable[[Performance], Estimate | None]
    is_rate: bool = False
    basis: str = ""

    def at(self, outcome: Performance | None) -> Estimate:
        """NaN, which a plot leaves blank, where there is no figure."""
        return (outcome and self.of(outcome)) or Estimate(math.nan)


_ALL_GAMES = "Over all games, lost ones too. "
_WIN_RATE = _Measure("win-rate", "Win rate", lambda it: it.win_rate, is_rate=True)
_MEASURES = (
    _WIN_RATE,
    _Measure("score", "Mean score", lambda it: it.score, basis=_ALL_GAMES),
    _Measure("moves", "Mean moves", lambda it: it.moves, basis=_ALL_GAMES),
)


def sweep_plots(sweep: Sweep) -> Iterator[Plot]:
    for measure in _MEASURES:
        yield from _plots(sweep, measure)


def feel_plots(sweep: Sweep) -> Iterator[Plot]:
    for name in FEEL:
        yield from _plots(sweep, _feel_measure(FIGURES[name]))


def _feel_measure(figure: Figure) -> _Measure:
    stem, basis = (
        figure.label.lower().replace(" ", "-"),
        f"Blank where there were no {figure.among}. ",
    )
    is_rate = figure.kind == "rate"
    return _Measure(
        stem,
        figure.label,
        lambda it: it.feel.get(figure.name),
        is_rate,
        f"{figure.meaning} {basis}",
    )


def _plots(sweep: Sweep, measure: _Measure) -> Iterator[Plot]:
    is_main = measure is _WIN_RATE
    players = [name for name, own in sweep.outcomes.items() if any(map(measure.of, own.values()))]
    if not players:
        return
    if len(sweep.request.keys) == 1:
        marks = " A step edged in red is a cliff." * (is_main and bool(sweep.cliffs()))
        spread = (
            "The whisker on a dot" if sweep.request.varied[0].choices else "The band around a line"
        )
        how = f"{measure.basis}{spread} is its 95% interval.{marks}"
        yield Plot(measure.name, measure.title, partial(_curves, sweep, measure), how, wide=is_main)
        return
    for number, player in enumerate(sweep.outcomes, 1):
        cliffs = is_main and any(cliff.player == player for cliff in sweep.cliffs())
        how = f"{measure.basis}Lighter is higher; the table gives each cell's interval."
        how += " A red edge is a cliff." * cliffs
        how += " A cross marks settings with no valid level." * bool(sweep.invalid)
        name = measure.name + f"-{number}" * (len(sweep.outcomes) > 1)
        draw = partial(_heat_map, sweep, measure, player)
        if player in players:
            yield Plot(name, f"{measure.title} of {player}", draw, how, is_main, height=4)


def _curves(sweep: Sweep, measure: _Measure, axes: Axes) -> None:
    (vary,), (values,) = sweep.request.varied, sweep.request.axes
    places = dict(zip(values, range(len(values)) if vary.choices else values, strict=True))
    # An empty figure draws nothing, but its place on the axis is kept.
    axes.update_datalim([(x, 0) for x in places.values()], updatey=False)
    tints = colours.player_colours(sweep.outcomes)
    for series, (player, outcomes) in enumerate(sweep.outcomes.items()):
        estimates = [measure.at(outcomes.get((x,))) for x in values]
        if vary.choices:
            beside = np.arange(len(values)) + 0.06 * (series - (len(tints) - 1) / 2)
            plots.points(axes, beside, estimates, tints[player], player, series=series)
        else:
            plots.curve(axes, values, estimates, tints[player], player, series=series)
    if sweep.invalid:
        xs, floor = [places[x] for (x,) in sweep.invalid], axes.get_xaxis_transform()
        label = "no valid level"
        axes.plot(xs, [0.05] * len(xs), "x", color=colours.BAD, ms=7, transform=floor, label=label)
    (plots.percent_axis if measure.is_rate else plots.number_axis)(axes)
    if measure is _WIN_RATE:
        _mark_cliffs(sweep, axes)
    plots.setting_axis(axes, vary)
    axes.set(xlabel=vary.key, ylabel=measure.title.lower())
    plots.legend(axes)


def _mark_cliffs(sweep: Sweep, axes: Axes) -> None:
    for number, cliff in enumerate(sweep.cliffs()):
        ends = (cliff.start, cliff.end)
        rates = [sweep.outcomes[cliff.player][end].win_rate.value for end in ends]
        (halo,) = axes.plot([x for (x,) in ends], rates, color=colours.BAD, alpha=0.45, zorder=1.5)
        halo.set(linewidth=8, solid_capstyle="butt", label=None if number else "cliff")


def _heat_map(sweep: Sweep, measure: _Measure, player: str, axes: Axes) -> None:
    (across, down), outcomes = sweep.request.axes, sweep.outcomes[player]
    grid = np.full((len(down), len(across)), np.nan)
    for (x, y), outcome in outcomes.items():
        grid[down.index(y), across.index(x)] = measure.at(outcome).value
    mesh = axes.pcolormesh(range(len(across)), range(len(down)), grid, shading="nearest")
    if measure.is_rate:
        mesh.set_clim(0, 1)
    bar = axes.figure.colorbar(mesh, ax=axes, label=measure.title.lower(), pad=0.02)
    (plots.percent_axis if measure.is_rate else plots.number_axis)(bar.ax)
    bar.ax.set_ylim(mesh.get_clim())

    least, most = mesh.get_clim()
    for (row, column), value in np.ndenumerate(grid):
        if (across[column], down[row]) in sweep.invalid:
            axes.plot(column, row, "x", color=colours.MUTED)
        elif not math.isnan(value) and max(grid.shape) <= _MOST_LABELLED:
            ink = colours.INK if value - least > 0.55 * (most - least) else "white"
            text = f"{100 * value:.0f}" if measure.is_rate else _short(float(value))
            axes.text(column, row, text, ha="center", va="center", color=ink, size=8)
    if measure is _WIN_RATE:
        _edge_cliffs(sweep, player, axes)
    for axis, values, key in zip(
        (axes.xaxis, axes.yaxis), (across, down), sweep.request.keys, strict=True
    ):
        longest = max(len(wording.setting(value)) for value in values)
        room = 48 // (longest + 1) if axis is axes.xaxis and measure is not _WIN_RATE else 16
        ticks = range(0, len(values), math.ceil(len(values) / max(room, 1)))
        axis.set_ticks(ticks, [wording.setting(values[tick]) for tick in ticks])
        axis.set_label_text(key)
    axes.grid(visible=False)


def _edge_cliffs(sweep: Sweep, player: str, axes: Axes) -> None:
    across, down = sweep.request.axes
    for cliff in sweep.cliffs():
        if cliff.player == player:
            x, y = across.index(cliff.end[0]) - 0.5, down.index(cliff.end[1]) - 0.5
            upright = cliff.key == sweep.request.keys[0]
            ends = ([x, x], [y, y + 1]) if upright else ([x, x + 1], [y, y])
            axes.plot(*ends, color="white", linewidth=4.5, solid_capstyle="butt", zorder=2)
            axes.plot(*ends, color=colours.BAD, linewidth=2.5, solid_capstyle="butt", zorder=3)


def _short(value: float) -> str:
    for size, letter in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.{int(abs(value) < 10 * size)}f}{letter}"
    return f"{value:z.0f}"
