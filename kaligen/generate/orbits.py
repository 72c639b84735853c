"""Symmetry on sets of squares. Kernels.

The *orbit* of a square or a target is itself with its images under a symmetry: one, two or four.
"""

from typing import Any, NamedTuple

from kaligen.engine.geometry import nth_drawn
from kaligen.engine.jit.bits import WIDE, Bits, count, lowest, nothing
from kaligen.engine.jit.compiler import routine
from kaligen.engine.level import MAX_SIDE
from kaligen.engine.setup import square_at, square_code
from kaligen.engine.stream import Stream, draw
from kaligen.generate.shapes import FLIP_COLUMNS, FLIP_ROWS, HALF_TURN


class Mirrors(NamedTuple):
    """A symmetry on a board of one size."""

    width: int
    height: int
    flips: int  # bit f is set for each flip f of the symmetry


@routine
def squares_marked(grid: Any, mark: int, width: int, height: int) -> Bits:
    """The squares whose number in a grid has the bit `mark`."""
    squares = nothing(WIDE)
    for row in range(height):
        for column in range(width):
            if grid[row, column] & mark:
                squares |= square_at(squares, row, column)
    return squares


@routine
def image_of(squares: Bits, flip: int, width: int, height: int) -> Bits:
    image = nothing(squares)
    while squares:
        row, column = divmod(square_code(squares), MAX_SIDE)
        squares ^= lowest(squares)
        row = height - 1 - row if flip & FLIP_ROWS else row
        column = width - 1 - column if flip & FLIP_COLUMNS else column
        image |= square_at(image, row, column)
    return image


@routine
def orbit_of(mirrors: Mirrors, squares: Bits) -> Bits:
    orbit = squares
    for flip in range(1, HALF_TURN + 1):
        if mirrors.flips >> flip & 1:
            orbit |= image_of(squares, flip, mirrors.width, mirrors.height)
    return orbit


@routine
def symmetric_squares(
    mirrors: Mirrors, room: Bits, wanted: int, present: int, stream: Stream
) -> tuple[Bits, bool]:
    """Whole orbits in `room` that bring `present` nearest to `wanted`, and whether there is room.

    `present` and `wanted` are numbers of knots. A tie goes to the smaller number, unless that is 0.
    """
    room ^= room & orbit_of(mirrors, orbit_of(mirrors, room) ^ room)
    ones, twos, fours = _orbit_counts(mirrors, room)
    chosen = nothing(room)
    if wanted - present > count(room):
        return chosen, False
    fewer = more = wanted - present
    while not _can_make(fewer, ones, twos, fours):
        fewer -= 1
    while not _can_make(more, ones, twos, fours):
        more += 1
    excess = (more + present - wanted) - (wanted - present - fewer)
    left = more if excess < 0 or (excess == 0 and fewer + present == 0) else fewer
    while left:
        stream, high, _ = draw(stream)
        orbit = orbit_of(mirrors, nth_drawn(room, high))
        size = count(orbit)
        others = ones - (size == 1), twos - (size == 2), fours - (size == 4)
        if not orbit & chosen and size <= left and _can_make(left - size, *others):
            chosen |= orbit
            left -= size
            ones, twos, fours = others
    return chosen, True


@routine
def _orbit_counts(mirrors: Mirrors, room: Bits) -> tuple[int, int, int]:
    """How many orbits of one, two and four squares make up `room`."""
    ones = twos = fours = 0
    while room:
        orbit = orbit_of(mirrors, lowest(room))
        room &= ~orbit
        ones += count(orbit) == 1
        twos += count(orbit) == 2
        fours += count(orbit) == 4
    return ones, twos, fours


@routine
def _can_make(total: int, ones: int, twos: int, fours: int) -> bool:
    total -= 4 * min(fours, total // 4)
    total -= 2 * min(twos, total // 2)
    return total <= ones
