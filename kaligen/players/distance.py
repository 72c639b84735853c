"""How far a board looks from a win, if nothing were to spawn. It guides the players' search."""

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, full_windows, touching, window_squares
from kaligen.engine.jit.bits import LAYERS, Bits, any_layer, count, layer, left, lowest, up
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import Board, LevelSetup
from kaligen.players.evaluation import find_obstacles, shortage

MOVE = 10
"""The distance of one move, which is what an unfilled target square adds."""

# What each of these adds to the distance:
_WRONG = 8  # a piece on a target square that it does not fit
_BURIED = 3  # such a wrong piece, if it cannot move
_BLOCKER = 5  # each piece between an unfilled square and the nearest piece that fits it
_WALLED_IN = 14  # an unfilled square that locked pieces and knots fence off
_KNOT = 70  # a knot in a target's way
_LACKING = 300  # a piece that the targets need and that will never spawn

# Each step towards the group that will clear a knot takes this much off the distance.
_KNOT_STEP = 6
_MOST_BLOCKERS = 3


@routine
def distance(setup: LevelSetup, board: Board) -> int:
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    unfilled = board.wanted & ~locked
    wrong = unfilled & board.pieces
    walled_in, in_the_way = find_obstacles(setup, board, locked)
    wait = min(2 * MOVE * RATE_UNIT // max(setup.rules.spawn_rate, 1), _LACKING)
    total = MOVE * count(unfilled) + wait * shortage(setup, board) + _WALLED_IN * count(walled_in)
    total += _WRONG * count(wrong) + _BURIED * count(wrong & ~around(vacant))
    reach, waiting = board.fits & (board.pieces & ~locked), setup.asks & unfilled
    for _ in range(_MOST_BLOCKERS):
        reach = flood(reach, vacant)
        waiting &= ~around(reach)
        if not waiting:
            break
        total += _BLOCKER * count(any_layer(waiting))
        reach |= around(reach) & board.pieces
    if in_the_way:
        knots = _knots_to_clear(setup, board, locked, in_the_way)
        total += _KNOT * count(knots) - _KNOT_STEP * _knot_steps(setup, board, locked, knots)
    return total


@kernel
def _knots_to_clear(setup: LevelSetup, board: Board, locked: Bits, in_the_way: Bits) -> Bits:
    """The knots of `in_the_way` that must be cleared, since moving pieces opens no other way."""
    passable = setup.squares & ~board.knots
    supplied = flood(board.fits & (board.pieces & ~locked), passable)
    sealed = any_layer(setup.asks & ~supplied) & board.wanted & ~locked & passable
    sealed &= ~flood(window_squares(full_windows(passable & ~board.wanted)), passable)
    return in_the_way & (board.wanted | around(flood(sealed, passable)))


@kernel
def _knot_steps(setup: LevelSetup, board: Board, locked: Bits, knots: Bits) -> int:
    """How far the groups that would clear these knots have come, in steps.

    A knot has up to three stages: a window that could be a group, two of a kind there, and three.
    Each stage that it has reached is two steps, or three if the rest of the window is empty.
    """
    a = board.fits & ~locked
    b, c = left(a), up(a)
    d = left(c)
    two = ((a | b) & (c | d)) | (a & b) | (c & d)
    three = (a & b & (c | d)) | (c & d & (a | b))
    usable = setup.squares & ~board.knots & ~(setup.asks & board.wanted)
    possible = full_windows(a | usable)
    roomy = full_windows(a | (usable & ~board.pieces))
    steps = 0
    for filled in (possible, possible & two, possible & three):
        steps += 2 * count(knots & window_squares(any_layer(filled)))
        steps += count(knots & window_squares(any_layer(filled & roomy)))
    return steps


@kernel
def has_lasting_knot(setup: LevelSetup, board: Board) -> bool:
    """Whether a knot on a target needs more pieces for its group than the targets can spare."""
    lasting = board.knots & board.wanted
    for kind in range(LAYERS):
        fitting = layer(board.fits, kind)
        asked = count(layer(setup.asks, kind) & board.wanted)
        spare = count(fitting & board.pieces) - asked
        knots = lasting & fitting
        while knots:
            knot = lowest(knots)
            knots ^= knot
            if spare + count(touching(knot) & board.knots & fitting) >= 4:
                lasting ^= knot
    return bool(lasting)
