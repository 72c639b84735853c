"""Where targets lie under a layout, a symmetry or a spacing. Kernels.

Targets are placed an orbit at a time. An orbit is held as its *leader*, any one of its targets.
A *short* orbit has fewer targets than the others, because it lies on an axis or in the centre.
"""

from typing import Any, NamedTuple

from kaligen.engine.geometry import nth_drawn, touching
from kaligen.engine.jit.bits import Bits, count, nothing
from kaligen.engine.jit.compiler import routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS
from kaligen.engine.setup import square_at, square_code
from kaligen.engine.stream import below, draw, mix, scale
from kaligen.generate.orbits import Mirrors, image_of, orbit_of
from kaligen.generate.place_targets import TargetRequest, fitted, shapes_sized
from kaligen.generate.shapes import FLIP_COLUMNS, FLIP_ROWS, HALF_TURN

_SCATTERS = 16
_SCATTERS_AT_OWN_SIZE = 12
_THROWS = 120
_SHAKES_PER_ORBIT = 100
_TIGHT = -1


class OrbitRequest(NamedTuple):
    targets: TargetRequest  # those to add, and the squares that they may cover
    mirrors: Mirrors
    spacing: int
    either_size: bool


@routine
def lay_orbits(
    request: OrbitRequest, key: int, packing: Any, targets: Slots[Bits], start: int
) -> None:
    """Fill `targets` from `start` on, at random places.

    If that finds no room, it starts from `packing`: a grid of numbered leaders known to fit.
    """
    leaders = on_stack(request.targets.squares, MAX_TARGETS)
    orbits, scatter = -1, 0
    while orbits < 0 and scatter < _SCATTERS:
        orbits = _scatter(request, mix(key, scatter), scatter >= _SCATTERS_AT_OWN_SIZE, leaders)
        scatter += 1
    mirrors = request.mirrors
    if orbits < 0:
        orbits = _unpack(mirrors, packing, leaders)
        _shake(request, mix(key, _TIGHT), leaders, orbits)
    for orbit in range(orbits):
        covered = nothing(leaders[orbit])
        for flip in range(HALF_TURN + 1):
            image = image_of(leaders[orbit], flip, mirrors.width, mirrors.height)
            if (mirrors.flips | 1) >> flip & 1 and not image & covered:
                targets[start] = image
                covered |= image
                start += 1


@routine
def _widened(squares: Bits, spacing: int) -> Bits:
    for _ in range(spacing):
        squares = touching(squares)
    return squares


@routine
def _full_orbit(mirrors: Mirrors) -> int:
    """How many targets an orbit has, unless it lies on an axis or in the centre."""
    size = 1
    for flip in range(1, HALF_TURN + 1):
        size += mirrors.flips >> flip & 1
    return size


@routine
def _members(request: OrbitRequest, leader: Bits, free: Bits) -> int:
    """How many targets a leader's orbit has, or 0 if they crowd each other or leave `free`."""
    if not leader:
        return 0
    mirrors, near, orbit = request.mirrors, _widened(leader, request.spacing), leader
    for flip in range(1, HALF_TURN + 1):
        if mirrors.flips >> flip & 1:
            image = image_of(leader, flip, mirrors.width, mirrors.height)
            if bool(image & ~free) or (bool(image & near) and bool(image ^ leader)):
                return 0
            orbit |= image
    return count(orbit) // count(leader)


@routine
def _throw(request: OrbitRequest, six: int, centred: bool, free: Bits, key: int) -> Bits:
    """A random shape at a random place, if it fits there.

    A target that is its own image is too rare to wait for, so `centred` aims at an axis.
    """
    stream, high, low = draw(key)
    first_shape, choices = shapes_sized(request.targets, six)
    shape = request.targets.shapes[first_shape + scale(low, choices)]
    row, column = divmod(square_code(nth_drawn(request.targets.squares, high)), MAX_SIDE)
    if centred:
        mirrors, flip = request.mirrors, 0
        while not mirrors.flips >> flip & 1:
            stream, flip = below(stream, HALF_TURN + 1)
        if flip & FLIP_ROWS:
            row = max(0, (mirrors.height - 1 - shape.down) // 2)
        if flip & FLIP_COLUMNS:
            column = max(0, (mirrors.width - 1 + shape.left - shape.right) // 2)
    return fitted(shape, square_at(free, row, column), free)


@routine
def _scatter(request: OrbitRequest, key: int, any_size: bool, leaders: Slots[Bits]) -> int:
    """Place orbits at random, short ones first. Gives their number, or -1 if one found no room."""
    free, full = request.targets.squares, _full_orbit(request.mirrors)
    orbits = placed = 0
    while placed < request.targets.target_count:
        missing = request.targets.target_count - placed
        short = missing % full > 0
        most = 2 - missing % 2 if short else missing
        # Often only one size can be its own image, so a short orbit may always change its size.
        sizes = 2 if request.either_size and (short or any_size) else 1
        members = 0
        for throw in range(sizes * _THROWS):
            six = (request.targets.sixes >> placed & 1) ^ (throw // _THROWS)
            leaders[orbits] = _throw(request, six, short, free, mix(mix(key, orbits), throw))
            members = _members(request, leaders[orbits], free)
            if 0 < members <= most:
                break
        if not 0 < members <= most:
            return -1
        free &= ~_widened(orbit_of(request.mirrors, leaders[orbits]), request.spacing)
        placed += members
        orbits += 1
    return orbits


@routine
def _unpack(mirrors: Mirrors, packing: Any, leaders: Slots[Bits]) -> int:
    orbits = 0
    for row in range(mirrors.height):
        for column in range(mirrors.width):
            number = packing[row, column]
            while orbits < number:
                leaders[orbits] = nothing(leaders[0])
                orbits += 1
            if number:
                leaders[number - 1] |= square_at(leaders[0], row, column)
    return orbits


@routine
def _shake(request: OrbitRequest, key: int, leaders: Slots[Bits], orbits: int) -> None:
    """Move each orbit about, and give it the size that was drawn for it where that fits."""
    mirrors, covered = request.mirrors, nothing(leaders[0])
    for orbit in range(orbits):
        covered |= orbit_of(mirrors, leaders[orbit])
    for shake in range(_SHAKES_PER_ORBIT * orbits):
        orbit = shake % orbits
        own = orbit_of(mirrors, leaders[orbit])
        members = count(own) // count(leaders[orbit])
        free = request.targets.squares & ~_widened(covered ^ own, request.spacing)
        # Every other round keeps the present size, or an orbit that cannot grow would never move.
        six = (
            request.targets.sixes >> orbit & 1
            if shake // orbits % 2
            else count(leaders[orbit]) // 6
        )
        moved = _throw(request, six, members < _full_orbit(mirrors), free, mix(key, shake))
        if _members(request, moved, free) == members:
            leaders[orbit] = moved
            covered = (covered ^ own) | orbit_of(mirrors, moved)
