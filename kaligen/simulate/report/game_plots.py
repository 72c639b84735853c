"""Plots of how games go: when they are lost, how they score, and how long they take."""

import math
from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np

from kaligen.figures import CHAIN_LENGTHS
from kaligen.measure.histogram import Histogram, Integers
from kaligen.report import plots
from kaligen.report.colours import FAINT, INK, MARKERS, MUTED, SERIES, player_colours
from kaligen.report.document import Axes, Plot
from kaligen.simulate.report.layout import player_rows, row_names, rows_plot, source_plot
from kaligen.simulate.report.tables import part_mean, parts_in_use
from kaligen.simulate.results import Run, SourceRun
from kaligen.wording import counted, number

MOST_BINS = 45
MOST_STEPS = 150
_VALUES_FOR_GRAIN = 5  # Fewer values than this may be evenly spaced by chance.
_PART_COLOURS = {
    "target_points": "#7a4a21",
    "group_points": "#c08f5b",
    "chain_bonus": "#ecd3a5",
    "win_bonus": "#7fa58c",
    "move_cost": "#b9bec7",
}
_RANGE = "The dot is the median, and the line holds the middle 90%."
_SCALE = "Each row has its own scale."
_TAILS = "Each row has its own scale, and its end bars take in what lies beyond."


def survival(run: Run, source: SourceRun) -> Plot | None:
    if not _has_losses(source):
        return None

    def draw(axes: Axes) -> None:
        curves = {player: tally.survival() for player, tally in source.tallies.items()}
        last = max(1, *(int(moves[-1]) for moves, _ in curves.values()))
        # A few very long games must not squeeze all the others against the edge.
        usual = _late_loss(source)
        shown = last if last <= 1.5 * usual else usual
        end = last if shown == last else 1.2 * shown
        places = np.unique(np.linspace(0, shown, MOST_STEPS).round())
        for series, (player, colour) in enumerate(player_colours(run.players).items()):
            (moves, alive), wins = curves[player], source.win_rate(player)
            shares = alive[np.searchsorted(moves, places, side="right") - 1]
            axes.step(places, shares, where="post", color=colour)
            axes.plot([shown, end], [shares[-1], wins.value], ":", color=colour)
            beside = end * (1 + 0.012 * series)  # so that no whisker hides another
            plots.points(axes, [beside], [wins], colour, player, series=series)
        plots.number_axis(axes, "x", integer=True)
        if shown < last:
            ticks = [int(tick) for tick in axes.get_xticks() if 0 <= tick <= shown]
            axes.set_xticks([*ticks, end], [*map(number, ticks), "end"])
        axes.set_xlabel("Move")
        plots.percent_axis(axes)
        axes.set_ylabel("Games not yet lost")
        plots.legend(axes)

    how = (
        "A line falls where games are lost. It ends at the win rate, whose 95% interval is the "
        "whisker."
    )
    return source_plot(run, source, "survival", "When games are lost", draw, how)


def _has_losses(source: SourceRun) -> bool:
    return any(tally.wins < tally.games for tally in source.tallies.values())


def _late_loss(source: SourceRun) -> int:
    """The move by which nearly all the games that get stuck have done so."""
    stuck = sum((tally.stuck_moves for tally in source.tallies.values()), Histogram())
    timeouts = sum((tally.timeout_moves for tally in source.tallies.values()), Histogram())
    return max((stuck if stuck.total else timeouts).percentile(98) or 0, 5)


def squares_left(run: Run, source: SourceRun) -> Plot | None:
    if not _has_losses(source):
        return None

    def draw(axes: Axes) -> None:
        left = {player: [tally.squares_left] for player, tally in source.tallies.items()}
        _histograms(axes, left, "no losses", tail=0)
        axes.set(xlabel="Target squares still unfilled", ylabel="Lost games")

    how = f"The further left, the nearer the miss. {_RANGE} {_SCALE}"
    return source_plot(run, source, "near-misses", "How narrowly games are lost", draw, how)


def scores(run: Run, source: SourceRun) -> Plot:
    def draw(axes: Axes) -> None:
        from matplotlib.patches import Patch

        tallies = source.tallies.items()
        _histograms(axes, {name: [it.win_scores, it.loss_scores] for name, it in tallies}, "")
        axes.set(xlabel="Score", ylabel="Games")
        key = [(Patch(color=MUTED), "won"), (Patch(color=MUTED, alpha=0.4, lw=0), "lost")]
        plots.legend(axes, key)

    how = f"Won games stand above each line, and lost games hang below it. {_TAILS}"
    return source_plot(run, source, "scores", "Scores, won and lost", draw, how)


def moves_to_win(run: Run, source: SourceRun) -> Plot | None:
    if not any(tally.wins for tally in source.tallies.values()):
        return None

    def draw(axes: Axes) -> None:
        moves = {player: [tally.win_moves] for player, tally in source.tallies.items()}
        _histograms(axes, moves, "no wins")
        axes.set(xlabel="Moves", ylabel="Won games")

    how = f"{_RANGE} {_TAILS}"
    return source_plot(run, source, "moves", "Moves to win", draw, how)


def _histograms(
    axes: Axes, rows: Mapping[str, Sequence[Histogram]], if_empty: str, tail: float = 1
) -> None:
    """A row for each player, each to its own scale. A second histogram hangs below the first."""
    wholes = {player: sum(parts, Histogram()) for player, parts in rows.items()}
    spans = list(wholes.values())
    if all(whole.values[0] >= 0 for whole in spans if whole.total):
        # A win bonus puts a strong player's few losses far from its wins. Wins and losses are
        # ranged separately, so that those losses are not cut off as outliers.
        spans = [part for parts in rows.values() for part in parts]
    edges = _bin_edges([each for each in spans if each.total], tail)
    lines = []
    for row, (player, colour) in enumerate(player_colours(rows).items()):
        total = wholes[player].total
        lines.append(_histogram_row(axes, row, rows[player], edges, colour))
        label = counted(total, "game") if total else if_empty
        place = axes.get_yaxis_transform()
        axes.text(1, lines[-1] - 0.2, label, transform=place, ha="right", color=MUTED, size=8)
    plots.name_rows(axes, list(rows), most=20)
    axes.set_yticks(lines, [label.get_text() for label in axes.get_yticklabels()])
    axes.set_ylim(len(rows) - 0.05, -0.05)
    span = edges[-1] - edges[0]
    axes.set_xlim(edges[0] - 0.5 - 0.02 * span, edges[0] + max(1.22 * span, 6))
    plots.number_axis(axes, "x", integer=True)


def _histogram_row(
    axes: Axes, top: int, parts: Sequence[Histogram], edges: Integers, colour: str
) -> float:
    """Draw downwards from `top`, and give the place of the line that the bars stand on."""
    above, *below = (_binned(part, edges) for part in parts)
    room = 0.8 if below else 0.68
    scale = room / max(sum(counts.max() for counts in (above, *below)), 1)
    line = float(top + room - sum(scale * counts.max() for counts in below))
    axes.axhline(line, color=FAINT, linewidth=0.8, zorder=0.9)
    axes.stairs(line - scale * above, edges - 0.5, baseline=line, fill=True, color=colour)
    if below:
        lost = line + scale * below[0]
        axes.stairs(lost, edges - 0.5, baseline=line, fill=True, color=colour, alpha=0.4, lw=0)
    elif parts[0].total:
        middle = [parts[0].percentile(share) or 0 for share in (5, 50, 95)]
        low, median, high = np.clip(middle, edges[0], edges[-1] - 1)
        axes.plot([low, high], [line + 0.1] * 2, color=INK, linewidth=1.2)
        axes.plot(median, line + 0.1, "o", color=INK)
    return line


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
    values = np.unique(np.concatenate([each.values for each in histograms]))
    grain = int(np.gcd.reduce(values - values[0])) if len(values) >= _VALUES_FOR_GRAIN else 1
    width = grain * math.ceil((high - low + grain) / grain / MOST_BINS)
    return np.arange(low, high + width + 1, width) - (grain - 1) // 2


def _binned(numbers: Histogram, edges: Integers) -> Integers:
    return np.diff([0, *numbers.at_most(edges[1:-1] - 1), numbers.total])


def score_parts(run: Run) -> Plot:
    parts = parts_in_use(run)

    def draw(axes: Axes) -> None:
        rows = player_rows(run)
        places, gained = range(len(rows)), np.zeros(len(rows))
        for part, spare in zip(parts, cycle(SERIES), strict=False):
            colour = _PART_COLOURS.get(part.name, spare)
            means = np.array([part_mean(source.tallies[player], part) for source, player in rows])
            start = np.where(means < 0, 0, gained)
            axes.barh(places, means, 0.62, start, color=colour, label=part.title.lower())
            gained += means.clip(0)
        for row, (source, player) in enumerate(rows):
            mean = source.tallies[player].estimate("mean_score", source.scope)
            plots.points(axes, [row + 0.42], [mean], INK, along="x")
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.use_sticky_edges = False
        plots.name_rows(axes, row_names(run), most=44)
        axes.set_ylim(bottom=len(rows) - 0.3)
        plots.number_axis(axes, "x")
        axes.set_xlabel("Points per game")
        plots.legend(axes)

    if any(part.sign < 0 for part in parts):
        how = (
            "Gains stack to the right, and the cost of moves lies to the left. The dot is what "
            "remains: the mean score, with its 95% interval."
        )
    else:
        how = "The parts add up to the mean score, which is the dot, with its 95% interval."
    if any(part.name == "win_bonus" for part in parts):
        how += " The win bonus is for winning and for the moves left; a lost game has none."
    return rows_plot(run, "score-parts", "Where the points come from", draw, how)


def chain_lengths(run: Run, source: SourceRun) -> Plot | None:
    if not any(any(tally.chains) for tally in source.tallies.values()):
        return None

    def draw(axes: Axes) -> None:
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
    return source_plot(run, source, "chains", "Chain lengths", draw, how)
