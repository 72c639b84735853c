"""Plots of how games go: when they are lost, how they score, and how long they take."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kaligen.report import plots
from kaligen.report.colours import FAINT, INK, MARKERS, MUTED, player_colours
from kaligen.report.document import Figure
from kaligen.report.run.layout import player_rows, row_names, rows_figure, source_figure
from kaligen.report.run.tables import PART_NAMES, part_means
from kaligen.simulate.run import Run, SourceRun
from kaligen.stats.counts import CHAIN_LENGTHS
from kaligen.stats.histogram import Histogram, Integers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BINS = 45
MOST_STEPS = 400
_PART_COLOURS = ("#7a4a21", "#c08f5b", "#ecd3a5", "#b9bec7")
_RANGE = "The dot is the median, and the line holds the middle 90%."
_TAILS = "The end bars take in what lies beyond."


def survival(run: Run, source: SourceRun) -> Figure | None:
    if not _has_losses(source):
        return None

    def draw(axes: "Axes") -> None:
        curves = {player: tally.survival() for player, tally in source.tallies.items()}
        last = max(1, *(int(moves[-1]) for moves, _ in curves.values()))
        places = np.unique(np.linspace(0, last, MOST_STEPS).round())
        # A few very long games must not squeeze all the others against the edge.
        usual = max(_losses_at(source, 90), 1)
        if last > 4 * usual:
            axes.set_xscale("symlog", linthresh=usual, linscale=2)
            places = np.union1d(places, np.linspace(0, usual, MOST_STEPS).round())
            axes.set_xticks(_ticks_beyond(usual, last))
            axes.set_xlabel("Move (the late ones are drawn closer together)")
            axes.xaxis.set_major_formatter("{x:,.0f}")
        else:
            plots.number_axis(axes, "x", integer=True)
            axes.set_xlabel("Move")
        for series, (player, colour) in enumerate(player_colours(run.players).items()):
            moves, alive = curves[player]
            shares = alive[np.searchsorted(moves, places, side="right") - 1]
            axes.step(places, shares, where="post", color=colour)
            plots.points(axes, [last], [source.win_rate(player)], colour, player, series=series)
        plots.percent_axis(axes)
        axes.set_ylabel("Games not yet lost")
        plots.legend(axes)

    how = (
        "A line falls where games are lost. It ends at the win rate, whose 95% interval is the "
        "whisker."
    )
    return source_figure(run, source, "survival", "When games are lost", draw, how)


def _has_losses(source: SourceRun) -> bool:
    return any(tally.wins < tally.games for tally in source.tallies.values())


def _losses_at(source: SourceRun, percent: int) -> int:
    losses = (tally.stuck_moves + tally.timeout_moves for tally in source.tallies.values())
    return sum(losses, Histogram()).percentile(percent) or 0


def _ticks_beyond(usual: int, last: int) -> list[int]:
    """Even steps up to `usual`, and then a few that grow."""
    round_numbers = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]
    step = next(number for number in round_numbers if 4 * number >= usual)
    late = [number for number in round_numbers if 2 * usual < number <= last]
    return [*range(0, usual + 1, step), *late[::-2][::-1]]


def squares_left(run: Run, source: SourceRun) -> Figure | None:
    if not _has_losses(source):
        return None

    def draw(axes: "Axes") -> None:
        left = {player: [tally.squares_left] for player, tally in source.tallies.items()}
        _histograms(axes, left, "no losses", tail=0)
        axes.set(xlabel="Target squares still unfilled", ylabel="Share of lost games")

    how = f"The further left, the nearer the miss. {_RANGE}"
    return source_figure(run, source, "near-misses", "How narrowly games are lost", draw, how)


def scores(run: Run, source: SourceRun) -> Figure:
    def draw(axes: "Axes") -> None:
        from matplotlib.patches import Patch

        tallies = source.tallies.items()
        _histograms(axes, {name: [it.win_scores, it.loss_scores] for name, it in tallies}, "")
        axes.set(xlabel="Score", ylabel="Share of games")
        key = [(Patch(color=MUTED), "won"), (Patch(color=MUTED, alpha=0.4, lw=0), "lost")]
        plots.legend(axes, key)

    how = f"Won games stand above each line, and lost games hang below it. {_TAILS}"
    return source_figure(run, source, "scores", "Scores, won and lost", draw, how)


def moves_to_win(run: Run, source: SourceRun) -> Figure | None:
    if not any(tally.wins for tally in source.tallies.values()):
        return None

    def draw(axes: "Axes") -> None:
        moves = {player: [tally.win_moves] for player, tally in source.tallies.items()}
        _histograms(axes, moves, "no wins")
        axes.set(xlabel="Moves", ylabel="Share of won games")

    how = f"How long the won games took. {_RANGE} {_TAILS}"
    return source_figure(run, source, "moves", "Moves to win", draw, how)


def _histograms(
    axes: "Axes", rows: Mapping[str, Sequence[Histogram]], if_empty: str, tail: float = 1
) -> None:
    """A row for each player, all on one scale. A second histogram hangs below the first."""
    wholes = {player: sum(parts, Histogram()) for player, parts in rows.items()}
    edges = _bin_edges([whole for whole in wholes.values() if whole.total], tail)
    shares = {
        player: [_binned(part, edges) / max(wholes[player].total, 1) for part in parts]
        for player, parts in rows.items()
    }
    sides = np.max(list(shares.values()), axis=(0, 2))
    scale = 0.8 / sides.sum()
    for row, (player, colour) in enumerate(player_colours(rows).items()):
        # Rows run down the page, so up is negative.
        above, *below = shares[player]
        axes.axhline(row, color=FAINT, linewidth=0.8, zorder=0.9)
        axes.stairs(row - scale * above, edges - 0.5, baseline=row, fill=True, color=colour)
        if below:
            lost = row + scale * below[0]
            axes.stairs(lost, edges - 0.5, baseline=row, fill=True, color=colour, alpha=0.4, lw=0)
        elif wholes[player].total:
            low, median, high = (wholes[player].percentile(p) or 0 for p in (5, 50, 95))
            axes.plot([low, high], [row + 0.08] * 2, color=INK, linewidth=1.2)
            axes.plot(median, row + 0.08, "o", color=INK)
        else:
            place = axes.get_yaxis_transform()
            axes.text(0.5, row - 0.15, if_empty, transform=place, ha="center", color=MUTED)
    plots.name_rows(axes, list(rows), most=20)
    axes.set_ylim(len(rows) - 0.8 + scale * sides[1:].sum(), -0.1 - scale * sides[0])
    margin = max((edges[-1] - edges[0]) * 0.03, (8 - (edges[-1] - edges[0])) / 2)
    axes.set_xlim(edges[0] - 0.5 - margin, edges[-1] - 0.5 + margin)
    plots.number_axis(axes, "x", integer=True)
    tallest = f"tallest bar: {100 * sides.max():.2g}%".replace("1e+02", "100")
    axes.set_title(tallest, loc="right", color=MUTED, fontsize=8.5, pad=2)


def _bin_edges(histograms: Sequence[Histogram], tail: float) -> Integers:
    """Bins of one width, each from its edge up to the next. `tail` percent may lie beyond."""
    low = min(each.percentile(tail) or 0 for each in histograms)
    high = max(each.percentile(100 - tail) or 0 for each in histograms)
    if tail:
        # A few games that run to the move limit would otherwise leave the rest in one bin.
        first = min(each.percentile(10) or 0 for each in histograms)
        last = max(each.percentile(90) or 0 for each in histograms)
        if last > first:
            low, high = max(low, 2 * first - last), min(high, 2 * last - first)
    # Each bin must span equally many of the values that can occur, or it shows false peaks.
    values = np.concatenate([each.values for each in histograms])
    grain = max(int(np.gcd.reduce(values - values[0])), 1)
    width = grain * math.ceil((high - low + grain) / grain / MOST_BINS)
    return np.arange(low, high + width + 1, width) - (grain - 1) // 2


def _binned(numbers: Histogram, edges: Integers) -> Integers:
    return np.diff([0, *numbers.at_most(edges[1:-1] - 1), numbers.total])


def score_parts(run: Run) -> Figure:
    def draw(axes: "Axes") -> None:
        rows = player_rows(run)
        places, gained = range(len(rows)), np.zeros(len(rows))
        for (part, name), colour in zip(PART_NAMES.items(), _PART_COLOURS, strict=True):
            means = np.array([part_means(source.tallies[player])[part] for source, player in rows])
            start = np.where(means < 0, 0, gained)
            axes.barh(places, means, 0.62, start, color=colour, label=name.lower())
            gained += means.clip(0)
        for row, (source, player) in enumerate(rows):
            mean = source.tallies[player].mean("score", source.scope)
            plots.points(axes, [row + 0.42], [mean], INK, along="x")
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.use_sticky_edges = False
        plots.name_rows(axes, row_names(run), most=44)
        axes.set_ylim(bottom=len(rows) - 0.3)
        plots.number_axis(axes, "x")
        axes.set_xlabel("Points per game")
        plots.legend(axes)

    how = (
        "Gains stack to the right, and the cost of moves lies to the left. The dot is what "
        "remains: the mean score, with its 95% interval."
    )
    return rows_figure(run, "score-parts", "Where the points come from", draw, how)


def chain_lengths(run: Run, source: SourceRun) -> Figure | None:
    if not any(any(tally.chains) for tally in source.tallies.values()):
        return None

    def draw(axes: "Axes") -> None:
        lengths = range(1, CHAIN_LENGTHS + 1)
        for series, (player, colour) in enumerate(player_colours(run.players).items()):
            tally, marker = source.tallies[player], MARKERS[series % len(MARKERS)]
            often = [100 * count / tally.games if count else math.nan for count in tally.chains]
            axes.plot(lengths, often, color=colour, marker=marker, label=player)
        axes.set_yscale("log")
        low, high = np.log10(axes.get_ylim())
        ticks = 10.0 ** np.arange(math.floor(low), math.ceil(high) + 1)
        axes.set_yticks(ticks, [f"{tick:,.10g}" for tick in ticks])
        axes.minorticks_off()
        axes.set_xticks(lengths, [*map(str, lengths[:-1]), f"{CHAIN_LENGTHS}+"])
        axes.set(xlabel="Free moves in a row", ylabel="Chains in 100 games")
        plots.legend(axes)

    how = "Each grid line is ten times the one below. A length that never came up has no dot."
    return source_figure(run, source, "chains", "Chain lengths", draw, how)
