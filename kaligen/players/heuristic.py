"""The greedy player, with or without a person's faults.

A move's worth is nearly that of lifting its piece plus that of putting it down. So pieces are
ranked once by the first, and each promising square is judged in full with only the best piece of
each kind that can reach it: some tens of positions instead of many hundreds.
"""

from kaligen.engine import rules
from kaligen.engine.bits import (
    Bits,
    any_layer,
    count,
    first,
    in_layers,
    kinds_in,
    lowest,
    nothing,
    single,
)
from kaligen.engine.compiler import kernel, routine
from kaligen.engine.geometry import around, flood, nth_drawn, window_squares
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.slots import Slots, on_stack
from kaligen.engine.state import ANY_KIND, Action, Board, Position, Table
from kaligen.engine.stream import Stream, below, draw, scale
from kaligen.players.styles import CERTAIN, Faults, Heuristic, Weights
from kaligen.players.worth import board_worth, find_windows, try_move, wants_special

WORST = -(2**62)

# The pieces most worth lifting also try a few squares that promise nothing in particular.
_PARKED_PIECES = 3
_PARKING_TRIES = 2
# Worths are scaled up by this, and the room below is filled at random to break ties.
_TIES = 16


@kernel
def _thinned(squares: Bits, chance: int, stream: Stream) -> tuple[Bits, Stream]:
    """The squares, each dropped with that chance."""
    unseen = squares if chance else nothing(squares)
    while unseen:
        square = lowest(unseen)
        unseen ^= square
        stream, roll = below(stream, CERTAIN)
        if roll < chance:
            squares ^= square
    return squares, stream


@kernel
def _judged(worth: int, faults: Faults, stream: Stream) -> tuple[int, Stream]:
    """The worth as the player sees it. Small errors are likelier than large ones."""
    stream, high, low = draw(stream)
    spread = (faults.misjudge + 1) * _TIES // 2
    return worth * _TIES + scale(high, spread) + scale(low, spread), stream


@kernel
def _rank_pieces(
    table: Table,
    board: Board,
    sources: Bits,
    weights: Weights,
    faults: Faults,
    ranked: Slots[int],
    stream: Stream,
) -> Stream:
    """Fill `ranked` with worth * SQUARE_CODES + index, the piece most worth lifting first."""
    gold = rules.locked(table, board)
    for filled in range(count(sources)):
        source = lowest(sources)
        sources ^= source
        worth = board_worth(table, rules.take(board, source), weights)
        worth += weights.unlock * bool(source & gold)
        worth, stream = _judged(worth, faults, stream)
        key = worth * SQUARE_CODES + first(source)
        place = filled
        while place > 0 and ranked[place - 1] < key:
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = key
    return stream


@kernel
def _some_of(squares: Bits, stream: Stream) -> tuple[Bits, Stream]:
    some = nothing(squares)
    for _ in range(min(_PARKING_TRIES, count(squares))):
        stream, high, _low = draw(stream)
        some |= nth_drawn(squares & ~some, high)
    return some, stream


@routine
def best_move(
    table: Table, position: Position, weights: Weights, faults: Faults, stream: Stream
) -> tuple[Action, bool, Stream]:
    """The move that looks best, and whether it is free. There must be a legal move."""
    board = position.board
    vacant, gold = rules.empty(table, board), rules.locked(table, board)
    movable = rules.movable(table, board)
    sources, stream = _thinned(movable, faults.overlook_piece, stream)
    if not sources:
        stream, high, _ = draw(stream)
        sources = nth_drawn(movable, high)
    noticed, stream = _thinned(vacant, faults.overlook_square, stream)
    ranked = on_stack(0, SQUARE_CODES)
    stream = _rank_pieces(table, board, sources, weights, faults, ranked, stream)

    best, best_worth, is_free = rules.special_action(table), WORST, False
    tried = in_layers(vacant, 0)
    region = flood(lowest(vacant), vacant)
    for rank in range(count(sources)):
        source = single(vacant, ranked[rank] & (SQUARE_CODES - 1))
        # Most pieces open onto one and the same region.
        if around(source) & vacant & ~region:
            reachable = rules.destinations(table, board, source)
            if count(reachable) > count(region):
                region = flood(lowest(around(source) & vacant & ~region), vacant)
        else:
            reachable = region
        kinds = kinds_in(board.fits & source)
        own = in_layers(reachable & noticed, kinds)
        windows = find_windows(table, rules.take(board, source), vacant | source, gold & ~source)
        aims = own & ((table.asks & board.wanted) | window_squares(windows.pairs))
        finishing = own & window_squares(windows.triples)
        squares = any_layer(finishing | (aims & ~tried))
        if kinds != ANY_KIND and not source & gold:
            tried |= aims
        if rank < _PARKED_PIECES:
            pairing, stream = _some_of(
                any_layer(own & window_squares(windows.ones)) & ~board.wanted, stream
            )
            aside = reachable & ~board.wanted
            anywhere, stream = _some_of(aside if aside else reachable, stream)
            squares |= pairing | anywhere
        while squares:
            move = Action(source, lowest(squares))
            squares ^= move.destination
            after, _, worth = try_move(table, position, move, weights)
            worth += board_worth(table, after.board, weights)
            worth, stream = _judged(worth, faults, stream)
            if worth > best_worth:
                best, best_worth, is_free = move, worth, after.tally.chain > 0
    return best, is_free, stream


@kernel
def choose_greedily(
    table: Table, position: Position, weights: Weights, faults: Faults, stream: Stream
) -> tuple[Action, Stream]:
    if not rules.movable(table, position.board):
        return rules.special_action(table), stream
    move, is_free, stream = best_move(table, position, weights, faults, stream)
    if not is_free and wants_special(table, position, weights):
        return rules.special_action(table), stream
    return move, stream


@kernel
def choose_with_faults(
    table: Table, position: Position, style: Heuristic, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    weights = style.weights_missing_chains if roll < style.faults.miss_chain else style.weights
    return choose_greedily(table, position, weights, style.faults, stream)
