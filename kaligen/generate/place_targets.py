"""Where targets lie. Kernels."""

from typing import Any, NamedTuple

from kaligen.engine.geometry import nth_drawn
from kaligen.engine.jit.bits import Bits, count, lowest, nothing
from kaligen.engine.jit.compiler import routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.level import MAX_SIDE
from kaligen.engine.setup import SQUARE_CODES, coded_square, square_code
from kaligen.engine.stream import Stream, below, draw, mix, scale
from kaligen.generate.orbits import image_of

_THROWS = 200
_SEARCHES = 200
_STEPS_OF_FIRST_SEARCH = 2000
_SHAKES_PER_TARGET = 100
_DEEPEST = SQUARE_CODES + 1
_TIGHT = -1


class TargetRequest(NamedTuple):
    """The targets that a board needs."""

    width: int
    height: int
    squares: Bits
    target_count: int
    sixes: int  # bit i is set if target i has six squares
    shapes: Any  # of SHAPE_RECORD
    four_square_shapes: int


class _Backtrack(NamedTuple):
    """One square that the search has to cover or leave bare."""

    free: Bits
    placed: int
    spare: int  # squares that may still be left bare
    tried: int
    first_choice: int


@routine
def lay_targets(request: TargetRequest, key: int, targets: Slots[Bits]) -> bool:
    """Fill `targets` with the squares of each. The sizes are kept however tight the board is."""
    if _scatter(request, key, targets):
        return True
    for attempt in range(_SEARCHES):
        stream = mix(mix(key, _TIGHT), attempt)
        if _search(request, stream, attempt, targets):
            _shake(request, mix(stream, _TIGHT), targets)
            return True
    return False


@routine
def _shapes_for(request: TargetRequest, target: int) -> tuple[int, int]:
    return shapes_sized(request, request.sixes >> target & 1)


@routine
def shapes_sized(request: TargetRequest, six: int) -> tuple[int, int]:
    """The first shape of six squares or of four, and how many there are."""
    if six:
        return request.four_square_shapes, len(request.shapes) - request.four_square_shapes
    return 0, request.four_square_shapes


@routine
def fitted(shape: Any, first: Bits, free: Bits) -> Bits:
    """The shape's squares if it starts on `first` and lies wholly on free ones. Else none."""
    code = square_code(first)
    row, column = code // MAX_SIDE, code % MAX_SIDE
    squares = nothing(free)
    if shape.left <= column < MAX_SIDE - shape.right and row + shape.down < MAX_SIDE:
        for index in range(len(shape.offsets)):
            squares |= coded_square(free, code + shape.offsets[index])
    return nothing(free) if squares & ~free else squares


@routine
def _throw(request: TargetRequest, target: int, among: Bits, free: Bits, key: int) -> Bits:
    """A random shape at a random place, if it fits there."""
    _, high, low = draw(key)
    first_shape, choices = _shapes_for(request, target)
    return fitted(request.shapes[first_shape + scale(low, choices)], nth_drawn(among, high), free)


@routine
def _scatter(request: TargetRequest, key: int, targets: Slots[Bits]) -> bool:
    """Place one after the other, so that asking for one more leaves the rest where they were."""
    free = request.squares
    for target in range(request.target_count):
        for throw in range(_THROWS):
            targets[target] = _throw(
                request, target, request.squares, free, mix(mix(key, target), throw)
            )
            if targets[target]:
                break
        if not targets[target]:
            return False
        free ^= targets[target]
    return True


@routine
def _search(request: TargetRequest, stream: Stream, attempt: int, targets: Slots[Bits]) -> bool:
    """Backtrack over the first free square: the next target starts there, or it stays bare.

    Later attempts search for longer, and are slower to leave a square bare.
    """
    spare = count(request.squares)
    for target in range(request.target_count):
        spare -= 4 + 2 * (request.sixes >> target & 1)
    start = _Backtrack(request.squares, 0, spare, 0, 0)
    path = on_stack(start, _DEEPEST)
    path[0] = start
    depth = 0
    for _ in range(_STEPS_OF_FIRST_SEARCH * (1 + attempt)):
        free, placed, spare, tried, first_choice = path[depth]
        first_shape, bare = _shapes_for(request, placed)
        if tried > bare:
            depth -= 1
            if depth < 0:
                break
            continue
        if tried == 0:
            stream, high, low = draw(stream)
            bare_first = scale(high, spare + request.target_count - placed) < spare >> attempt % 8
            first_choice = bare if bare_first else scale(low, bare)
        path[depth] = _Backtrack(free, placed, spare, tried + 1, first_choice)
        if tried == (0 if first_choice == bare else bare):
            covered, spare = lowest(free), spare - 1
        else:
            shape = request.shapes[first_shape + (first_choice + tried) % bare]
            covered = targets[placed] = fitted(shape, lowest(free), free)
            placed += 1
        if covered and spare >= 0:
            if placed == request.target_count:
                return True
            depth += 1
            path[depth] = _Backtrack(free ^ covered, placed, spare, 0, 0)
    return False


@routine
def _shake(request: TargetRequest, stream: Stream, targets: Slots[Bits]) -> None:
    """The search favours the top left, so mirror at random and then move each target about."""
    stream, mirror = below(stream, 4)
    free = request.squares
    for target in range(request.target_count):
        targets[target] = image_of(targets[target], mirror, request.width, request.height)
        free ^= targets[target]
    for shake in range(_SHAKES_PER_TARGET * request.target_count):
        target = shake % request.target_count
        room = free | targets[target]
        moved = _throw(request, target, room, room, mix(stream, shake))
        if moved:
            targets[target] = moved
            free = room ^ moved
