"""One way to fit a number of targets under a symmetry and a spacing, found by backtracking.

It settles which counts a profile can have, and the kernels fall back on it where chance finds no
room. It is plain Python so that a refusal does not wait for the compiler.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, product
from operator import or_
from typing import NamedTuple

from kaligen.engine.level import MAX_SIDE
from kaligen.engine.notation import Place
from kaligen.generate.shapes import FLIP_COLUMNS, FLIP_ROWS, TargetShape, flipped, shapes_of

# A set of squares is the bits of an int. Rows lie this many bits apart, so that a target stretched
# by the spacing never spills into the next row.
_STRIDE = 2 * MAX_SIDE
# The most orbits that a search looks at. A limit on time would differ between machines.
_BUDGET = 400_000


@dataclass(frozen=True)
class TargetRoom:
    """The squares that added targets may cover, and what those must keep to."""

    width: int
    height: int
    squares: frozenset[Place]
    flips: tuple[int, ...]
    spacing: int
    sizes: tuple[int, ...]
    free_shapes: bool


class _Orbit(NamedTuple):
    """A target's footprint is itself, stretched right and down by the spacing. Two targets keep
    their spacing exactly when their footprints do not overlap.
    """

    footprint: int  # of all members
    members: int
    shape: TargetShape
    corner: Place


@lru_cache(maxsize=4096)
def find_packing(room: TargetRoom, count: int) -> tuple[TargetShape, ...] | None:
    """One target of each orbit, for `count` targets in all. None if no way was found."""
    if count * room.sizes[0] > len(room.squares):
        return None
    for shapes in _ever_more_shapes(room):
        found = _Search(len(room.flips) + 1).run(_orbits(room, shapes), count)
        if found is not None:
            return tuple(
                frozenset((top + row, left + column) for row, column in shape)
                for _, _, shape, (top, left) in found
            )
    return None


def _ever_more_shapes(room: TargetRoom) -> Iterator[tuple[TargetShape, ...]]:
    """A search among few shapes is much the quickest, and mostly enough."""
    smallest, *larger = room.sizes
    yield shapes_of(smallest, False)
    if room.free_shapes:
        yield shapes_of(smallest, True)
    if larger and room.flips:
        # A larger shape helps only where it can be its own image and a smaller one cannot.
        even = (it for it in shapes_of(larger[0], room.free_shapes) if _is_even(it, room.flips))
        yield (*shapes_of(smallest, room.free_shapes), *even)


def _is_even(shape: TargetShape, flips: Sequence[int]) -> bool:
    return any(flipped(shape, flip, *_extent(shape)) == shape for flip in flips)


def _extent(shape: TargetShape) -> tuple[int, int]:
    bottom, right = map(max, zip(*shape, strict=True))
    return right + 1, bottom + 1


def _bits(places: Iterable[Place]) -> int:
    return sum(1 << row * _STRIDE + column for row, column in places)


def _stretched(bits: int, spacing: int) -> int:
    for _ in range(spacing):
        bits |= bits << 1
        bits |= bits << _STRIDE
    return bits


@lru_cache(maxsize=16)
def _orbits(room: TargetRoom, shapes: tuple[TargetShape, ...]) -> list[_Orbit]:
    """Every orbit that fits, in the reading order of their first squares, and small ones first."""
    barred = ~_bits(room.squares)
    orbits: dict[tuple[int, int], _Orbit] = {}
    for shape in shapes:
        width, height = _extent(shape)
        images = [(flip, _bits(flipped(shape, flip, width, height))) for flip in (0, *room.flips)]
        stretched = [_stretched(bits, room.spacing) for _, bits in images]
        last_row, last_column = room.height - height, room.width - width
        for top, left in product(range(last_row + 1), range(last_column + 1)):
            members = {}
            for (flip, bits), footprint in zip(images, stretched, strict=True):
                row = last_row - top if flip & FLIP_ROWS else top
                shift = row * _STRIDE + (last_column - left if flip & FLIP_COLUMNS else left)
                if bits << shift & barred:
                    break
                members[bits << shift] = footprint << shift
            else:
                # A sum has fewer bits than its parts only where they overlap.
                whole = sum(members.values())
                if whole.bit_count() == sum(map(int.bit_count, members.values())):
                    orbit = _Orbit(whole, len(members), shape, (top, left))
                    orbits.setdefault(orbit[:2], orbit)
    return sorted(orbits.values(), key=lambda it: (it[0] & -it[0], it[0].bit_count()))


class _Search:
    def __init__(self, full_orbit: int) -> None:
        self._full_orbit = full_orbit
        self._work = _BUDGET

    def run(self, orbits: list[_Orbit], count: int) -> list[_Orbit] | None:
        if not count:
            return []
        if not orbits:
            return None
        for orbit, others in self._choices(orbits, count):
            self._work -= len(others) + 1
            if self._work < 0:
                break
            left, taken = count - orbit.members, orbit.footprint
            rest = [it for it in others if not it.footprint & taken and it.members <= left]
            self._work -= 3 * len(rest)
            if (found := self.run(rest, left)) is not None:
                return [orbit, *found]
        return None

    def _choices(self, orbits: list[_Orbit], count: int) -> Iterator[tuple[_Orbit, list[_Orbit]]]:
        """Each orbit that may come next, with those that may follow it."""
        needed = count * min(it.footprint.bit_count() // it.members for it in orbits)
        reach = [*accumulate((it.footprint for it in reversed(orbits)), or_)][::-1]
        if reach[0].bit_count() < needed:
            return
        if count % self._full_orbit:  # then some orbit must lie on an axis or in the centre
            yield from ((it, orbits) for it in orbits if it.members <= 2 - count % 2)
            return
        for index, orbit in enumerate(orbits):
            if reach[index].bit_count() < needed:
                return
            yield orbit, orbits[index + 1 :]
