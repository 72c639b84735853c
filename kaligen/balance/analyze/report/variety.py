"""How varied the levels are."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kaligen import wording
from kaligen.balance.analyze.features import FEATURES
from kaligen.balance.analyze.method import Analysis
from kaligen.balance.analyze.variety import FEWEST_LEVELS, Feature, Variety
from kaligen.drawing.marks import Tone
from kaligen.measure.counting import won
from kaligen.measure.intervals import Floats, estimate_rate
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Block, Bullets, Cell, Finding, Plot, Section, Table

_MOST_SETS = 20
_MOST_BINS = 12
_FEWEST_IN_A_BIN = 5


def findings(variety: Variety) -> Iterator[Finding]:
    levels = len(variety.features[0].values)
    predictors = [
        f"{FEATURES[each.name]} ({wording.signed(100 * each.effect.value, 1)})"
        for each in variety.features
        if each.predicts and each.effect
    ]
    if predictors:
        yield Finding(
            "What predicts difficulty, in points of win rate for one standard deviation more: "
            f"{wording.listed(predictors, 3)}."
        )
    elif levels < FEWEST_LEVELS:
        yield Finding(f"It takes {FEWEST_LEVELS} levels to tell what predicts difficulty.")
    else:
        yield Finding("No feature is shown to predict difficulty.")
    sameness = "up to rotation, reflection and renaming of kinds"
    if variety.repeats:
        repeats = wording.counted(variety.repeats, "duplicate")
        example = " and ".join(variety.duplicates[0][:2])
        yield Finding(f"{repeats} in {levels:,} levels, {sameness}, such as {example}.", "warning")
    elif levels > 1:
        yield Finding(f"No duplicates in {levels:,} levels, {sameness}.")


def section(variety: Variety, analysis: Analysis) -> Section:
    assert analysis.rows is not None
    wins, games = won(analysis.rows).sum(axis=1), analysis.request.games
    varying = [feature for feature in variety.features if feature.varies]
    blocks: list[Block] = [_table(variety)]
    if len(varying) >= 2:
        blocks.append(
            Plot(
                "variety",
                "The levels, over two features",
                partial(_draw_map, varying[0], varying[1], wins / games),
                "A dot is a level, and darker is harder. Dots are shaken a little, to part them.",
            )
        )
    colour = colours.player_colour(analysis.request.player.name)
    blocks += [
        Plot(
            f"feature-{feature.name.replace('_', '-')}",
            FEATURES[feature.name].capitalize(),
            partial(_draw_feature, feature, wins, games, colour),
            "Bars are the share of levels, and dots their win rate with its 95% interval.",
        )
        for feature in varying
    ]
    if sets := [wording.listed(names, 8) for names in variety.duplicates[:_MOST_SETS]]:
        shown = f"{len(sets)} of {len(variety.duplicates):,}"
        blocks += [f"Sets of levels that are one puzzle ({shown}):", Bullets(sets)]
    return Section("How varied are the levels?", blocks)


def _table(variety: Variety) -> Table:
    rows: list[list[str | Cell]] = []
    for each in variety.features:
        ends = dict.fromkeys(f"{end:.3g}" for end in (each.values.min(), each.values.max()))
        effect = wording.rate_change(each.effect) if each.effect else wording.MISSING
        rows.append(
            [
                FEATURES[each.name],
                " to ".join(ends),
                wording.number(each.correlation, 2),
                Cell(effect, _tone(each)),
            ]
        )
    note = (
        "The correlation is with the win rate. The effect is that of one standard deviation more, "
        "with the other features held."
    )
    if variety.explained is not None:
        share = wording.percent(variety.explained)
        note += f" Together they explain {share} of the variance of the measured win rates."
    return Table(["feature", "range", "correlation", "effect"], rows, note=note)


def _tone(feature: Feature) -> Tone:
    """As on the map of squares, green helps the player and red hinders."""
    if not (feature.effect and feature.predicts):
        return "plain"
    return "good" if feature.effect.value > 0 else "bad"


def _draw_map(across: Feature, up: Feature, win_rates: Floats, axes: Axes) -> None:
    shake = np.random.RandomState(0)
    xs, ys = (
        each.values
        + np.diff(np.unique(each.values)).min() * shake.uniform(-0.3, 0.3, len(win_rates))
        for each in (across, up)
    )
    size = 30 if len(win_rates) < 200 else 8
    dots = axes.scatter(xs, ys, s=size, c=win_rates, vmin=0, vmax=1, linewidths=0)
    bar = axes.figure.colorbar(dots, ax=axes, label="win rate", pad=0.02)
    plots.percent_axis(bar.ax)
    bar.ax.set_ylim(0, 1)
    plots.number_axis(axes, "x", integer=_is_whole(across))
    plots.number_axis(axes, integer=_is_whole(up))
    axes.set(xlabel=FEATURES[across.name], ylabel=FEATURES[up.name])


def _is_whole(feature: Feature) -> bool:
    return not np.any(feature.values % 1)


def _draw_feature(feature: Feature, wins: Floats, games: int, colour: str, axes: Axes) -> None:
    middles, bins = np.unique(feature.values, return_inverse=True)
    if len(middles) > (3 * _MOST_BINS if _is_whole(feature) else _MOST_BINS):
        edges = np.histogram_bin_edges(feature.values, _MOST_BINS)
        middles, bins = (edges[1:] + edges[:-1]) / 2, np.digitize(feature.values, edges[1:-1])
    counts = np.bincount(bins, minlength=len(middles))
    width = 0.85 * np.diff(middles).min()
    axes.bar(middles, counts / len(bins), width, color=colours.FAINT, alpha=0.6, label="levels")
    shown = np.flatnonzero(counts >= (_FEWEST_IN_A_BIN if len(bins) >= FEWEST_LEVELS else 1))
    rates = [estimate_rate(wins[bins == each], games, "population") for each in shown]
    plots.points(axes, middles[shown], rates, colour, "win rate")
    plots.percent_axis(axes)
    plots.number_axis(axes, "x", integer=_is_whole(feature))
    axes.set(xlabel=FEATURES[feature.name], ylabel="win rate, and share of levels")
    plots.legend(axes)
