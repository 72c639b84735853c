"""The shapes that targets can take."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import MAX_SIDE, TARGET_SIZES
from kaligen.engine.notation import Place, places_around

TargetShape = frozenset[Place]

# Everything is measured from the shape's first square in reading order.
SHAPE_RECORD = np.dtype(
    [
        ("left", "i8"),
        ("right", "i8"),
        ("down", "i8"),
        ("offsets", "i8", (max(TARGET_SIZES),)),  # of square codes; spare places repeat 0
    ]
)

_RECTANGLES = {4: [(2, 2)], 6: [(2, 3), (3, 2)]}


# A flip mirrors or turns the board. A symmetry lists the flips that leave a level unchanged.
FLIP_ROWS, FLIP_COLUMNS, HALF_TURN = 1, 2, 3
FLIPS: dict[str, tuple[int, ...]] = {
    "none": (),
    "mirror": (FLIP_COLUMNS,),
    "turn": (HALF_TURN,),
    "both": (FLIP_ROWS, FLIP_COLUMNS, HALF_TURN),
}


def flipped(squares: TargetShape, flip: int, width: int, height: int) -> TargetShape:
    return frozenset(
        (
            height - 1 - row if flip & FLIP_ROWS else row,
            width - 1 - column if flip & FLIP_COLUMNS else column,
        )
        for row, column in squares
    )


@cache
def shapes_of(size: int, free: bool) -> tuple[TargetShape, ...]:
    """Every shape of a size in every orientation, each in the top left corner."""
    return tuple(sorted(_connected(size) if free else _rectangles(size), key=sorted))


@cache
def shape_table(free: bool) -> tuple[NDArray[np.void], int]:
    """Every shape in every orientation, and how many come first as those of four squares."""
    fours, sixes = (shapes_of(size, free) for size in TARGET_SIZES)
    return np.array([_encode(shape) for shape in fours + sixes], SHAPE_RECORD), len(fours)


def _rectangles(size: int) -> set[TargetShape]:
    return {
        frozenset((row, column) for row in range(height) for column in range(width))
        for height, width in _RECTANGLES[size]
    }


def _connected(size: int) -> set[TargetShape]:
    if size == 1:
        return {frozenset([(0, 0)])}
    return {
        _at_origin(shape | {beside})
        for shape in _connected(size - 1)
        for row, column in shape
        for beside in places_around(row, column)
        if beside not in shape
    }


def _at_origin(shape: TargetShape) -> TargetShape:
    top, left = map(min, zip(*shape, strict=True))
    return frozenset((row - top, column - left) for row, column in shape)


def _encode(shape: TargetShape) -> tuple[int, int, int, list[int]]:
    _, first = min(shape)
    bottom, right = map(max, zip(*shape, strict=True))
    offsets = [row * MAX_SIDE + column - first for row, column in sorted(shape)]
    return first, right - first, bottom, offsets + [0] * (max(TARGET_SIZES) - len(shape))
