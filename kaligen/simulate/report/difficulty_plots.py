"""Plots of how often games are won."""

from typing import Any

import numpy as np

from kaligen.measure.intervals import Estimate
from kaligen.measure.skill import Shares, luck_share
from kaligen.report import plots
from kaligen.report.colours import BAD, FAINT, INK, MARKERS, MUTED, player_colour, player_colours
from kaligen.report.document import Axes, Plot
from kaligen.simulate.report.findings import CAUSES
from kaligen.simulate.report.layout import player_rows, row_names, rows_plot, source_plot
from kaligen.simulate.results import Run, SourceRun
from kaligen.wording import bare_rate, counted, percent

MOST_RANKS = 120
MOST_POINTS = 400
MOST_MARKED_LEVELS = 60
_STUCK = "#e2ddd3"
_SHARE = "#b98a5a"
_OWN_CAUSES = {
    "board": ("the level", "#7a4a21"),
    "spawn_luck": ("luck of the spawns", "#c08f5b"),
    "player": ("luck of its choices", "#ecd3a5"),
}


def endings(run: Run) -> Plot:
    def draw(axes: Axes) -> None:
        rows, colours = player_rows(run), player_colours(run.players)
        places, tallies = range(len(rows)), [source.tallies[player] for source, player in rows]
        won, stuck, timeout = (
            np.array([tally.count(ending) / tally.games for tally in tallies])
            for ending in ("won", "stuck", "timeout")
        )
        axes.barh(places, won, 0.62, color=[colours[player] for _, player in rows])
        axes.barh(places, stuck, 0.62, won, color=_STUCK, label="stuck")
        hatched: dict[str, Any] = {"hatch": "////", "color": "white", "edgecolor": FAINT, "lw": 0}
        axes.barh(places, timeout, 0.62, won + stuck, label="timeout", **hatched)
        rates = [source.win_rate(player) for source, player in rows]
        _whiskers(axes, rates)
        _label_rows(axes, [f"{bare_rate(rate)} won" for rate in rates])
        plots.name_rows(axes, row_names(run), most=44)
        plots.percent_axis(axes, "x")
        axes.set_xlabel("Share of games")
        plots.legend(axes)

    how = "The first part of each bar is the win rate, and the whisker its 95% interval."
    return rows_plot(run, "win-rates", "How games ended", draw, how)


def _whiskers(axes: Axes, estimates: list[Estimate]) -> None:
    from matplotlib.patheffects import withStroke

    for row, found in enumerate(estimates):
        if found.low is not None and found.high is not None:
            halo = [withStroke(linewidth=2.6, foreground="white")]
            ends = [found.low, found.high]
            axes.plot(ends, [row, row], "|-", color=INK, lw=1.2, ms=7, path_effects=halo)


def _label_rows(axes: Axes, labels: list[str]) -> None:
    """A column of figures to the right of the rows."""
    for row, label in enumerate(labels):
        place = axes.get_yaxis_transform()
        axes.text(1.01, row, label, transform=place, va="center", weight="bold")


def level_spread(run: Run, source: SourceRun) -> Plot | None:
    levels = len(source.level_names)
    if levels < 2:
        return None

    def draw(axes: Axes) -> None:
        ranks = np.unique(np.linspace(0, levels - 1, MOST_RANKS).round().astype(int))
        for series, (player, colour) in enumerate(player_colours(run.players).items()):
            # Both ends of an interval rise with the rate, so each can be sorted alone.
            columns = (np.sort(c)[ranks] for c in source.tallies[player].level_win_rates())
            estimates = [Estimate(*each) for each in zip(*columns, strict=True)]
            plots.curve(axes, ranks + 1, estimates, colour, player, series=series)
        _fade_bands(axes)
        plots.percent_axis(axes)
        plots.number_axis(axes, "x", integer=True)
        axes.set(xlabel="Levels, from each player's hardest to its easiest", ylabel="Win rate")
        plots.legend(axes)

    how = (
        "A flat line means that the levels are alike, and a steep one that they differ. "
        "The band is each level's 95% interval."
    )
    return source_plot(run, source, "levels", "How much the levels differ", draw, how)


def _fade_bands(axes: Axes) -> None:
    """The more bands overlap, the paler each must be for the lines to show."""
    for band in axes.collections:
        band.set_alpha(min(0.18, 0.55 / len(axes.collections)))


def pack_curve(run: Run, source: SourceRun) -> Plot | None:
    if not source.ordered:
        return None

    def draw(axes: Axes) -> None:
        places = np.arange(1, len(source.level_names) + 1)
        many = len(places) > MOST_POINTS
        for series, (player, colour) in enumerate(player_colours(run.players).items()):
            rates, lows, highs = source.tallies[player].level_win_rates()
            if many:
                axes.plot(places, rates, ".", color=colour, ms=3, label=player, rasterized=True)
                continue
            marker = MARKERS[series % len(MARKERS)] if len(places) <= MOST_MARKED_LEVELS else ""
            axes.fill_between(places, lows, highs, color=colour, alpha=0.18, linewidth=0)
            axes.plot(places, rates, color=colour, marker=marker, label=player)
        _fade_bands(axes)
        if spikes := source.spikes:
            where = [spike.index + 1 for spike in spikes], [spike.win_rate for spike in spikes]
            ring: dict[str, Any] = {"ms": 5 if many else 12, "mfc": "none", "mec": BAD}
            axes.plot(*where, "o", label="spike", clip_on=False, rasterized=many, **ring)
        if planned := source.planned_spikes:
            where = [spike.index + 1 for spike in planned], [spike.win_rate for spike in planned]
            axes.plot(*where, "s", label="planned", clip_on=False, ms=11, mfc="none", mec=MUTED)
        plots.percent_axis(axes)
        plots.number_axis(axes, "x", integer=True)
        axes.set(xlabel="Level, in the pack's order", ylabel="Win rate")
        plots.legend(axes)

    how = "Lower is harder. A ring marks a level that is far harder than those on both sides of it."
    if source.planned_spikes:
        how += " A square marks one that the campaign's plan asked for."
    if len(source.level_names) <= MOST_POINTS:
        how += " The band is each level's 95% interval."
    return source_plot(run, source, "curve", "The difficulty curve", draw, how, wide=True)


def skill_curve(run: Run, source: SourceRun) -> Plot | None:
    if not (curve := source.skill_curve):
        return None

    def draw(axes: Axes) -> None:
        dial = {point.skill: point.win_rate for point in curve.points if point.skill is not None}
        beyond = [point for point in curve.points if point.skill is None]
        places = [max(dial) * (1.25 + 0.25 * number) for number in range(len(beyond))]
        plots.curve(axes, list(dial), list(dial.values()), MUTED)
        for place, point in zip(places, beyond, strict=True):
            plots.points(axes, [place], [point.win_rate], player_colour(point.player), series=2)
        ticks = np.arange(0, max(dial) + 0.1, 0.5).tolist()
        names = {1: "1\ngreedy", 2: "2\nexpert"}
        labels = [*(names.get(it, f"{it:g}") for it in ticks), *(it.player for it in beyond)]
        axes.set_xticks([*ticks, *places], labels)
        plots.percent_axis(axes)
        axes.set(xlabel="Skill", ylabel="Win rate")

    how = (
        "The steeper the line, the more these levels reward skill. The band and the whisker are "
        f"95% intervals, from {counted(curve.levels, 'level')}."
    )
    return source_plot(run, source, "skill", "Win rate against skill", draw, how)


def outcome_split(run: Run, source: SourceRun) -> Plot | None:
    if not source.skill_curve or not (shares := source.skill_curve.shares):
        return None
    if own := {name: it for name, it in source.skill_curve.player_shares.items() if it}:
        return _split_by_player(run, source, own)

    def draw(axes: Axes) -> None:
        values = [share.value for share in shares.values()]
        axes.barh(range(len(shares)), values, 0.62, color=_SHARE)
        _whiskers(axes, list(shares.values()))
        _label_rows(axes, [percent(value) for value in values])
        plots.name_rows(axes, [CAUSES[cause] for cause in shares])
        plots.percent_axis(axes, "x")
        axes.set_xlabel("Share of the variance in winning")

    how = (
        "Which level was dealt, which spawns came, or who played and how, for players from novice "
        "to greedy. Whiskers are 95% intervals."
    )
    return source_plot(run, source, "causes", "What decides a game", draw, how)


def _split_by_player(run: Run, source: SourceRun, own: dict[str, Shares]) -> Plot:
    def draw(axes: Axes) -> None:
        start = np.zeros(len(own))
        for cause, (label, colour) in _OWN_CAUSES.items():
            values = [it[cause].value if cause in it else 0 for it in own.values()]
            axes.barh(range(len(own)), values, 0.62, start, color=colour, label=label)
            start = start + values
        _whiskers(axes, [it.get("board", Estimate(0)) for it in own.values()])
        _label_rows(axes, [f"{percent(luck_share(it).value)} luck" for it in own.values()])
        plots.name_rows(axes, list(own))
        plots.percent_axis(axes, "x")
        axes.set_xlabel("Share of the variance in winning")
        plots.legend(axes)

    how = (
        "For each player alone: which level was dealt, which spawns came, or how its chance "
        "choices fell. The whisker is the 95% interval of the level's share."
    )
    return source_plot(run, source, "causes", "What decides a game", draw, how)
