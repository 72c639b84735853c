"""What a position and a move are worth to a player."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.bits import (
    LAYERS,
    Bits,
    Layers,
    any_layer,
    count,
    layer,
    left,
    lowest,
    nothing,
    stride,
    up,
)
from kaligen.engine.compiler import kernel, routine
from kaligen.engine.geometry import around, flood, full_windows, window_squares
from kaligen.engine.records import RATE_UNIT
from kaligen.engine.state import Action, Board, Position, Table
from kaligen.players.styles import Weights

# Fewer empty squares than this count as crowding.
_ROOMY = 24
_BRISK_RATE = 2 * RATE_UNIT
# Above this rate a target in hand is worth no more, or it would never be completed.
_FLOOD_RATE = 5 * RATE_UNIT
# A lingering player finishes when the move limit is this near.
_LAST_CALL = 12
# Clearing a knot that is in the way is worth this many steps of the work that leads to it.
_KNOT_STEPS = 8
# Keeps weights times points, summed over samples, within 64 bits.
_MOST_POINTS = 10_000_000


class Windows(NamedTuple):
    """Top left corners, by kind, of windows that hold at least so many of that kind."""

    ones: Layers  # these three have room for the rest
    pairs: Layers
    triples: Layers
    blocked_triples: Layers  # a loose piece is in the way


class Frame(NamedTuple):
    """All that depends only on the locked pieces, knots and targets. Most moves leave it alone."""

    gold: Bits
    knots: Bits
    wanted: Bits
    last_squares: Bits  # of the targets that lack just one
    walled_in: Bits
    in_the_way: Bits  # knots on target squares, or fencing them off
    worth: int


@kernel
def find_windows(table: Table, board: Board, vacant: Bits, gold: Bits) -> Windows:
    a = board.fits & ~gold
    b, c = left(a), up(a)
    d = left(c)
    # A piece would lock on a square that asks for it, and so could not join a group there.
    stays_loose = ~(table.asks & board.wanted)
    room = full_windows(a | (vacant & stays_loose))
    three = (a & b & (c | d)) | (c & d & (a | b))
    two = ((a | b) & (c | d)) | (a & b) | (c & d)
    blocked = full_windows(a | (board.pieces & ~gold & stays_loose))
    return Windows(room & (a | b | c | d), room & two, room & three, blocked & three)


@kernel
def _cut_off_ground(table: Table, board: Board, gold: Bits) -> Bits:
    """The squares that locked pieces and knots fence off from the body of the board."""
    ground = table.squares & ~(gold | board.knots)
    body = window_squares(full_windows(ground & ~board.wanted))
    if body:
        return ground & ~flood(body, ground)
    unseen = ground
    while count(unseen) > count(body):
        region = flood(lowest(unseen), ground)
        unseen ^= region
        if count(region) > count(body):
            body = region
    return ground & ~body


@kernel
def find_frame(table: Table, board: Board, gold: Bits, w: Weights) -> Frame:
    cut_off_ground = _cut_off_ground(table, board, gold)
    unfilled = board.wanted & ~gold
    walled_in = cut_off_ground & unfilled
    in_the_way = board.knots & unfilled
    if walled_in:
        in_the_way |= board.knots & around(flood(walled_in, cut_off_ground))
    last_squares = nothing(gold)
    worth = 0
    for index in range(table.target_count):
        # The squares of a completed target go on counting as locked.
        missing = table.targets[index] & unfilled
        done = count(table.targets[index] & ~unfilled)
        worth += (w.locked + w.focus * done) * done + w.target * (not missing)
        last_squares |= missing if count(missing) == 1 else nothing(gold)
    worth += w.walled_in * count(walled_in) - _KNOT_STEPS * w.knot_work * count(in_the_way)
    return Frame(gold, board.knots, board.wanted, last_squares, walled_in, in_the_way, worth)


@kernel
def _pressure(table: Table) -> int:
    """From 0 to _BRISK_RATE. With few spawns a group is less needed, and costs more."""
    return min(table.rules.spawn_rate, _BRISK_RATE)


@kernel
def _shortage(table: Table, board: Board) -> int:
    """How many more pieces the targets need than the board has."""
    wild = rules.embellishments(board.fits, board.pieces)
    asked, supply = table.asks & board.wanted, board.fits & (board.pieces & ~wild)
    short = 0
    for kind in range(LAYERS):
        short += max(count(layer(asked, kind)) - count(layer(supply, kind)), 0)
    return max(short - count(wild), 0)


@kernel
def board_worth(table: Table, board: Board, frame: Frame, w: Weights) -> int:
    """`frame` is that of a like board, and is worked out anew only if it does not fit."""
    vacant, gold = rules.empty(table, board), rules.locked(table, board)
    if (gold ^ frame.gold) | (board.knots ^ frame.knots) | (board.wanted ^ frame.wanted):
        frame = find_frame(table, board, gold, w)
    unfilled = board.wanted & ~gold
    supply = board.fits & (board.pieces & ~gold)
    windows = find_windows(table, board, vacant, gold)
    in_triples = window_squares(windows.triples)
    # A piece cannot complete a group that it is already part of.
    reach = _within_sight(around(supply & ~in_triples) & vacant, vacant)
    fillable = any_layer(reach & table.asks & unfilled)
    wrong = unfilled & ~vacant
    pairs = any_layer(windows.pairs)
    space = count(vacant)
    squeeze = max(_ROOMY - space, 0)

    worth = frame.worth + w.space * space + w.crowding * squeeze * squeeze
    worth += w.embellishment * count(rules.embellishments(supply, board.pieces))
    worth += w.fillable * count(fillable)
    # A free move in hand is worth the spawns it will save. With none, holding it back is pointless.
    ready_targets = count(fillable & frame.last_squares)
    worth += ready_targets * (
        w.ready_target * min(table.rules.spawn_rate, _FLOOD_RATE) // RATE_UNIT
    )
    worth += w.wrong * count(wrong) + w.buried * count(wrong & ~around(vacant))
    moves_needed = count(unfilled) + count(wrong)
    worth += w.slack * max(space - moves_needed * table.rules.spawn_rate // RATE_UNIT, 0)
    tidiness = w.open_edge * (count(vacant & up(vacant)) + count(vacant & left(vacant)))
    tidiness += w.pair * count(pairs) + w.triple * count(any_layer(windows.triples))
    tidiness += w.blocked_triple * count(any_layer(windows.blocked_triples))
    tidiness += w.ready_group * min(count(any_layer(reach & in_triples)), 2)
    worth += tidiness * _pressure(table) // _BRISK_RATE
    if frame.in_the_way:
        # Each step towards a group that takes such a knot along earns more than the last.
        worth += w.knot_work * (
            count(frame.in_the_way & window_squares(any_layer(windows.ones)))
            + 2 * count(frame.in_the_way & window_squares(pairs))
            + 3 * count(frame.in_the_way & any_layer(in_triples))
        )
    return worth


@kernel
def _within_sight(start: Layers, vacant: Bits) -> Layers:
    """Squares a short walk from `start`. A fixed length spares a branch that is hard to predict."""
    for _ in range(stride(vacant) * 5 // 8):
        start |= around(start) & vacant
    return start


@routine
def fresh_worth(table: Table, board: Board, w: Weights) -> int:
    return board_worth(table, board, find_frame(table, board, rules.locked(table, board), w), w)


@kernel
def try_move(
    table: Table, position: Position, move: Action, w: Weights
) -> tuple[Position, int, int]:
    """The position just before any spawn, how many pieces will spawn, and the move's own worth."""
    board = rules.shift(position.board, move)
    clearing = rules.complete(table, board)
    tally, spawning = rules.count_move(table.rules, position.tally, clearing)
    gain = max(min(tally.score - position.tally.score, _MOST_POINTS), -_MOST_POINTS)
    worth = w.points * gain // 10
    if move.source & rules.locked(table, position.board):
        worth += w.unlock
    if not clearing.squares:
        worth += w.spawn * table.rules.spawn_rate // RATE_UNIT
        return Position(board, tally), spawning, worth
    board = rules.clear(table, board, clearing)
    worth += w.free_move + w.group * clearing.windows + w.chain * position.tally.chain
    worth += w.special * (tally.specials - position.tally.specials)
    if _pressure(table) < _BRISK_RATE:
        lost = _shortage(table, board) - _shortage(table, position.board)
        worth += w.shortage * lost * (_BRISK_RATE - _pressure(table)) // _BRISK_RATE
    if not board.wanted:
        worth += w.win
        if tally.moves + _LAST_CALL < table.rules.max_moves:
            worth -= w.linger * 100 * count(rules.empty(table, board)) // count(table.squares)
    return Position(board, tally), spawning, worth


@kernel
def wants_special(table: Table, position: Position, w: Weights) -> bool:
    space = count(rules.empty(table, position.board))
    crowded = 100 * space < w.special_below * count(table.squares)
    return crowded and rules.can_use_special(table, position)
