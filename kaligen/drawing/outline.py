"""The outline of a set of squares, with round corners: a table top, or a target."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

# A corner of the grid is column + row * 1j, so that a turn to the right is a product with 1j.
_RIGHT = 1j


class Rounding(NamedTuple):
    """How an outline follows its squares, in shares of a square's side."""

    margin: float
    """How far outside the squares it runs. It may be negative."""
    outer: float
    """How far before a corner that sticks out its curve begins."""
    inner: float
    """The same for a corner that goes in, where the sides are long enough."""


def outline(places: Iterable[tuple[int, int]], rounding: Rounding, side: int, origin: int) -> str:
    """A path round the squares at these rows and columns, and round each hole among them."""

    def point(at: complex) -> str:
        return f"{origin + round(side * at.real)} {origin + round(side * at.imag)}"

    path = ""
    for loop in _loops(places):
        for index, (start, corner, end) in enumerate(_curves(loop, rounding)):
            path += f"{'L' if index else 'M'}{point(start)}Q{point(corner)} {point(end)}"
        path += "Z"
    return path


class _Corner(NamedTuple):
    at: complex
    arriving: complex
    leaving: complex

    @property
    def sticks_out(self) -> bool:
        return self.leaving == self.arriving * _RIGHT


def _loops(places: Iterable[tuple[int, int]]) -> Iterator[list[_Corner]]:
    """Each is walked with the squares on the right, so a hole winds the other way."""
    sides = [
        (complex(column, row) + start, heading)
        for row, column in sorted(places)
        for start, heading in ((0, 1), (1, 1j), (1 + 1j, -1), (1j, -1j))
    ]
    every = set(sides)
    border = {(at, heading) for at, heading in sides if (at + heading, -heading) not in every}
    walked = set()
    for at, heading in filter(border.__contains__, sides):
        loop = []
        while (at, heading) not in walked:
            walked.add((at, heading))
            at += heading
            # Left first, so that squares which meet only at a corner stay one piece of wood.
            turns = (-heading * _RIGHT, heading, heading * _RIGHT)
            onward = next(turn for turn in turns if (at, turn) in border)
            if onward != heading:
                loop.append(_Corner(at, heading, onward))
            heading = onward
        if loop:
            yield loop


def _curves(loop: list[_Corner], rounding: Rounding) -> Iterator[tuple[complex, complex, complex]]:
    """For each corner, where its curve starts, the point that it bends to, and where it ends."""
    points = [at - _RIGHT * rounding.margin * (arriving + on) for at, arriving, on in loop]

    def reach(index: int, other: int) -> float:
        if loop[index].sticks_out:
            return rounding.outer
        length = abs(points[index] - points[other])
        return min(
            rounding.inner, length - rounding.outer if loop[other].sticks_out else length / 2
        )

    for index, (corner, at) in enumerate(zip(loop, points, strict=True)):
        radius = min(reach(index, index - 1), reach(index, (index + 1) % len(loop)))
        yield at - corner.arriving * radius, at, at + corner.leaving * radius
