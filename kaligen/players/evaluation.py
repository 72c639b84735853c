"""The evaluation function: what a position and a move are worth to a player."""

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
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import Action, Board, LevelSetup, Position
from kaligen.players.policies import Weights

# Fewer empty squares than this count as crowding.
_ROOMY = 24
# From this spawn rate on, tidiness counts in full.
BRISK_RATE = 2 * RATE_UNIT
# The value of a target that is ready to complete grows with the spawn rate, but only up to this
# rate. Otherwise the player would keep the target ready for ever instead of completing it.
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


class Structure(NamedTuple):
    """The part of the evaluation that depends only on the locked pieces, knots and targets.

    Most moves change none of these, so it is computed once and reused.
    """

    locked: Bits
    knots: Bits
    wanted: Bits
    last_squares: Bits  # of the targets that lack just one
    walled_in: Bits
    in_the_way: Bits  # knots on target squares, or fencing them off
    value: int


@kernel
def find_windows(setup: LevelSetup, board: Board, vacant: Bits, locked: Bits) -> Windows:
    a = board.fits & ~locked
    b, c = left(a), up(a)
    d = left(c)
    # A piece would lock on a square that asks for it, and so could not join a group there.
    stays_loose = ~(setup.asks & board.wanted)
    room = full_windows(a | (vacant & stays_loose))
    three = (a & b & (c | d)) | (c & d & (a | b))
    two = ((a | b) & (c | d)) | (a & b) | (c & d)
    blocked = full_windows(a | (board.pieces & ~locked & stays_loose))
    return Windows(room & (a | b | c | d), room & two, room & three, blocked & three)


@kernel
def largest_region(squares: Bits) -> Bits:
    largest, unseen = nothing(squares), squares
    while count(unseen) > count(largest):
        region = flood(lowest(unseen), squares)
        unseen ^= region
        if count(region) > count(largest):
            largest = region
    return largest


@kernel
def _cut_off_ground(setup: LevelSetup, board: Board, locked: Bits) -> Bits:
    """The squares that locked pieces and knots fence off from the body of the board."""
    ground = setup.squares & ~(locked | board.knots)
    body = flood(window_squares(full_windows(ground & ~board.wanted)), ground)
    # Gaps can part a board into islands, and each has a body of its own.
    unseen = ground & ~body & board.wanted
    while unseen:
        island = flood(lowest(unseen), setup.squares)
        unseen &= ~island
        if not island & body:
            body |= largest_region(ground & island)
    return ground & ~body


@kernel
def find_obstacles(setup: LevelSetup, board: Board, locked: Bits) -> tuple[Bits, Bits]:
    """The unfilled squares that are walled in, and the knots that are in a target's way."""
    cut_off_ground = _cut_off_ground(setup, board, locked)
    unfilled = board.wanted & ~locked
    walled_in = cut_off_ground & unfilled
    in_the_way = board.knots & unfilled
    if walled_in:
        in_the_way |= board.knots & around(flood(walled_in, cut_off_ground))
    return walled_in, in_the_way


@kernel
def find_structure(setup: LevelSetup, board: Board, locked: Bits, w: Weights) -> Structure:
    walled_in, in_the_way = find_obstacles(setup, board, locked)
    unfilled = board.wanted & ~locked
    last_squares = nothing(locked)
    value = 0
    for index in range(setup.target_count):
        # The squares of a completed target go on counting as locked.
        missing = setup.targets[index] & unfilled
        done = count(setup.targets[index] & ~unfilled)
        value += (w.locked + w.focus * done) * done + w.target * (not missing)
        last_squares |= missing if count(missing) == 1 else nothing(locked)
    value += w.walled_in * count(walled_in) - _KNOT_STEPS * w.knot_work * count(in_the_way)
    return Structure(locked, board.knots, board.wanted, last_squares, walled_in, in_the_way, value)


@kernel
def pressure(setup: LevelSetup) -> int:
    """From 0 to BRISK_RATE. With few spawns a group is less needed, and costs more."""
    return min(setup.rules.spawn_rate, BRISK_RATE)


@kernel
def shortage(setup: LevelSetup, board: Board) -> int:
    """How many more pieces the targets need than the board has."""
    wild = rules.embellishments(board.fits, board.pieces)
    asked, supply = setup.asks & board.wanted, board.fits & (board.pieces & ~wild)
    short = 0
    for kind in range(LAYERS):
        short += max(count(layer(asked, kind)) - count(layer(supply, kind)), 0)
    return max(short - count(wild), 0)


@kernel
def spare_moves(setup: LevelSetup, position: Position) -> int:
    """Those left after one for each unfilled target square, and one for each wrong piece."""
    unfilled = position.board.wanted & ~rules.locked(setup, position.board)
    needed = count(unfilled) + count(unfilled & position.board.pieces)
    return setup.rules.max_moves - position.counters.moves - needed


@kernel
def evaluate_with(setup: LevelSetup, board: Board, structure: Structure, w: Weights) -> int:
    """`evaluate`, reusing the `structure` of a similar board if it still holds for this one."""
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    if (
        (locked ^ structure.locked)
        | (board.knots ^ structure.knots)
        | (board.wanted ^ structure.wanted)
    ):
        structure = find_structure(setup, board, locked, w)
    unfilled = board.wanted & ~locked
    supply = board.fits & (board.pieces & ~locked)
    windows = find_windows(setup, board, vacant, locked)
    in_triples = window_squares(windows.triples)
    # A piece cannot complete a group that it is already part of.
    reach = _within_sight(around(supply & ~in_triples) & vacant, vacant)
    fillable = any_layer(reach & setup.asks & unfilled)
    wrong = unfilled & ~vacant
    pairs = any_layer(windows.pairs)
    space = count(vacant)
    squeeze = max(_ROOMY - space, 0)

    value = structure.value + w.space * space + w.crowding * squeeze * squeeze
    value += w.embellishment * count(rules.embellishments(supply, board.pieces))
    value += w.fillable * count(fillable)
    # A free move held in reserve is worth the spawns that it will save, so it scales with the rate.
    ready_targets = count(fillable & structure.last_squares)
    value += ready_targets * (
        w.ready_target * min(setup.rules.spawn_rate, _FLOOD_RATE) // RATE_UNIT
    )
    value += w.wrong * count(wrong) + w.buried * count(wrong & ~around(vacant))
    moves_needed = count(unfilled) + count(wrong)
    value += w.slack * max(space - moves_needed * setup.rules.spawn_rate // RATE_UNIT, 0)
    tidiness = w.open_edge * (count(vacant & up(vacant)) + count(vacant & left(vacant)))
    tidiness += w.pair * count(pairs) + w.triple * count(any_layer(windows.triples))
    tidiness += w.blocked_triple * count(any_layer(windows.blocked_triples))
    tidiness += w.ready_group * min(count(any_layer(reach & in_triples)), 2)
    value += tidiness * pressure(setup) // BRISK_RATE
    if structure.in_the_way:
        # Each step towards a group that takes such a knot along earns more than the last.
        value += w.knot_work * (
            count(structure.in_the_way & window_squares(any_layer(windows.ones)))
            + 2 * count(structure.in_the_way & window_squares(pairs))
            + 3 * count(structure.in_the_way & any_layer(in_triples))
        )
    return value


@kernel
def _within_sight(start: Layers, vacant: Bits) -> Layers:
    """Squares a short walk from `start`. A full flood would add a branch that mispredicts."""
    for _ in range(stride(vacant) * 5 // 8):
        start |= around(start) & vacant
    return start


@routine
def evaluate(setup: LevelSetup, board: Board, w: Weights) -> int:
    return evaluate_with(
        setup, board, find_structure(setup, board, rules.locked(setup, board), w), w
    )


@kernel
def points_value(points: int, w: Weights) -> int:
    return w.points * max(min(points, _MOST_POINTS), -_MOST_POINTS) // 10


@kernel
def win_value(setup: LevelSetup, w: Weights) -> int:
    return w.win + points_value(setup.rules.win, w)


@kernel
def try_move(
    setup: LevelSetup, position: Position, move: Action, w: Weights
) -> tuple[Position, int, int]:
    """The position just before any spawn, how many pieces will spawn, and the move's own value."""
    board = rules.shift(position.board, move)
    clearing = rules.complete(setup, board)
    counters, spawning = rules.count_move(setup.rules, position.counters, clearing)
    # A move that is made is no longer spare at the win.
    value = points_value(counters.score - position.counters.score - setup.rules.spare_move, w)
    if move.source & rules.locked(setup, position.board):
        value += w.unlock
    if not clearing.squares:
        value += w.spawn * setup.rules.spawn_rate // RATE_UNIT
        return Position(board, counters), spawning, value
    board = rules.clear(setup, board, clearing)
    value += w.free_move + w.group * clearing.windows + w.chain * position.counters.chain
    value += w.special * (counters.specials - position.counters.specials)
    if pressure(setup) < BRISK_RATE:
        lost = shortage(setup, board) - shortage(setup, position.board)
        value += w.shortage * lost * (BRISK_RATE - pressure(setup)) // BRISK_RATE
    if rules.is_won(board):
        value += win_value(setup, w)
        if counters.moves + _LAST_CALL < setup.rules.max_moves:
            value -= w.linger * 100 * count(rules.empty(setup, board)) // count(setup.squares)
    return Position(board, counters), spawning, value


@kernel
def wants_special(setup: LevelSetup, position: Position, w: Weights) -> bool:
    space = count(rules.empty(setup, position.board))
    crowded = 100 * space < w.special_below * count(setup.squares)
    return crowded and rules.can_use_special(setup, position)
