"""Neighbours, regions and 2x2 windows. All but `nth_drawn` work on `Layers` as on `Bits`."""

from kaligen.engine.jit.bits import Bits, count, down, left, nth, right, up
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.stream import scale


@kernel
def around(squares: Bits) -> Bits:
    """The squares one step away. Some may lie off the board."""
    return up(squares) | down(squares) | left(squares) | right(squares)


@kernel
def touching(squares: Bits) -> Bits:
    """These squares, and all that touch one at an edge or a corner. Some may lie off the board."""
    squares |= up(squares) | down(squares)
    return squares | left(squares) | right(squares)


@kernel
def flood(start: Bits, passable: Bits) -> Bits:
    """`start`, and every square that can be reached from it by steps over passable squares."""
    while True:
        # Two steps in each pass halve the number of branches, which cost more than the steps.
        near = start | (around(start) & passable)
        start = near | (around(near) & passable)
        if start == near:
            return start


@kernel
def _spread(squares: Bits, passable: Bits) -> Bits:
    """A step sideways and then one up or down. It goes further than `around` at the same cost."""
    squares = (squares | left(squares) | right(squares)) & passable
    return (squares | up(squares) | down(squares)) & passable


@kernel
def leads_to(start: Bits, goal: Bits, passable: Bits) -> bool:
    """Whether `flood(start, passable)` would touch `goal`. `start` must be passable."""
    while True:
        near = _spread(_spread(start, passable), passable)
        start = _spread(near, passable)
        if bool(start & goal) | (start == near):
            return bool(start & goal)


@kernel
def full_windows(squares: Bits) -> Bits:
    """The top left corners of the 2x2 windows that lie wholly in `squares`."""
    pairs = squares & up(squares)
    return pairs & left(pairs)


@kernel
def window_squares(corners: Bits) -> Bits:
    """All squares of the windows with these top left corners."""
    pairs = corners | right(corners)
    return pairs | down(pairs)


@kernel
def nth_drawn(squares: Bits, half: int) -> Bits:
    """One of the squares, picked by a 32-bit half of a random draw. There must be at least one."""
    return nth(squares, scale(half, count(squares)))
