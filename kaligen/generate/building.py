"""From a blueprint and a key to level records. Kernels, in whole numbers only."""

from typing import Any

from kaligen.engine.bits import WIDE, Bits, Layers, in_layers, lowest, nothing
from kaligen.engine.compiler import entry, routine
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.records import Record
from kaligen.engine.setup import square_at, write_letters, write_value
from kaligen.engine.slots import on_stack
from kaligen.engine.state import Board, LevelSetup
from kaligen.engine.stream import Stream, as_seed, below, draw, mix
from kaligen.generate.blueprint import SHARE_UNIT
from kaligen.generate.place_pieces import KIND_COUNT, Stock, any_kind, fill
from kaligen.generate.place_targets import TargetRequest, lay_targets

# Each part of a level has a stream of its own. New parts go at the end.
(
    _SEED,
    _SPAWN_RATE,
    _WIDTH,
    _HEIGHT,
    _PIECE_COUNT,
    _TARGET_COUNT,
    _SIX_SQUARE_SHARE,
    _MOST_KINDS,
    _KNOT_DENSITY,
    _PLAIN_SHARE,
    _SIZES,
    _LAYOUT,
    _PATTERNS,
    _KNOTS,
    _PIECES,
) = range(15)


@entry
def build_levels(
    blueprints: Any, shapes: Any, key: int, start: int, attempts: int, levels: Any
) -> int:
    """Fill zeroed `levels`, from number `start` on. Gives how many were built before one failed."""
    for index in range(len(levels)):
        if not _build(blueprints[0], shapes, mix(key, start + index), attempts, levels[index]):
            return index
    return len(levels)


@routine
def _drawn(span: Any, key: int) -> int:
    """A value from a range. The same key lands at the same fraction of any range."""
    low: int = span[0]
    return low + below(key, span[1] - low + 1)[1]


@routine
def _build(blueprint: Record, shapes: Any, key: int, attempts: int, level: Record) -> bool:
    """Each attempt draws a new layout, but keeps the board size and the numbers of everything."""
    request = _target_request(blueprint, shapes, key)
    most_kinds = _drawn(blueprint.most_kinds, mix(key, _MOST_KINDS))
    targets = on_stack(request.squares, MAX_TARGETS)
    none = nothing(request.squares)
    for attempt in range(attempts):
        if not lay_targets(request, mix(mix(key, _LAYOUT), attempt), targets):
            continue
        wanted, asks = none, in_layers(none, 0)
        patterns = mix(mix(key, _PATTERNS), attempt)
        for target in range(request.target_count):
            wanted |= targets[target]
            asks |= _pattern(targets[target], blueprint.kinds, most_kinds, mix(patterns, target))
        board, sound = fill(
            LevelSetup(request.squares, asks, targets, request.target_count, level.rules),
            Board(in_layers(none, 0), none, none, wanted),
            _stock(blueprint, request, wanted, key),
            mix(mix(key, _KNOTS), attempt),
            mix(mix(key, _PIECES), attempt),
        )
        if sound:
            level.seed = as_seed(mix(key, _SEED))
            level.rules.spawn_rate = _drawn(blueprint.spawn_rate, mix(key, _SPAWN_RATE))
            level.width, level.height = request.width, request.height
            level.target_count = request.target_count
            write_letters(level.letters, request.squares, board.fits, board.knots)
            write_letters(level.asks, wanted, asks, none)
            for target in range(request.target_count):
                write_value(level.target, targets[target], target + 1)
            return True
    return False


@routine
def _target_request(blueprint: Record, shapes: Any, key: int) -> TargetRequest:
    width = _drawn(blueprint.width, mix(key, _WIDTH))
    height = _drawn(blueprint.height, mix(key, _HEIGHT))
    target_count = _drawn(blueprint.target_count, mix(key, _TARGET_COUNT))
    share = _drawn(blueprint.six_square_share, mix(key, _SIX_SQUARE_SHARE))
    sixes = 0
    for target in range(target_count):
        sixes |= (below(mix(mix(key, _SIZES), target), SHARE_UNIT)[1] < share) << target
    squares = _every(1, width, height)
    return TargetRequest(
        width, height, squares, target_count, sixes, shapes, blueprint.four_square_shapes
    )


@routine
def _stock(blueprint: Record, request: TargetRequest, wanted: Bits, key: int) -> Stock:
    density = _drawn(blueprint.knot_density, mix(key, _KNOT_DENSITY))
    return Stock(
        (density * request.width * request.height + SHARE_UNIT // 2) // SHARE_UNIT,
        _drawn(blueprint.plain_share, mix(key, _PLAIN_SHARE)),
        request.squares if blueprint.knots_on_targets else request.squares & ~wanted,
        _drawn(blueprint.pieces, mix(key, _PIECE_COUNT)),
        blueprint.kinds,
        blueprint.weights,
        _every(2, request.width, request.height),
    )


@routine
def _every(step: int, width: int, height: int) -> Bits:
    """The squares in every `step`th row and column."""
    squares = nothing(WIDE)
    for row in range(step - 1, height, step):
        for column in range(step - 1, width, step):
            squares |= square_at(squares, row, column)
    return squares


@routine
def _pattern(squares: Bits, in_play: int, most_kinds: int, stream: Stream) -> Layers:
    """Choose up to `most_kinds` of the kinds in play, and give each square one of those."""
    palette = 0
    for chosen in range(KIND_COUNT):
        stream, high, _ = draw(stream)
        if chosen < most_kinds:
            palette |= any_kind(in_play & ~palette, high)
    asks = in_layers(squares, 0)
    while squares:
        stream, high, _ = draw(stream)
        asks |= in_layers(lowest(squares), any_kind(palette, high))
        squares ^= lowest(squares)
    return asks
