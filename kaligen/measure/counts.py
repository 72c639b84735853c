"""The records in which a tally counts games, one for each level.

All are whole numbers, so parts merge to the same sums in any order. A sum that could leave 64 bits
is kept in base 2**32: as several *digits*, lowest first, each in a 64-bit field of its own. The
spare bits let them be added without carrying.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.measure.losses import CAUSES

DIGIT_BITS = 32
# A game adds less than 2**33 to a digit, so this many games on a level cannot overflow one.
MAX_GAMES = 1_000_000_000
NO_GAME = -1

Counts = NDArray[np.void]

_FEEL_SUMS = ("near_misses", "close_wins", "tense_wins", "drag")
_FEEL_SQUARES = ("drag_squared", "win_moves_squared")
_SUMS = np.dtype(
    [
        *((name, "i8") for name in ("games", "won", "stuck", "timeout")),
        ("win_score", "i8", (2,)),
        ("win_moves", "i8"),
        ("squares_left", "i8"),
        ("stalled", "i8"),
        ("causes", "i8", (len(CAUSES),)),
        *((name, "i8") for name in _FEEL_SUMS),
        *((name, "i8", (2,)) for name in _FEEL_SQUARES),
    ]
)
FEEL_COUNTS = (*_FEEL_SUMS, *_FEEL_SQUARES)
LATER_COUNTS = ("stalled", "causes", *FEEL_COUNTS)
"""The sums that a run stored by an earlier kaligen may lack."""
# The games worth watching, by their numbers. Of equals, the earliest is kept.
_NOTABLE = ("best_win", "best_win_score", "closest_loss", "closest_loss_squares")
LEVEL_COUNTS = np.dtype([*_SUMS.descr, *((name, "i8") for name in _NOTABLE)])

MOMENTS = np.dtype(
    [("count", "i8"), ("sum", "i8", (2,)), ("squares", "i8", (4,)), ("least", "i8"), ("most", "i8")]
)


def no_counts(levels: int) -> Counts:
    counts = np.zeros(levels, LEVEL_COUNTS)
    counts["best_win"] = counts["closest_loss"] = NO_GAME
    return counts


def no_moments(levels: int) -> Counts:
    moments = np.zeros(levels, MOMENTS)
    moments["least"], moments["most"] = np.iinfo(np.int64).max, np.iinfo(np.int64).min
    return moments


def merged_counts(earlier: Counts, later: Counts) -> Counts:
    counts = earlier.copy()
    for name in _SUMS.names or ():
        counts[name] += later[name]
    for game, measure, is_better in (
        ("best_win", "best_win_score", np.greater),
        ("closest_loss", "closest_loss_squares", np.less),
    ):
        better = (later[game] != NO_GAME) & (
            (counts[game] == NO_GAME) | is_better(later[measure], counts[measure])
        )
        counts[game][better] = later[game][better]
        counts[measure][better] = later[measure][better]
    return counts


def merged_moments(earlier: Counts, later: Counts) -> Counts:
    moments = earlier.copy()
    for name in ("count", "sum", "squares"):
        moments[name] += later[name]
    moments["least"] = np.minimum(earlier["least"], later["least"])
    moments["most"] = np.maximum(earlier["most"], later["most"])
    return moments


def whole_sums(counts: Counts, name: str) -> NDArray[Any]:
    """Each level's exact sum, as Python's unbounded integers."""
    digits = counts[name].reshape(len(counts), -1).astype(object)
    sums: NDArray[Any] = digits[:, 0]
    for place in range(1, digits.shape[1]):
        sums = sums + (digits[:, place] << DIGIT_BITS * place)
    return sums
