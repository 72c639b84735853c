"""The evaluation function: what a position and a move are worth to a player."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, full_windows, window_squares
from kaligen.engine.jit.bits import (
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
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import Action, Board, Clearing, Counters, LevelSetup, Position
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
# No more groups than this count as ready to complete.
_READY_GROUPS = 2
# Points are capped at this, so that weights times points, summed over samples, fit 64 bits.
_MOST_POINTS = 10_000_000


class Windows(NamedTuple):
    """By kind, the top left corners of the windows that hold at least one, two or three of it.

    In `ones`, `pairs` and `triples`, the window's other squares are empty.
    """

    ones: Layers
    pairs: Layers
    triples: Layers
    blocked_triples: Layers  # a loose piece stands on the fourth square


class Structure(NamedTuple):
    """The part of the evaluation that depends only on the locked pieces, knots and targets.

    Most moves change none of these, so it is computed once and reused.
    """

    locked: Bits
    knots: Bits
    wanted: Bits
    open_ground: Bits  # see `_open_ground`
    last_squares: Bits  # the unfilled square of each target that lacks only one piece
    walled_in: Bits  # unfilled squares that locked pieces and knots fence off
    in_the_way: Bits  # knots on target squares, or fencing them off
    value: int


class PartialEvaluation(NamedTuple):
    """An evaluation before its slowest part: the terms for where the loose pieces can go."""

    value: int
    tidiness: int
    triples: int
    vacant: Bits
    open_squares: Bits  # the empty squares of targets
    last_squares: Bits
    supply: Layers  # the loose pieces
    in_triples: Layers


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
def _open_ground(setup: LevelSetup, board: Board) -> Bits:
    """Squares that locked pieces cannot fence off, since the way to them crosses no target."""
    ground = setup.squares & ~(board.wanted | board.knots)
    body = flood(window_squares(full_windows(ground)), ground)
    return body | around(body)


@kernel
def _cut_off_ground(setup: LevelSetup, board: Board, ground: Bits, body: Bits) -> Bits:
    """The squares of `ground` that are cut off from the main open area, which holds `body`."""
    body = flood(body, ground)
    # Gaps can part a board into islands, and each has a body of its own.
    unseen = ground & ~body & board.wanted
    while unseen:
        island = flood(lowest(unseen), setup.squares)
        unseen &= ~island
        if not island & body:
            body |= largest_region(ground & island)
    return ground & ~body


@kernel
def _obstacles(
    setup: LevelSetup, board: Board, locked: Bits, open_ground: Bits
) -> tuple[Bits, Bits]:
    ground = setup.squares & ~(locked | board.knots)
    unfilled = board.wanted & ~locked
    in_the_way = board.knots & unfilled
    # One step from the open ground nearly always reaches every target square, and saves a flood.
    body = open_ground & ground
    body |= around(body) & ground
    if not unfilled & ground & ~body:
        return nothing(ground), in_the_way
    cut_off_ground = _cut_off_ground(setup, board, ground, body)
    walled_in = cut_off_ground & unfilled
    if walled_in:
        in_the_way |= board.knots & around(flood(walled_in, cut_off_ground))
    return walled_in, in_the_way


@kernel
def find_obstacles(setup: LevelSetup, board: Board, locked: Bits) -> tuple[Bits, Bits]:
    """The unfilled squares that are walled in, and the knots that are in a target's way."""
    return _obstacles(setup, board, locked, _open_ground(setup, board))


@kernel
def _structure(
    setup: LevelSetup, board: Board, locked: Bits, open_ground: Bits, w: Weights
) -> Structure:
    walled_in, in_the_way = _obstacles(setup, board, locked, open_ground)
    unfilled = board.wanted & ~locked
    last_squares = nothing(locked)
    value = completed = 0
    for index in range(setup.target_count):
        # The squares of a completed target go on counting as locked.
        missing = setup.targets[index] & unfilled
        done = count(setup.targets[index] ^ missing)
        value += (w.locked + w.focus * done) * done
        completed += not missing
        last_squares |= missing if count(missing) == 1 else nothing(locked)
    value += w.target * completed
    value += w.walled_in * count(walled_in) - _KNOT_STEPS * w.knot_work * count(in_the_way)
    return Structure(
        locked, board.knots, board.wanted, open_ground, last_squares, walled_in, in_the_way, value
    )


@kernel
def find_structure(setup: LevelSetup, board: Board, locked: Bits, w: Weights) -> Structure:
    return _structure(setup, board, locked, _open_ground(setup, board), w)


@kernel
def pressure(setup: LevelSetup) -> int:
    """The spawn rate, capped at BRISK_RATE.

    The lower it is, the less the board needs tidying, and the harder a spent piece is to replace.
    """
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
def leeway(setup: LevelSetup, position: Position) -> int:
    """The moves left, less one for each unfilled target square and one for each wrong piece."""
    unfilled = position.board.wanted & ~rules.locked(setup, position.board)
    needed = count(unfilled) + count(unfilled & position.board.pieces)
    return rules.moves_left(setup.rules, position.counters.moves) - needed


@kernel
def updated_structure(
    setup: LevelSetup, board: Board, locked: Bits, structure: Structure, w: Weights
) -> Structure:
    """The `structure` of a similar board if it still holds for this one, or else a new one."""
    cleared = (board.knots ^ structure.knots) | (board.wanted ^ structure.wanted)
    if not cleared | (locked ^ structure.locked):
        return structure
    open_ground = _open_ground(setup, board) if cleared else structure.open_ground
    return _structure(setup, board, locked, open_ground, w)


@kernel
def space_value(setup: LevelSetup, board: Board, w: Weights) -> int:
    """The part of the evaluation that depends only on the number of empty squares."""
    space = count(rules.empty(setup, board))
    squeeze = max(_ROOMY - space, 0)
    return w.space * space + w.crowding * squeeze * squeeze


@kernel
def begin_evaluation(
    setup: LevelSetup, board: Board, structure: Structure, w: Weights
) -> tuple[PartialEvaluation, Windows]:
    """The quick part of the evaluation. `structure` must have been found for this very board."""
    vacant, locked = rules.empty(setup, board), structure.locked
    unfilled = board.wanted & ~locked
    supply = board.fits & (board.pieces & ~locked)
    windows = find_windows(setup, board, vacant, locked)
    in_triples = window_squares(windows.triples)
    wrong = unfilled & ~vacant
    pairs = any_layer(windows.pairs)
    triples = count(any_layer(windows.triples))
    space = count(vacant)

    value = structure.value + w.embellishment * count(rules.embellishments(supply, board.pieces))
    value += w.wrong * count(wrong) + w.buried * count(wrong & ~around(vacant))
    moves_needed = count(unfilled) + count(wrong)
    # A number that the compiler knows not to be negative is quicker to divide.
    spawns = max(moves_needed * setup.rules.spawn_rate, 0) // RATE_UNIT
    value += w.slack * max(space - spawns, 0)
    tidiness = w.open_edge * (count(vacant & up(vacant)) + count(vacant & left(vacant)))
    tidiness += w.pair * count(pairs) + w.triple * triples
    tidiness += w.blocked_triple * count(any_layer(windows.blocked_triples))
    if structure.in_the_way:
        # Each step towards a group that takes such a knot along earns more than the last.
        value += w.knot_work * (
            count(structure.in_the_way & window_squares(any_layer(windows.ones)))
            + 2 * count(structure.in_the_way & window_squares(pairs))
            + 3 * count(structure.in_the_way & any_layer(in_triples))
        )
    open_squares, last_squares = unfilled & vacant, structure.last_squares
    return PartialEvaluation(
        value, tidiness, triples, vacant, open_squares, last_squares, supply, in_triples
    ), windows


@kernel
def _within_sight(partial: PartialEvaluation) -> Layers:
    """By kind, the empty squares within a few steps of a loose piece.

    A fixed number of steps is quicker than a full flood, whose loop the CPU cannot predict.
    """
    # A piece cannot complete a group that it is already part of.
    beside = around(partial.supply & ~partial.in_triples) & partial.vacant
    reach = beside | (around(beside) & partial.vacant)
    # Each square of `reach` has a neighbour in `reach`, so `around` keeps it. The exception is a
    # square with no empty neighbour, which `beside` brings back at the end.
    for _ in range(stride(reach) * 5 // 8 - 1):
        reach = around(reach) & partial.vacant
    return reach | beside


@kernel
def _ready_target_value(setup: LevelSetup, w: Weights) -> int:
    """A free move in reserve is worth the spawns that it will save, so it scales with the rate."""
    return w.ready_target * min(setup.rules.spawn_rate, _FLOOD_RATE) // RATE_UNIT


@kernel
def _tidiness_value(setup: LevelSetup, tidiness: int) -> int:
    if pressure(setup) == BRISK_RATE:
        return tidiness
    return tidiness * pressure(setup) // BRISK_RATE


@kernel
def finish_evaluation(setup: LevelSetup, partial: PartialEvaluation, w: Weights) -> int:
    """All of `evaluate` but `space_value`."""
    reach = _within_sight(partial)
    fillable = any_layer(reach & setup.asks) & partial.open_squares
    value = partial.value + w.fillable * count(fillable)
    value += _ready_target_value(setup, w) * count(fillable & partial.last_squares)
    groups = min(count(any_layer(reach & partial.in_triples)), _READY_GROUPS)
    return value + _tidiness_value(setup, partial.tidiness + w.ready_group * groups)


@kernel
def upper_bound(setup: LevelSetup, partial: PartialEvaluation, w: Weights) -> int:
    """The most that `finish_evaluation` can give, whatever is within sight."""
    value = partial.value + max(w.fillable, 0) * count(partial.open_squares)
    value += max(_ready_target_value(setup, w), 0) * count(
        partial.open_squares & partial.last_squares
    )
    groups = min(partial.triples, _READY_GROUPS)
    return value + _tidiness_value(setup, partial.tidiness + max(w.ready_group, 0) * groups)


@kernel
def evaluate_given(setup: LevelSetup, board: Board, structure: Structure, w: Weights) -> int:
    """`evaluate`, given the board's own structure."""
    partial, _ = begin_evaluation(setup, board, structure, w)
    return space_value(setup, board, w) + finish_evaluation(setup, partial, w)


@kernel
def evaluate_with(setup: LevelSetup, board: Board, structure: Structure, w: Weights) -> int:
    """`evaluate`, reusing the `structure` of a similar board if it still holds for this one."""
    structure = updated_structure(setup, board, rules.locked(setup, board), structure, w)
    return evaluate_given(setup, board, structure, w)


@routine
def evaluate(setup: LevelSetup, board: Board, w: Weights) -> int:
    structure = find_structure(setup, board, rules.locked(setup, board), w)
    return evaluate_given(setup, board, structure, w)


@kernel
def points_value(points: int, w: Weights) -> int:
    return w.points * max(min(points, _MOST_POINTS), -_MOST_POINTS) // 10


@kernel
def win_value(setup: LevelSetup, w: Weights) -> int:
    return w.win + points_value(setup.rules.win, w)


@kernel
def _score_value(setup: LevelSetup, before: Counters, after: Counters, w: Weights) -> int:
    # Besides its own cost, a move may lower the bonus that a win will pay.
    lost = rules.win_bonus(setup.rules, before.moves) - rules.win_bonus(setup.rules, after.moves)
    return points_value(after.score - before.score - lost, w)


@kernel
def quiet_move_value(setup: LevelSetup, before: Counters, w: Weights) -> int:
    """What a loose piece's move that clears nothing is worth, apart from the board it leaves."""
    after, _ = rules.count_move(setup.rules, before, Clearing(nothing(setup.squares), 0, 0))
    return _score_value(setup, before, after, w) + w.spawn * setup.rules.spawn_rate // RATE_UNIT


@kernel
def try_move(
    setup: LevelSetup, position: Position, move: Action, w: Weights
) -> tuple[Position, int, int]:
    """The position just before any spawn, how many pieces will spawn, and the move's own value."""
    board = rules.shift(position.board, move)
    clearing = rules.complete(setup, board)
    counters, spawning = rules.count_move(setup.rules, position.counters, clearing)
    value = w.unlock if move.source & rules.locked(setup, position.board) else 0
    if not clearing.squares:
        value += quiet_move_value(setup, position.counters, w)
        return Position(board, counters), spawning, value
    value += _score_value(setup, position.counters, counters, w)
    board = rules.clear(setup, board, clearing)
    value += w.free_move + w.group * clearing.windows + w.chain * position.counters.chain
    value += w.special * (counters.specials - position.counters.specials)
    if pressure(setup) < BRISK_RATE:
        lost = shortage(setup, board) - shortage(setup, position.board)
        value += w.shortage * lost * (BRISK_RATE - pressure(setup)) // BRISK_RATE
    if rules.is_won(board):
        value += win_value(setup, w)
        if rules.moves_left(setup.rules, counters.moves) > _LAST_CALL:
            value -= w.linger * 100 * count(rules.empty(setup, board)) // count(setup.squares)
    return Position(board, counters), spawning, value


@kernel
def wants_special(setup: LevelSetup, position: Position, w: Weights) -> bool:
    space = count(rules.empty(setup, position.board))
    crowded = 100 * space < w.special_below * count(setup.squares)
    return crowded and rules.can_use_special(setup, position)
