"""The one registry of what is counted in a game, and of the figures that follow from it.

`measure` computes them. The registry stands outside it because the game loop and the gate's file
format, which `measure` builds on, follow from it too.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

Scope = Literal["population", "these_levels"]
"""Whether a figure stands for all the levels that a profile can make, or only for those played."""


@dataclass(frozen=True)
class Column:
    """A whole number that the game loop fills in for each game, and a column of games.csv."""

    name: str
    meaning: str
    averaged: bool = True
    """Whether it has a figure, `mean_NAME`, in summary.json and for gates."""
    sign: int = 0
    """For a part of the score: 1 if it is added, and -1 if it is taken off."""
    heading: str = ""
    """Its name in a report, if its own will not do."""
    listed: bool = True
    """Whether a run's report lists its mean. A part of the score is listed with the other parts."""

    @property
    def title(self) -> str:
        return self.heading or self.name.replace("_", " ").capitalize()


# In the order of games.csv. A new column goes last, so that users' scripts keep working.
COLUMNS = (
    Column("score", "the final score", listed=False),
    Column("moves", "moves made", listed=False),
    Column("targets_left", "targets not completed", averaged=False),
    Column("squares_left", "target squares not locked at the end", averaged=False),
    Column("target_points", "points for targets", sign=1, heading="Targets"),
    Column("group_points", "points for groups", sign=1, heading="Groups"),
    Column("chain_bonus", "points added by chains", sign=1),
    Column("move_cost", "points paid for moves", sign=-1),
    Column("groups", "groups made by the player's moves", listed=False),
    Column("longest_chain", "the most free moves in a row", averaged=False),
    Column("specials_earned", "special moves earned", listed=False),
    Column("specials_used", "special moves used", listed=False),
    Column("embellishments_used", "embellishments cleared in a target or group", listed=False),
    Column("knots_cleared", "knots cleared", listed=False),
    Column("unlocks", "moves of a locked piece", listed=False),
    Column("win_bonus", "points for winning and for the moves left", sign=1),
)
COLUMN_NAMES = tuple(column.name for column in COLUMNS)
SCORE_PARTS = tuple(column for column in COLUMNS if column.sign)

TRACKED = ("score", "moves")
"""The columns that are always counted level by level, so that their means have intervals."""
TOTALLED = tuple(each.name for each in COLUMNS if each.averaged and each.name not in TRACKED)
"""The columns that are otherwise only summed over all levels."""

CHAIN_LENGTHS = 8
"""Chains are counted by length up to this one, which takes in all that are longer."""

NEAR_MISS_SQUARES = 2
"""A loss is a *near miss* if it leaves this many target squares unfilled, or fewer."""
CLOSE_MOVES = 3
CLOSE_ROOM = 10
"""A win is *close* with CLOSE_MOVES to spare or fewer, or if at most one square in CLOSE_ROOM was
empty after some action."""
TENSE_ROOM = 4
"""A win is *tense* on the same terms, but with one square in TENSE_ROOM."""


@dataclass(frozen=True)
class Figure:
    """A number that sums up many games."""

    name: str
    kind: Literal["rate", "mean", "percentile"]
    of: str
    """For a rate, the count whose share it is. Otherwise a column, or a sum over `among`."""
    meaning: str
    percent: int = 0
    heading: str = ""
    among: Literal["games", "wins", "losses"] = "games"
    """The games that it sums up. Where there are none, the figure is empty."""
    label: str = ""
    """For a figure of FEEL, its short name over a column or a plot."""

    @property
    def title(self) -> str:
        return self.heading or self.name.replace("_", " ")


SOLVED = "solved_share"

_FIGURES = (
    Figure("win_rate", "rate", "won", "The share of games that are won."),
    Figure("timeout_rate", "rate", "timeout", "The share of games that reach the move limit."),
    Figure("stuck_rate", "rate", "stuck", "The share of games that end with no legal move."),
    *(
        Figure(f"mean_{each.name}", "mean", each.name, f"The mean, over games, of {each.meaning}.")
        for each in COLUMNS
        if each.averaged
    ),
    *(
        Figure(
            f"score_p{percent}",
            "percentile",
            "score",
            f"The score that {percent}% of all games do not exceed.",
            percent,
            f"score at percentile {percent}",
        )
        for percent in (10, 25, 50, 75, 90)
    ),
    Figure(
        "near_miss_rate",
        "rate",
        "near_misses",
        "Of the losses, the share that end with two target squares unfilled, or fewer.",
        among="losses",
        label="Near misses",
    ),
    Figure(
        "close_win_rate",
        "rate",
        "close_wins",
        "Of the wins, the share with three moves or fewer to spare, or in which some action left "
        "a tenth of the board's squares empty, or fewer.",
        among="wins",
        label="Close wins",
    ),
    Figure(
        "tense_win_rate",
        "rate",
        "tense_wins",
        "As close_win_rate, but with a quarter of the board's squares in place of a tenth.",
        among="wins",
        label="Tense wins",
    ),
    Figure(
        "mean_drag",
        "mean",
        "drag",
        "Of the losses, the mean moves made after the game first reached its fewest unfilled "
        "squares.",
        among="losses",
        label="Drag",
    ),
    Figure(
        "mean_win_moves",
        "mean",
        "win_moves",
        "Of the wins, the mean moves.",
        among="wins",
        label="Moves to win",
    ),
    Figure(
        SOLVED,
        "rate",
        "won",
        "The share of levels on which the solver finds a win.",
        heading="share of levels solved",
    ),
)
FIGURES = {figure.name: figure for figure in _FIGURES}
RATES = tuple(figure.name for figure in _FIGURES if figure.kind == "rate")
FEEL = tuple(figure.name for figure in _FIGURES if figure.among != "games")
"""The figures for how a level feels. Each is of the wins alone, or of the losses alone."""
PERCENTILES = tuple(figure.name for figure in _FIGURES if figure.kind == "percentile")


def columns_behind(names: Iterable[str]) -> list[str]:
    """The columns that a trial must track for these figures. Rates and FEEL are always counted."""
    figures = (FIGURES[name] for name in names if name not in FEEL)
    return list(dict.fromkeys(figure.of for figure in figures if figure.kind == "mean"))
