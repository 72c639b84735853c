"""The records in which games are counted.

All are whole numbers, so parts merge to the same sums in any order. A sum that could leave 64 bits
is kept as several digits of DIGIT_BITS bits, lowest first, which add without carrying.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

DIGIT_BITS = 32
# A game adds less than 2**33 to a digit, so this many games on a level cannot overflow one.
MAX_GAMES = 1_000_000_000
NO_GAME = -1

_LEVEL_SUMS = [
    ("games", "i8"),
    ("won", "i8"),
    ("stuck", "i8"),
    ("timeout", "i8"),
    ("score", "i8", (2,)),
    ("score_squared", "i8", (4,)),
    ("moves", "i8"),
    ("moves_squared", "i8", (2,)),
    ("win_score", "i8", (2,)),
    ("win_moves", "i8"),
    ("squares_left", "i8"),
]
LEVEL_SUMS = tuple(str(field[0]) for field in _LEVEL_SUMS)

# The games worth watching. Of equals, the one with the lowest number is kept.
LEVEL_COUNTS = np.dtype(
    [
        *_LEVEL_SUMS,
        ("best_win", "i8"),
        ("best_win_score", "i8"),
        ("closest_loss", "i8"),
        ("closest_loss_squares", "i8"),
    ]
)

SCORE_PARTS = ("target_points", "group_points", "chain_bonus", "move_cost")
EVENTS = (
    "groups",
    "specials_earned",
    "specials_used",
    "embellishments_used",
    "knots_cleared",
    "unlocks",
)
CHAIN_LENGTHS = 8


def no_counts(levels: int) -> NDArray[np.void]:
    counts = np.zeros(levels, LEVEL_COUNTS)
    counts["best_win"] = counts["closest_loss"] = NO_GAME
    return counts


def add_counts(counts: NDArray[np.void], later: NDArray[np.void]) -> None:
    """Add, in place, the counts of later games on the same levels."""
    for name in LEVEL_SUMS:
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


def whole_sums(counts: NDArray[np.void], name: str) -> NDArray[Any]:
    """Each level's exact sum, as Python's unbounded integers."""
    digits = counts[name].reshape(len(counts), -1).astype(object)
    sums: NDArray[Any] = digits[:, 0]
    for place in range(1, digits.shape[1]):
        sums = sums + (digits[:, place] << DIGIT_BITS * place)
    return sums
