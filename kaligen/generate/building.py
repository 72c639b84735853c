"""From a blueprint and a key to level records. Kernels, in whole numbers only."""

from typing import Any, NamedTuple

from kaligen.engine import rules
from kaligen.engine.jit.bits import WIDE, Bits, Layers, count, in_layers, lowest, nothing
from kaligen.engine.jit.compiler import entry, routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.level import GAP, MAX_TARGETS
from kaligen.engine.records import Record
from kaligen.engine.setup import set_up, square_at, write_letters, write_value
from kaligen.engine.state import Board, LevelSetup
from kaligen.engine.stream import Stream, as_seed, below, draw, mix
from kaligen.generate.blueprint import SHARE_UNIT
from kaligen.generate.orbits import Mirrors, squares_marked, symmetric_squares
from kaligen.generate.place_orbits import OrbitRequest, lay_orbits
from kaligen.generate.place_pieces import KIND_COUNT, Stock, any_kind, fill, with_knots
from kaligen.generate.place_targets import TargetRequest, lay_targets
from kaligen.generate.template import FOR_A_KNOT, FOR_TARGETS, PINNED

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
    _TARGET_PLACES,
    _PATTERNS,
    _KNOTS,
    _PIECES,
    _LAYOUT,
    _EMBELLISHMENTS,
) = range(17)

_GAP_LETTER = ord(GAP)


class _Outline(NamedTuple):
    """What every attempt at one level starts from."""

    mirrors: Mirrors
    squares: Bits
    drawn: Board
    drawn_targets: int
    any_knots: Bits  # squares drawn as a knot of any kind
    pinned: Bits


@entry
def build_levels(
    blueprints: Any,
    templates: Any,
    shapes: Any,
    key: int,
    start: int,
    attempts: int,
    levels: Any,
    chosen: Any,
) -> int:
    """Fill zeroed `levels`, from number `start` on. Gives how many were built before one failed.

    `chosen` receives the index of each level's template.
    """
    for index in range(len(levels)):
        own = mix(key, start + index)
        chosen[index] = _template_index(blueprints[0], len(templates), own)
        if not _build(
            blueprints[0], templates[chosen[index]], shapes, own, attempts, levels[index]
        ):
            return index
    return len(levels)


@routine
def _drawn(span: Any, key: int) -> int:
    """A random value from a range. One key gives the same fraction of any range."""
    low: int = span[0]
    return low + below(key, span[1] - low + 1)[1]


@routine
def _template_index(blueprint: Record, templates: int, key: int) -> int:
    """There is a template for each layout, or else for each size, by width and then by height."""
    if blueprint.has_layouts or templates == 1:
        return below(mix(key, _LAYOUT), templates)[1]
    heights: int = blueprint.height[1] - blueprint.height[0] + 1
    across = below(mix(key, _WIDTH), templates // heights)[1]
    return across * heights + below(mix(key, _HEIGHT), heights)[1]


@routine
def _build(
    blueprint: Record, template: Record, shapes: Any, key: int, attempts: int, level: Record
) -> bool:
    """Each attempt places the targets anew, but keeps the board and the numbers of everything."""
    none = nothing(WIDE)
    targets = on_stack(none, MAX_TARGETS)
    outline = _outline(blueprint, template, key, targets)
    width, height = outline.mirrors.width, outline.mirrors.height
    asked = target_count = _drawn(blueprint.target_count, mix(key, _TARGET_COUNT))
    room = outline.squares
    if blueprint.has_templates:
        target_count = template.target_counts[asked]
        room = squares_marked(template.marks, FOR_TARGETS, width, height)
    request = _target_request(blueprint, outline, room, target_count, shapes, key)
    orbits = OrbitRequest(request, outline.mirrors, blueprint.spacing, blueprint.either_size)
    most_kinds = _drawn(blueprint.most_kinds, mix(key, _MOST_KINDS))
    for attempt in range(attempts):
        places = mix(mix(key, _TARGET_PLACES), attempt)
        if blueprint.has_templates:
            lay_orbits(orbits, places, template.packings[asked], targets, outline.drawn_targets)
        elif not lay_targets(request, places, targets):
            continue
        wanted, asks = none, in_layers(none, 0)
        patterns = mix(mix(key, _PATTERNS), attempt)
        for target in range(target_count):
            wanted |= targets[target]
            asks |= _pattern(targets[target], blueprint.kinds, most_kinds, mix(patterns, target))
        knot_key = mix(mix(key, _KNOTS), attempt)
        stock, knotted = _stock(blueprint, outline, wanted, key, knot_key)
        bare = Board(outline.drawn.fits, outline.drawn.pieces, outline.drawn.knots, wanted)
        board, sound = fill(
            LevelSetup(outline.squares, asks, targets, target_count, level.rules),
            with_knots(bare, knotted, stock, knot_key),
            stock,
            knot_key,
            mix(mix(key, _PIECES), attempt),
        )
        if sound:
            level.seed = as_seed(mix(key, _SEED))
            level.rules.spawn_rate = _drawn(blueprint.spawn_rate, mix(key, _SPAWN_RATE))
            level.width, level.height = width, height
            level.target_count = target_count
            write_letters(level.letters, outline.squares, board.fits, board.knots)
            write_value(level.letters, _every(1, width, height) ^ outline.squares, _GAP_LETTER)
            write_letters(level.asks, wanted, asks, none)
            for target in range(target_count):
                write_value(level.target, targets[target], target + 1)
            return True
    return False


@routine
def _outline(blueprint: Record, template: Record, key: int, targets: Slots[Bits]) -> _Outline:
    """The board's size and what its layout draws. The drawn targets are put first in `targets`."""
    setup, position = set_up(template.level, targets)
    if not blueprint.has_templates:
        width = _drawn(blueprint.width, mix(key, _WIDTH))
        height = _drawn(blueprint.height, mix(key, _HEIGHT))
        none, squares = nothing(WIDE), _every(1, width, height)
        return _Outline(
            Mirrors(width, height, blueprint.flips), squares, position.board, 0, none, none
        )
    width, height = template.width, template.height
    return _Outline(
        Mirrors(width, height, blueprint.flips),
        setup.squares,
        position.board,
        setup.target_count,
        squares_marked(template.marks, FOR_A_KNOT, width, height),
        squares_marked(template.marks, PINNED, width, height),
    )


@routine
def _target_request(
    blueprint: Record, outline: _Outline, room: Bits, target_count: int, shapes: Any, key: int
) -> TargetRequest:
    """The number and sizes of the targets to add to those that the layout draws."""
    share = _drawn(blueprint.six_square_share, mix(key, _SIX_SQUARE_SHARE))
    added, sixes = target_count - outline.drawn_targets, 0
    for target in range(added):
        sixes |= (below(mix(mix(key, _SIZES), target), SHARE_UNIT)[1] < share) << target
    width, height = outline.mirrors.width, outline.mirrors.height
    return TargetRequest(width, height, room, added, sixes, shapes, blueprint.four_square_shapes)


@routine
def _stock(
    blueprint: Record, outline: _Outline, wanted: Bits, key: int, knot_key: int
) -> tuple[Stock, Bits]:
    """The knots and pieces to place, and the knots' squares that a layout or symmetry fixes."""
    drawn, knotted = outline.drawn, outline.any_knots
    density = _drawn(blueprint.knot_density, mix(key, _KNOT_DENSITY))
    drawn_knots = count(drawn.knots | knotted)
    knots = max(drawn_knots, (density * count(outline.squares) + SHARE_UNIT // 2) // SHARE_UNIT)
    room = outline.squares & ~outline.pinned
    if not blueprint.knots_on_targets:
        room &= ~wanted
    if outline.mirrors.flips:
        added, fits = symmetric_squares(outline.mirrors, room, knots, drawn_knots, knot_key)
        knotted |= added
        knots = drawn_knots + count(added) if fits else knots
        room = nothing(room)  # so `fill` moves no knot, and fails if some are missing
    drawn_embellishments = count(rules.embellishments(drawn.fits, drawn.pieces))
    asked = _drawn(blueprint.embellishments, mix(key, _EMBELLISHMENTS))
    embellishments = max(asked, drawn_embellishments)
    fewest_pieces = count(drawn.pieces) - drawn_embellishments + embellishments
    stock = Stock(
        knots,
        _drawn(blueprint.plain_share, mix(key, _PLAIN_SHARE)),
        room,
        max(_drawn(blueprint.pieces, mix(key, _PIECE_COUNT)), fewest_pieces),
        embellishments,
        blueprint.kinds,
        blueprint.weights,
        _every(2, outline.mirrors.width, outline.mirrors.height),
        outline.pinned | knotted,
    )
    return stock, knotted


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
