"""The greedy player, with or without a person's faults.

A move's value is nearly the value of lifting its piece plus the value of putting it down. So the
pieces are ranked once by the value of lifting them, and each promising square is evaluated with
only the best piece of each kind that can reach it: tens of positions instead of many hundreds.
"""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, full_windows, nth_drawn, window_squares
from kaligen.engine.jit.bits import (
    Bits,
    Layers,
    any_layer,
    count,
    first,
    in_layers,
    in_layers_of,
    lowest,
    nothing,
    single,
)
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.state import Action, LevelSetup, Position
from kaligen.engine.stream import Stream, below, draw, scale
from kaligen.players.evaluation import (
    Structure,
    begin_evaluation,
    evaluate_given,
    find_structure,
    find_windows,
    finish_evaluation,
    quiet_move_value,
    space_value,
    try_move,
    updated_structure,
    upper_bound,
    wants_special,
)
from kaligen.players.hurry import must_hurry
from kaligen.players.policies import CERTAIN, Faults, GreedyPolicy, Weights
from kaligen.players.sorting import SORT_BLOCK, sort_into

_WORST = -(2**62)

# This many pieces, the best to lift first, also try a few squares that promise nothing.
_PARKED_PIECES = 3
# Values are multiplied by this, so that a little random noise breaks ties and nothing else.
_TIES = 16
_KEY_ROOM = SQUARE_CODES + SORT_BLOCK
_MOVE_CODES = SQUARE_CODES * SQUARE_CODES


class Regions(NamedTuple):
    """The empty squares by region, so that most pieces need no flood to find where they can go."""

    vacant: Bits
    large: Bits  # a region that most pieces open onto
    second: Bits  # one more region, picked in the same way from the rest
    others: Bits  # all other regions of more than one square


class MoveSearch(NamedTuple):
    setup: LevelSetup
    position: Position
    structure: Structure
    weights: Weights
    faults: Faults
    noticed: Bits  # the empty squares that the player has not overlooked
    regions: Regions
    finishing: Bits  # a move to any other square completes nothing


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
def _large_region(squares: Bits) -> Bits:
    roomy = full_windows(squares)
    return flood(lowest(roomy if roomy else squares), squares)


@kernel
def _find_regions(vacant: Bits) -> Regions:
    joined = vacant & around(vacant)
    large = _large_region(joined)
    second = _large_region(joined ^ large)
    return Regions(vacant, large, second, joined ^ large ^ second)


@kernel
def _joined_to(start: Bits, regions: Regions) -> Bits:
    """What `flood` would give from these empty squares, but quicker."""
    if start & regions.others:
        start |= flood(start & regions.others, regions.others)
    start |= regions.large if start & regions.large else nothing(start)
    return start | (regions.second if start & regions.second else nothing(start))


@kernel
def _rank_pieces(
    search: MoveSearch,
    sources: Bits,
    free_only: bool,
    ranked: Slots[int],
    aims: Slots[Layers],
    stream: Stream,
) -> Stream:
    """Fill `ranked` with value * SQUARE_CODES + index, the piece best to lift first.

    `aims[index]` gets the promising squares that the piece can reach. The values leave out
    `space_value`, which is the same for all.
    """
    setup, position, structure, weights, faults, noticed, regions, _ = search
    board = position.board
    on_targets = setup.asks & (structure.last_squares if free_only else board.wanted)
    keys, filled = on_stack(0, _KEY_ROOM), 0
    while sources:
        source = lowest(sources)
        sources ^= source
        lifted = rules.take(board, source)
        own = updated_structure(setup, lifted, structure.locked & ~source, structure, weights)
        value, stream = _judged(weights.unlock * bool(source & structure.locked), faults, stream)
        reachable = _joined_to(around(source) & regions.vacant, regions)
        partial, windows = begin_evaluation(setup, lifted, own, weights)
        value += finish_evaluation(setup, partial, weights) * _TIES
        in_groups = window_squares(windows.triples if free_only else windows.pairs)
        mine = in_layers_of(reachable & noticed, board.fits & source)
        aims[first(source)] = (on_targets | in_groups) & mine
        keys[filled] = value * SQUARE_CODES + first(source)
        filled += 1
    sort_into(ranked, keys, filled)
    return stream


@kernel
def _parking(search: MoveSearch, source: Bits, stream: Stream) -> tuple[Bits, Stream]:
    """A few squares for a piece that is better off anywhere else. There is at least one."""
    setup, position, structure, _, _, noticed, regions, _ = search
    board, vacant = position.board, regions.vacant
    reachable = _joined_to(around(source) & vacant, regions)
    aside = reachable & ~board.wanted
    lifted = rules.take(board, source)
    windows = find_windows(setup, lifted, vacant | source, structure.locked & ~source)
    own = in_layers_of(aside & noticed, board.fits & source)
    pairing = any_layer(own & window_squares(windows.ones))
    stream, high, low = draw(stream)
    squares = one_of(pairing, high) | one_of(pairing, low)
    return squares | nth_drawn(aside if aside else reachable, low), stream


@routine
def _best_move(
    search: MoveSearch, sources: Bits, free_only: bool, stream: Stream
) -> tuple[Action, int, Stream]:
    """The move that looks best and its value. With `free_only` there may be none."""
    setup, position, structure, weights, faults, _, regions, finishing = search
    none = nothing(sources)
    tried = in_layers(none, 0)
    ranked, aims = on_stack(0, SQUARE_CODES), on_stack(tried, SQUARE_CODES)
    stream = _rank_pieces(search, sources, free_only, ranked, aims, stream)
    # Once a plain loose piece has tried a square, no other piece of its kind tries that square.
    ordinary = sources & ~(structure.locked | rules.embellishments(position.board.fits, sources))
    ordinary, parked = (none, 0) if free_only else (ordinary, _PARKED_PIECES)
    quiet = quiet_move_value(setup, position.counters, weights)
    quiet += space_value(setup, position.board, weights)
    best = _WORST
    for rank in range(count(sources)):
        index = ranked[rank] & (SQUARE_CODES - 1)
        if rank >= parked and not aims[index] & ~tried:
            continue
        source = single(none, index)
        squares = any_layer(aims[index] & ~tried)
        tried |= aims[index] & (regions.vacant if source & ordinary else none)
        if rank < parked:
            parking, stream = _parking(search, source, stream)
            squares |= parking
        while squares:
            move = Action(source, lowest(squares))
            squares ^= move.destination
            if move.destination & finishing:
                after, _, value = try_move(setup, position, move, weights)
                board = after.board
                value += space_value(setup, board, weights)
            else:
                board = rules.shift(position.board, move)
                value = quiet + weights.unlock * bool(source & structure.locked)
            value, stream = _judged(value, faults, stream)
            key = value * _MOVE_CODES + index * SQUARE_CODES + first(move.destination)
            own = updated_structure(setup, board, rules.locked(setup, board), structure, weights)
            partial, _windows = begin_evaluation(setup, board, own, weights)
            # Most moves cannot beat the best one even at their upper bound, and skip the slow part.
            if key + upper_bound(setup, partial, weights) * _TIES * _MOVE_CODES > best:
                value = finish_evaluation(setup, partial, weights)
                best = max(best, key + value * _TIES * _MOVE_CODES)
    value, code = divmod(best, _MOVE_CODES)
    origin, destination = divmod(code, SQUARE_CODES)
    return Action(single(sources, origin), single(sources, destination)), value, stream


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
    regions = _find_regions(vacant)
    triples = find_windows(setup, board, vacant, locked).triples
    finishing = (window_squares(triples) | (setup.asks & structure.last_squares)) & vacant
    search = MoveSearch(
        setup, position, structure, weights, faults, noticed, regions, any_layer(finishing)
    )

    # A free move that improves the position is taken without a look at the others.
    ways = finishing & noticed
    # Starting with the large region saves the flood most of its steps.
    ways = flood(ways | in_layers_of(regions.large, ways & regions.large), vacant)
    finishers = sources & any_layer(board.fits & around(ways))
    free_only = bool(finishers)
    # Both searches share one call, because the compiler would copy `_best_move` for each call.
    while free_only or not wants_special(setup, position, weights):
        move, value, stream = _best_move(
            search, finishers if free_only else sources, free_only, stream
        )
        if not free_only or value > evaluate_given(setup, board, structure, weights) * _TIES:
            return move, stream
        free_only = False
    return rules.special_action(setup), stream


@kernel
def choose_with_faults(
    setup: LevelSetup, position: Position, policy: GreedyPolicy, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    weights = policy.weights_missing_chains if roll < policy.faults.miss_chain else policy.weights
    if policy.hurries and must_hurry(setup, position):
        weights = policy.hurried_weights
    return choose_greedily(setup, position, weights, policy.faults, stream)
