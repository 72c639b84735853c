"""The greedy player, with or without a person's faults.

A move's worth is nearly that of lifting its piece plus that of putting it down. So pieces are
ranked once by the first, and each promising square is judged in full with only the best piece of
each kind that can reach it: some tens of positions instead of many hundreds.
"""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.bits import (
    Bits,
    Layers,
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
from kaligen.engine.geometry import around, flood, full_windows, nth_drawn, window_squares
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.slots import Slots, on_stack
from kaligen.engine.state import ANY_KIND, Action, Board, Position, Table
from kaligen.engine.stream import Stream, below, draw, scale
from kaligen.players.styles import CERTAIN, Faults, Heuristic, Weights
from kaligen.players.worth import (
    Frame,
    Windows,
    board_worth,
    find_frame,
    find_windows,
    fresh_worth,
    try_move,
    wants_special,
)

_WORST = -(2**62)

# The pieces most worth lifting also try a few squares that promise nothing in particular.
_PARKED_PIECES = 3
# Worths are scaled up by this, and the room below is filled at random to break ties.
_TIES = 16


class Search(NamedTuple):
    table: Table
    position: Position
    frame: Frame
    weights: Weights
    faults: Faults
    noticed: Bits  # the empty squares that the player has not overlooked


@kernel
def _thinned(squares: Bits, chance: int, stream: Stream) -> tuple[Bits, Stream]:
    """The squares, each dropped with that chance."""
    unseen = squares if chance else nothing(squares)
    while unseen:
        square = lowest(unseen)
        unseen ^= square
        stream, roll = below(stream, CERTAIN)
        squares ^= square if roll < chance else nothing(square)
    return squares, stream


@kernel
def _judged(worth: int, faults: Faults, stream: Stream) -> tuple[int, Stream]:
    """The worth as the player sees it. Small errors are likelier than large ones."""
    stream, high, low = draw(stream)
    spread = (faults.misjudge + 1) * _TIES // 2
    return worth * _TIES + scale(high, spread) - scale(low, spread), stream


@kernel
def _rank_pieces(search: Search, sources: Bits, ranked: Slots[int], stream: Stream) -> Stream:
    """Fill `ranked` with worth * SQUARE_CODES + index, the piece most worth lifting first."""
    table, position, frame, weights, faults, _ = search
    for filled in range(count(sources)):
        source = lowest(sources)
        sources ^= source
        worth = board_worth(table, rules.take(position.board, source), frame, weights)
        worth, stream = _judged(worth + weights.unlock * bool(source & frame.gold), faults, stream)
        key = worth * SQUARE_CODES + first(source)
        # An insertion with no branch to mispredict.
        for place in range(filled):
            ranked[place], key = max(ranked[place], key), min(ranked[place], key)
        ranked[filled] = key
    return stream


@kernel
def _one_of(squares: Bits, half: int) -> Bits:
    return nth_drawn(squares, half) if squares else squares


@kernel
def _parking(board: Board, reachable: Bits, pairing: Bits, stream: Stream) -> tuple[Bits, Stream]:
    """A few squares for a piece that is better off anywhere else. There is at least one."""
    stream, high, low = draw(stream)
    pairing &= ~board.wanted
    aside = reachable & ~board.wanted
    squares = _one_of(pairing, high) | _one_of(pairing, low)
    return squares | nth_drawn(aside if aside else reachable, low), stream


@kernel
def _finishing(table: Table, frame: Frame, windows: Windows) -> Layers:
    """Where a piece of each kind would complete something."""
    return window_squares(windows.triples) | (table.asks & frame.last_squares)


@routine
def _best_move(
    search: Search, sources: Bits, free_only: bool, stream: Stream
) -> tuple[Action, int, Stream]:
    """The move that looks best and its worth. With `free_only` there may be none."""
    table, position, frame, weights, faults, noticed = search
    board = position.board
    vacant = rules.empty(table, board)
    ranked = on_stack(0, SQUARE_CODES)
    stream = _rank_pieces(search, sources, ranked, stream)
    best = _WORST
    tried = in_layers(vacant, 0)
    region = _large_region(vacant)
    for rank in range(count(sources)):
        source = single(vacant, ranked[rank] & (SQUARE_CODES - 1))
        reachable = region
        if around(source) & vacant & ~region:
            reachable = rules.destinations(table, board, source)
        kinds = kinds_in(board.fits & source)
        own = in_layers(reachable & noticed, kinds)
        lifted = rules.take(board, source)
        windows = find_windows(table, lifted, vacant | source, frame.gold & ~source)
        if free_only:
            squares = any_layer(own & _finishing(table, frame, windows))
        else:
            aims = own & ((table.asks & board.wanted) | window_squares(windows.pairs))
            squares = any_layer(aims & ~tried)
            if kinds != ANY_KIND and not source & frame.gold:
                tried |= aims
            if rank < _PARKED_PIECES:
                pairing = any_layer(own & window_squares(windows.ones))
                parking, stream = _parking(board, reachable, pairing, stream)
                squares |= parking
        while squares:
            move = Action(source, lowest(squares))
            squares ^= move.destination
            after, _, worth = try_move(table, position, move, weights)
            worth += board_worth(table, after.board, frame, weights)
            worth, stream = _judged(worth, faults, stream)
            key = (worth * SQUARE_CODES + first(source)) * SQUARE_CODES + first(move.destination)
            best = max(best, key)
    best, destination = divmod(best, SQUARE_CODES)
    worth, origin = divmod(best, SQUARE_CODES)
    return Action(single(vacant, origin), single(vacant, destination)), worth, stream


@kernel
def _large_region(vacant: Bits) -> Bits:
    """One region of empty squares. Most pieces open onto it, and need no search of their own."""
    roomy = full_windows(vacant)
    return flood(lowest(roomy if roomy else vacant), vacant)


@routine
def choose_greedily(
    table: Table, position: Position, weights: Weights, faults: Faults, stream: Stream
) -> tuple[Action, Stream]:
    board = position.board
    vacant, gold = rules.empty(table, board), rules.locked(table, board)
    movable = rules.movable(table, board)
    if not movable:
        return rules.special_action(table), stream
    frame = find_frame(table, board, gold, weights)
    # A locked piece is worth moving only to open the way to a square, or one at a time by chance.
    stream, high, low = draw(stream)
    sources = movable & (~gold | around(frame.walled_in)) | _one_of(movable & gold, high)
    sources, stream = _thinned(sources, faults.overlook_piece, stream)
    sources = sources if sources else nth_drawn(movable, low)
    noticed, stream = _thinned(vacant, faults.overlook_square, stream)
    search = Search(table, position, frame, weights, faults, noticed)

    # A free move that improves the position is taken without a look at the others.
    finishing = _finishing(table, frame, find_windows(table, board, vacant, gold)) & noticed
    finishers = sources & any_layer(board.fits & around(flood(finishing, vacant)))
    if finishers:
        move, worth, stream = _best_move(search, finishers, True, stream)
        if worth > fresh_worth(table, board, weights) * _TIES:
            return move, stream
    if wants_special(table, position, weights):
        return rules.special_action(table), stream
    move, _, stream = _best_move(search, sources, False, stream)
    return move, stream


@kernel
def choose_with_faults(
    table: Table, position: Position, style: Heuristic, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    weights = style.weights_missing_chains if roll < style.faults.miss_chain else style.weights
    return choose_greedily(table, position, weights, style.faults, stream)
