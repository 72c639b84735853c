"""Where limits and ranks could go."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from kaligen import wording
from kaligen.balance.analyze.limits import Limits
from kaligen.measure.ranks import tells_ranks_apart
from kaligen.report import colours, plots
from kaligen.report.document import Axes, Finding, Plot, Section, Table

_TITLE = "Where should limits and ranks go?"
_FEW_WINS = 100
_BINS = 40
_LOWEST_LEFT_OUT = 5.0  # percent


def findings(limits: Limits, player: str, pays_spare_moves: bool = False) -> Iterator[Finding]:
    wins = limits.win_scores.total
    if not wins:
        yield Finding(f"{player} won no game, so no limit or rank can be placed.", "warning")
        return
    limit = next(each for each in limits.landmarks if each.wins_kept >= 0.95)
    yield Finding(
        f"max_moves {limit.max_moves} would keep {wording.percent(limit.wins_kept)} of {player}'s "
        f"wins, for a win rate of {wording.rate(limit.win_rate)}."
    )
    scores = wording.listed([wording.number(rank.score) for rank in limits.ranks], 20)
    percentiles = wording.listed([f"{rank.percentile:g}" for rank in limits.ranks], 20)
    text = f"Ranks, such as stars, at percentiles {percentiles} of its wins start at {scores}."
    if pays_spare_moves:
        text += " A win is paid for its spare moves, so place them again if you change max_moves."
    yield Finding(text)
    if not tells_ranks_apart([rank.score for rank in limits.ranks]):
        yield Finding(
            "The wins have too few different scores to tell these ranks apart.", "warning"
        )
    if wins < _FEW_WINS:
        yield Finding(f"Limits and ranks rest on only {wording.counted(wins, 'win')}.", "warning")


def section(limits: Limits, player: str) -> Section:
    if not limits.win_scores.total:
        return Section(_TITLE, [])
    colour = colours.player_colour(player)
    landmarks = [
        [str(each.max_moves), wording.rate(each.win_rate), wording.percent(each.wins_kept)]
        for each in limits.landmarks
    ]
    ranks = [
        [str(n), f"{r.percentile:g}", wording.number(r.score), wording.percent(r.wins_reaching)]
        for n, r in enumerate(limits.ranks, 1)
    ]
    return Section(
        _TITLE,
        [
            Plot(
                "move-limit",
                "Win rate against move limit",
                partial(_draw_limits, limits, colour),
                "The share of all games won within that many moves, with its 95% interval. "
                "Players hurry under a tight limit, so measure such a limit before you ship it.",
            ),
            Plot(
                "ranks",
                "Scores of wins",
                partial(_draw_ranks, limits, colour),
                "Each numbered line is the score at which a rank starts, or the plot's edge if "
                "that is lower. "
                f"Up to {_LOWEST_LEFT_OUT:g}% of the wins lie to the left of the plot.",
            ),
            Table(["max_moves", "win rate", "wins kept"], landmarks, "Move limits"),
            Table(
                ["rank", "percentile", "score", "wins that reach it"],
                ranks,
                "Ranks",
                "A win earns the highest rank whose score it reaches. These are over all levels; "
                "levels.csv has each level's own, where it was won often enough.",
            ),
        ],
    )


def _draw_limits(limits: Limits, colour: str, axes: Axes) -> None:
    moves = [limit.max_moves for limit in limits.curve]
    plots.curve(axes, moves, [limit.win_rate for limit in limits.curve], colour)
    plots.percent_axis(axes)
    plots.number_axis(axes, "x", integer=True)
    axes.set(xlabel="max_moves", ylabel="win rate")


def _draw_ranks(limits: Limits, colour: str, axes: Axes) -> None:
    scores = limits.win_scores
    # A few very slow wins score so low that they would squeeze the ranks into one bar.
    lowest = min(_LOWEST_LEFT_OUT, *(rank.percentile for rank in limits.ranks))
    ends = [scores.percentile(lowest) or 0, scores.percentile(99.8) or 0]
    # Scores come in steps, and bins that are no multiple of the step would look jagged.
    step = max(int(np.gcd.reduce(np.diff(scores.values))), 1)
    width = step * ((ends[1] - ends[0]) // (step * _BINS) + 1)
    edges = np.arange(ends[0] - step / 2, ends[1] + width, width)
    shares, _ = np.histogram(scores.values, edges, weights=scores.counts / scores.total)
    axes.stairs(shares, edges, fill=True, color=colour, alpha=0.75)
    # A rank that any win earns can lie far below every win.
    starts = [max(rank.score, edges[0]) for rank in limits.ranks]
    for score in dict.fromkeys(starts):
        numbers = ", ".join(str(n) for n, start in enumerate(starts, 1) if start == score)
        axes.axvline(score, color=colours.INK, linewidth=1)
        axes.text(score, 1.01, numbers, ha="center", transform=axes.get_xaxis_transform())
    plots.percent_axis(axes, whole=False)
    plots.number_axis(axes, "x", integer=True)
    axes.set(xlabel="score", ylabel="share of wins")
