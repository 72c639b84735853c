"""The rules of Kali, as docs/rules.md states them. Actions must be legal: nothing here checks."""

from kaligen.engine.bits import Bits, Layers, any_layer, count, in_layers, kinds_in, layer, nothing
from kaligen.engine.compiler import kernel
from kaligen.engine.geometry import around, flood, full_windows, leads_to, nth_drawn, window_squares
from kaligen.engine.records import RATE_UNIT
from kaligen.engine.state import (
    ANY_KIND,
    PLAYING,
    STUCK,
    TIMEOUT,
    WON,
    Action,
    Board,
    Clearing,
    Numbers,
    Outcome,
    Position,
    Table,
    Tally,
)
from kaligen.engine.stream import Stream, draw, scale


@kernel
def empty(table: Table, board: Board) -> Bits:
    return table.squares & ~(board.pieces | board.knots)


@kernel
def locked(table: Table, board: Board) -> Bits:
    return any_layer(board.fits & table.asks) & board.wanted & board.pieces


@kernel
def loose(table: Table, board: Board) -> Bits:
    return board.pieces & ~locked(table, board)


@kernel
def embellishments(fits: Layers, pieces: Bits) -> Bits:
    """Only they are in more than one layer."""
    return layer(fits, 0) & layer(fits, 1) & pieces


@kernel
def targets_left(table: Table, board: Board) -> int:
    left = 0
    for index in range(table.target_count):
        left += bool(table.targets[index] & board.wanted)
    return left


@kernel
def destinations(table: Table, board: Board, source: Bits) -> Bits:
    """Where the piece on `source` can move to."""
    vacant = empty(table, board)
    return flood(around(source) & vacant, vacant)


@kernel
def can_move(vacant: Bits, source: Bits, destination: Bits) -> bool:
    """The same as looking in `destinations`, but it stops as soon as it knows."""
    return leads_to(destination, around(source), vacant)


@kernel
def movable(table: Table, board: Board) -> Bits:
    return board.pieces & around(empty(table, board))


@kernel
def can_use_special(table: Table, position: Position) -> bool:
    return position.tally.specials > 0 and bool(loose(table, position.board))


@kernel
def special_action(table: Table) -> Action:
    return Action(nothing(table.squares), nothing(table.squares))


@kernel
def status(table: Table, position: Position) -> int:
    if not position.board.wanted:
        return WON
    if not movable(table, position.board) and not can_use_special(table, position):
        return STUCK
    if position.tally.moves >= table.rules.max_moves:
        return TIMEOUT
    return PLAYING


@kernel
def put(board: Board, square: Bits, kinds: int) -> Board:
    """The board with a new piece on an empty square."""
    fits = board.fits | in_layers(square, kinds)
    return Board(fits, board.pieces | square, board.knots, board.wanted)


@kernel
def take(board: Board, squares: Bits) -> Board:
    """The board without the pieces on these squares, which hold no knots."""
    return Board(board.fits & ~squares, board.pieces & ~squares, board.knots, board.wanted)


@kernel
def shift(board: Board, move: Action) -> Board:
    return put(take(board, move.source), move.destination, kinds_in(board.fits & move.source))


@kernel
def complete(table: Table, board: Board) -> Clearing:
    gold = locked(table, board)
    corners = any_layer(full_windows(board.fits & ~gold)) & ~full_windows(board.knots)
    squares = window_squares(corners)
    points = 0
    if count(gold) >= 4:
        for index in range(table.target_count):
            target = table.targets[index]
            if not target & ~gold:
                squares |= target
                points += table.rules.target4 if count(target) == 4 else table.rules.target6
    return Clearing(squares, count(corners), points)


@kernel
def clear(table: Table, board: Board, clearing: Clearing) -> Board:
    # A window holds no locked piece, so the locked pieces that go are the finished targets.
    finished = clearing.squares & locked(table, board)
    kept = ~clearing.squares
    return Board(
        board.fits & kept, board.pieces & kept, board.knots & kept, board.wanted & ~finished
    )


@kernel
def group_points(rules: Numbers, windows: int) -> int:
    return 0 if windows == 0 else rules.group4 if windows == 1 else rules.group6


@kernel
def count_move(rules: Numbers, tally: Tally, clearing: Clearing) -> tuple[Tally, int]:
    """The tally after a move that completed `clearing`, and how many pieces spawn."""
    score, moves = tally.score - rules.move_cost, tally.moves + 1
    if not clearing.squares:
        credit = tally.credit + rules.spawn_rate
        return Tally(score, moves, tally.specials, credit % RATE_UNIT, 0, 0), credit // RATE_UNIT
    link = tally.chain + 1
    gain = link * (clearing.target_points + group_points(rules, clearing.windows))
    total = tally.chain_total + gain
    earned_before = _earns_special(rules, tally.chain, tally.chain_total)
    specials = tally.specials + (_earns_special(rules, link, total) and not earned_before)
    return Tally(score + gain, moves, specials, tally.credit, link, total), 0


@kernel
def _earns_special(rules: Numbers, link: int, total: int) -> bool:
    return link >= 2 and total >= rules.special_threshold and rules.special_clears > 0


@kernel
def spawned_kinds(rules: Numbers, half: int) -> int:
    """The kinds that a spawned piece fits, given the lower half of its draw."""
    cutting, shaping, sanding, polishing, total = rules.weight_sums
    mark = scale(half, total)
    kind = (mark >= cutting) + (mark >= shaping) + (mark >= sanding)
    return ANY_KIND if mark >= polishing else 1 << kind


@kernel
def _place(table: Table, board: Board, pieces: int, stream: Stream) -> tuple[Board, Stream]:
    vacant = empty(table, board)
    for _ in range(min(pieces, count(vacant))):
        stream, high, low = draw(stream)
        square = nth_drawn(vacant, high)
        board = put(board, square, spawned_kinds(table.rules, low))
        vacant ^= square
    return board, stream


@kernel
def spawn(
    table: Table, board: Board, pieces: int, stream: Stream
) -> tuple[Board, Stream, Layers, Bits, int]:
    """Spawn, clear and refill. Also gives what landed, what was cleared, and the points."""
    cleared = nothing(board.pieces)
    landed = in_layers(cleared, 0)
    points = 0
    while pieces > 0 or (not board.pieces and bool(board.wanted) and table.rules.spawn_rate > 0):
        before = board.pieces
        board, stream = _place(table, board, max(pieces, 1), stream)
        fresh = board.pieces & ~before
        landed = (landed & ~fresh) | (board.fits & fresh)
        clearing = complete(table, board)
        if clearing.squares:
            board = clear(table, board, clearing)
            cleared |= clearing.squares
            points += clearing.target_points
        pieces = 0
    return board, stream, landed, cleared, points


@kernel
def _swept(table: Table, board: Board, stream: Stream) -> tuple[Bits, Stream]:
    """The pieces that a special move removes."""
    candidates = spared = loose(table, board)
    for _ in range(min(table.rules.special_clears, count(candidates))):
        stream, high, _low = draw(stream)
        spared ^= nth_drawn(spared, high)
    return candidates ^ spared, stream


@kernel
def play(
    table: Table, position: Position, action: Action, stream: Stream
) -> tuple[Position, Stream, Outcome]:
    board, tally = position
    if action.source:
        board = shift(board, action)
        clearing = complete(table, board)
        tally, pieces = count_move(table.rules, tally, clearing)
        if clearing.squares:
            board = clear(table, board, clearing)
        link, specials = tally.chain, tally.specials
    else:
        removed, stream = _swept(table, board, stream)
        board = take(board, removed)
        clearing = Clearing(removed, 0, 0)
        pieces, link, specials = 0, 0, tally.specials - 1
    board, stream, landed, spawn_cleared, spawn_points = spawn(table, board, pieces, stream)
    score = tally.score + spawn_points
    tally = Tally(score, tally.moves, specials, tally.credit, tally.chain, tally.chain_total)
    outcome = Outcome(
        clearing.squares,
        link,
        clearing.windows,
        clearing.target_points,
        group_points(table.rules, clearing.windows),
        landed,
        spawn_cleared,
        spawn_points,
    )
    return Position(board, tally), stream, outcome
