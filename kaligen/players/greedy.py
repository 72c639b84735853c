"""The greedy player, with or without a person's faults.

A move's value is nearly the value of lifting its piece plus the value of putting it down. So the
pieces are ranked once by the value of lifting them, and each promising square is evaluated with
only the best piece of each kind that can reach it: tens of positions instead of many hundreds.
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
from kaligen.engine.state import ANY_KIND, Action, Board, LevelSetup, Position
from kaligen.engine.stream import Stream, below, draw, scale
from kaligen.players.evaluation import (
    Structure,
    Windows,
    evaluate,
    evaluate_with,
    find_structure,
    find_windows,
    try_move,
    wants_special,
)
from kaligen.players.policies import CERTAIN, Faults, GreedyPolicy, Weights

_WORST = -(2**62)

# The pieces best to lift also try a few squares that promise nothing in particular.
_PARKED_PIECES = 3
# Values are multiplied by this, so that a little random noise breaks ties and nothing else.
_TIES = 16


class MoveSearch(NamedTuple):
    setup: LevelSetup
    position: Position
    structure: Structure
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
def _judged(value: int, faults: Faults, stream: Stream) -> tuple[int, Stream]:
    """The value as the player sees it. Small errors are likelier than large ones."""
    stream, high, low = draw(stream)
    spread = (faults.misjudge + 1) * _TIES // 2
    return value * _TIES + scale(high, spread) - scale(low, spread), stream


@kernel
def add_ranked(ranked: Slots[int], filled: int, key: int) -> None:
    """A step of insertion sort, greatest first, without a branch that could be mispredicted."""
    for place in range(filled):
        ranked[place], key = max(ranked[place], key), min(ranked[place], key)
    ranked[filled] = key


@kernel
def _rank_pieces(search: MoveSearch, sources: Bits, ranked: Slots[int], stream: Stream) -> Stream:
    """Fill `ranked` with value * SQUARE_CODES + index, the piece best to lift first."""
    setup, position, structure, weights, faults, _ = search
    for filled in range(count(sources)):
        source = lowest(sources)
        sources ^= source
        value = evaluate_with(setup, rules.take(position.board, source), structure, weights)
        value, stream = _judged(
            value + weights.unlock * bool(source & structure.locked), faults, stream
        )
        add_ranked(ranked, filled, value * SQUARE_CODES + first(source))
    return stream


@kernel
def one_of(squares: Bits, half: int) -> Bits:
    return nth_drawn(squares, half) if squares else squares


@kernel
def some_of(squares: Bits, most: int, stream: Stream) -> tuple[Bits, Stream]:
    if count(squares) <= most:
        return squares, stream
    rest = squares
    for _ in range(most):
        stream, high, _low = draw(stream)
        rest ^= one_of(rest, high)
    return squares ^ rest, stream


@kernel
def _parking(board: Board, reachable: Bits, pairing: Bits, stream: Stream) -> tuple[Bits, Stream]:
    """A few squares for a piece that is better off anywhere else. There is at least one."""
    stream, high, low = draw(stream)
    pairing &= ~board.wanted
    aside = reachable & ~board.wanted
    squares = one_of(pairing, high) | one_of(pairing, low)
    return squares | nth_drawn(aside if aside else reachable, low), stream


@kernel
def _finishing(setup: LevelSetup, structure: Structure, windows: Windows) -> Layers:
    """Where a piece of each kind would complete something."""
    return window_squares(windows.triples) | (setup.asks & structure.last_squares)


@routine
def _best_move(
    search: MoveSearch, sources: Bits, free_only: bool, stream: Stream
) -> tuple[Action, int, Stream]:
    """The move that looks best and its value. With `free_only` there may be none."""
    setup, position, structure, weights, faults, noticed = search
    board = position.board
    vacant = rules.empty(setup, board)
    ranked = on_stack(0, SQUARE_CODES)
    stream = _rank_pieces(search, sources, ranked, stream)
    best = _WORST
    tried = in_layers(vacant, 0)
    region = _large_region(vacant)
    for rank in range(count(sources)):
        source = single(vacant, ranked[rank] & (SQUARE_CODES - 1))
        reachable = region
        if around(source) & vacant & ~region:
            reachable = rules.destinations(setup, board, source)
        kinds = kinds_in(board.fits & source)
        own = in_layers(reachable & noticed, kinds)
        lifted = rules.take(board, source)
        windows = find_windows(setup, lifted, vacant | source, structure.locked & ~source)
        if free_only:
            squares = any_layer(own & _finishing(setup, structure, windows))
        else:
            aims = own & ((setup.asks & board.wanted) | window_squares(windows.pairs))
            squares = any_layer(aims & ~tried)
            if kinds != ANY_KIND and not source & structure.locked:
                tried |= aims
            if rank < _PARKED_PIECES:
                pairing = any_layer(own & window_squares(windows.ones))
                parking, stream = _parking(board, reachable, pairing, stream)
                squares |= parking
        while squares:
            move = Action(source, lowest(squares))
            squares ^= move.destination
            after, _, value = try_move(setup, position, move, weights)
            value += evaluate_with(setup, after.board, structure, weights)
            value, stream = _judged(value, faults, stream)
            key = (value * SQUARE_CODES + first(source)) * SQUARE_CODES + first(move.destination)
            best = max(best, key)
    best, destination = divmod(best, SQUARE_CODES)
    value, origin = divmod(best, SQUARE_CODES)
    return Action(single(vacant, origin), single(vacant, destination)), value, stream


@kernel
def _large_region(vacant: Bits) -> Bits:
    """One region of empty squares. Most pieces open onto it, and need no search of their own."""
    roomy = full_windows(vacant)
    return flood(lowest(roomy if roomy else vacant), vacant)


@routine
def choose_greedily(
    setup: LevelSetup, position: Position, weights: Weights, faults: Faults, stream: Stream
) -> tuple[Action, Stream]:
    board = position.board
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    movable = rules.movable(setup, board)
    if not movable:
        return rules.special_action(setup), stream
    structure = find_structure(setup, board, locked, weights)
    # Of the locked pieces, try only those next to a walled-in square, and one more at random.
    stream, high, low = draw(stream)
    sources = movable & (~locked | around(structure.walled_in)) | one_of(movable & locked, high)
    sources, stream = _thinned(sources, faults.overlook_piece, stream)
    sources = sources if sources else nth_drawn(movable, low)
    noticed, stream = _thinned(vacant, faults.overlook_square, stream)
    search = MoveSearch(setup, position, structure, weights, faults, noticed)

    # A free move that improves the position is taken without a look at the others.
    finishing = _finishing(setup, structure, find_windows(setup, board, vacant, locked)) & noticed
    finishers = sources & any_layer(board.fits & around(flood(finishing, vacant)))
    if finishers:
        move, value, stream = _best_move(search, finishers, True, stream)
        if value > evaluate(setup, board, weights) * _TIES:
            return move, stream
    if wants_special(setup, position, weights):
        return rules.special_action(setup), stream
    move, _, stream = _best_move(search, sources, False, stream)
    return move, stream


@kernel
def choose_with_faults(
    setup: LevelSetup, position: Position, policy: GreedyPolicy, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    weights = policy.weights_missing_chains if roll < policy.faults.miss_chain else policy.weights
    return choose_greedily(setup, position, weights, policy.faults, stream)
