"""Where knots and pieces start. Kernels; the engine's rules say what is allowed."""

from typing import Any, NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, nth_drawn
from kaligen.engine.jit.bits import Bits, count, in_layers, kinds_in, lowest, nothing
from kaligen.engine.jit.compiler import routine
from kaligen.engine.level import KINDS
from kaligen.engine.setup import square_code
from kaligen.engine.state import ANY_KIND, Board, LevelSetup
from kaligen.engine.stream import Stream, below, draw, mix, scale
from kaligen.generate.blueprint import SHARE_UNIT

KIND_COUNT = len(KINDS)

_DEALS = 4
_EMBELLISHMENTS = -1
_REPAIRS_PER_SQUARE = 300
_STIRS_PER_SQUARE = 20
_ONE_SETBACK_IN = 200


class Stock(NamedTuple):
    """The knots and pieces that a board needs, with those that are already on it."""

    knots: int
    plain_share: int
    knot_room: Bits
    pieces: int  # embellishments included
    embellishments: int
    kinds: int  # the set of kinds in play
    weights: Any
    spacers: Bits  # every window holds one of these squares
    pinned: Bits  # squares that stay as they are


@routine
def fill(
    setup: LevelSetup, bare: Board, stock: Stock, knot_key: int, piece_key: int
) -> tuple[Board, bool]:
    """A board with all of the stock on it, and whether that board is a sound start."""
    knots = stock.knots - count(bare.knots)
    room = count(rules.empty(setup, bare) & ~stock.pinned) - knots
    if knots > count(stock.knot_room) or stock.pieces - count(bare.pieces) > room:
        return bare, False
    if _faults(setup, bare)[1]:
        return bare, False
    knotted = _add_knots(setup, bare, stock, knot_key)
    for deal in range(_DEALS):
        key = mix(piece_key, deal)
        board = _add_embellishments(setup, knotted, stock, mix(key, _EMBELLISHMENTS))
        if _embellishments(board) < stock.embellishments or _faults(setup, board)[1]:
            continue
        board = _add_pieces(setup, board, stock, key)
        if count(board.pieces) == stock.pieces and rules.movable(setup, board):
            return board, True
    board = _crammed(setup, bare, stock, knot_key)
    return _settled(setup, board, stock, mix(piece_key, _DEALS))


@routine
def with_knots(board: Board, squares: Bits, stock: Stock, key: int) -> Board:
    """The board with a knot of a random kind on each of these squares."""
    while squares:
        board = _with_knot(board, lowest(squares), stock, mix(key, square_code(squares)))
        squares ^= lowest(squares)
    return board


@routine
def _embellishments(board: Board) -> int:
    return count(rules.embellishments(board.fits, board.pieces))


@routine
def any_kind(kinds: int, half: int) -> int:
    """One of a set of kinds, each as likely as the others."""
    size = 0
    for kind in range(KIND_COUNT):
        size += kinds >> kind & 1
    for _ in range(scale(half, size)):
        kinds &= kinds - 1
    return kinds & -kinds


@routine
def _weighted_kind(stock: Stock, kinds: int, half: int) -> int:
    total = 0
    for kind in range(KIND_COUNT):
        total += stock.weights[kind] * (kinds >> kind & 1)
    mark, kind = scale(half, total), -1
    while mark >= 0:
        kind += 1
        mark -= stock.weights[kind] * (kinds >> kind & 1)
    return 1 << kind


@routine
def _faults(setup: LevelSetup, board: Board) -> tuple[Bits, int]:
    """The squares that are complete or locked, and how many windows and pieces that is."""
    clearing, locked = rules.complete(setup, board), rules.locked(setup, board)
    return clearing.squares | locked, clearing.windows + count(locked)


@routine
def _with_knot(board: Board, square: Bits, stock: Stock, key: int) -> Board:
    _, high, low = draw(key)
    plain = scale(high, SHARE_UNIT) < stock.plain_share
    kinds = ANY_KIND if plain else any_kind(stock.kinds, low)
    fits = board.fits | in_layers(square, kinds)
    return Board(fits, board.pieces, board.knots | square, board.wanted)


# The next three functions draw squares from the whole board and skip those that are taken. Drawing
# from the free squares would move everything else whenever a profile asks for one more knot.


@routine
def _add_knots(setup: LevelSetup, board: Board, stock: Stock, stream: Stream) -> Board:
    while count(board.knots) < stock.knots:
        stream, high, low = draw(stream)
        square = nth_drawn(setup.squares, high)
        if square & stock.knot_room & ~board.knots:
            board = _with_knot(board, square, stock, low)
    return board


@routine
def _add_embellishments(setup: LevelSetup, board: Board, stock: Stock, stream: Stream) -> Board:
    untried = rules.empty(setup, board) & ~stock.pinned
    while bool(untried) and _embellishments(board) < stock.embellishments:
        stream, high, _ = draw(stream)
        square = nth_drawn(setup.squares, high)
        if square & untried:
            untried ^= square
            trial = rules.put(board, square, ANY_KIND)
            if not _faults(setup, trial)[1]:
                board = trial
    return board


@routine
def _add_pieces(setup: LevelSetup, board: Board, stock: Stock, stream: Stream) -> Board:
    """A piece that would lock or complete something gets another kind, not another square.

    Moving it instead would leave the targets emptier than the rest of the board.
    """
    untried = rules.empty(setup, board) & ~stock.pinned
    while bool(untried) and count(board.pieces) < stock.pieces:
        stream, high, low = draw(stream)
        square = nth_drawn(setup.squares, high)
        kinds = stock.kinds if square & untried else 0
        untried &= ~square
        while kinds:
            kind = _weighted_kind(stock, kinds, low)
            trial = rules.put(board, square, kind)
            if not _faults(setup, trial)[1]:
                board = trial
                break
            kinds ^= kind
            low = draw(low)[1]
    return board


@routine
def _crammed(setup: LevelSetup, board: Board, stock: Stock, stream: Stream) -> Board:
    """All of the stock, sound or not, kept off the targets and spacers where it can be."""
    knots = stock.knots - count(board.knots)
    for item in range(knots + stock.pieces - count(board.pieces)):
        room = rules.empty(setup, board) & ~stock.pinned
        if item < knots:
            room &= stock.knot_room
        if room & ~board.wanted:
            room &= ~board.wanted
        if room & ~stock.spacers:
            room &= ~stock.spacers
        stream, high, low = draw(stream)
        square = nth_drawn(room, high)
        if item < knots:
            board = _with_knot(board, square, stock, low)
        elif _embellishments(board) < stock.embellishments:
            board = rules.put(board, square, ANY_KIND)
        else:
            board = rules.put(board, square, _weighted_kind(stock, stock.kinds, low))
    return board


@routine
def _settled(setup: LevelSetup, board: Board, stock: Stock, stream: Stream) -> tuple[Board, bool]:
    """Remove the faults by small random changes, then shuffle with changes that add no fault."""
    area = count(setup.squares)
    repairs, stirs = _REPAIRS_PER_SQUARE * area, _STIRS_PER_SQUARE * area
    faulty, cost = _faults(setup, board)
    cost += not rules.movable(setup, board)
    while (repairs if cost else stirs) > 0:
        repairs -= cost > 0
        stirs -= cost == 0
        stream, roll = below(stream, _ONE_SETBACK_IN)
        trial = _changed(setup, board, stock, faulty, mix(stream, 0))
        trial_faulty, trial_cost = _faults(setup, trial)
        trial_cost += not rules.movable(setup, trial)
        if trial_cost <= cost + (cost > 0 and roll == 0):
            board, faulty, cost = trial, trial_faulty, trial_cost
    return board, cost == 0


@routine
def _changed(setup: LevelSetup, board: Board, stock: Stock, faulty: Bits, stream: Stream) -> Board:
    """The board with a piece of another kind, or with two squares' contents swapped."""
    stream, high, low = draw(stream)
    stream, way = below(stream, 4)
    square = nth_drawn(faulty if bool(faulty) and way != 3 else setup.squares, high)
    kept = stock.pinned | rules.embellishments(board.fits, board.pieces)
    if way == 0 and bool(square & board.pieces & ~kept):
        # A rare kind may be the only one that removes a fault.
        kind = any_kind(stock.kinds, low) if faulty else _weighted_kind(stock, stock.kinds, low)
        return rules.put(rules.take(board, square), square, kind)
    other = nth_drawn(around(square) & setup.squares if way & 1 else setup.squares, low)
    both = square | other
    fits = (
        (board.fits & ~both)
        | in_layers(square, kinds_in(board.fits & other))
        | in_layers(other, kinds_in(board.fits & square))
    )
    knots = _swapped(board.knots, square, other)
    if (both & stock.pinned) | (knots & ~stock.knot_room & ~stock.pinned):
        return board
    return Board(fits, _swapped(board.pieces, square, other), knots, board.wanted)


@routine
def _swapped(squares: Bits, one: Bits, other: Bits) -> Bits:
    differ = bool(squares & one) != bool(squares & other)
    return squares ^ (one | other if differ else nothing(squares))
