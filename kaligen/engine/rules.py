"""The rules of Kali, as docs/rules.md states them. Actions must be legal: nothing here checks."""

from kaligen.engine.geometry import around, flood, full_windows, leads_to, nth_drawn, window_squares
from kaligen.engine.jit.bits import (
    Bits,
    Layers,
    any_layer,
    count,
    in_layers,
    in_layers_of,
    layer,
    nothing,
    nth,
)
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.level import Rules
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import (
    ANY_KIND,
    FLAT_CHAIN,
    PLAYING,
    STUCK,
    TIMEOUT,
    WON,
    Action,
    Board,
    Clearing,
    Counters,
    KernelRules,
    LevelSetup,
    Outcome,
    Position,
)
from kaligen.engine.stream import Stream, draw, scale


@kernel
def empty(setup: LevelSetup, board: Board) -> Bits:
    return setup.squares & ~(board.pieces | board.knots)


@kernel
def locked(setup: LevelSetup, board: Board) -> Bits:
    return any_layer(board.fits & setup.asks) & board.wanted & board.pieces


@kernel
def loose(setup: LevelSetup, board: Board) -> Bits:
    return board.pieces & ~locked(setup, board)


@kernel
def embellishments(fits: Layers, pieces: Bits) -> Bits:
    """An embellishment is the only piece that is in more than one layer."""
    return layer(fits, 0) & layer(fits, 1) & pieces


@kernel
def targets_left(setup: LevelSetup, board: Board) -> int:
    left = 0
    for index in range(setup.target_count):
        left += bool(setup.targets[index] & board.wanted)
    return left


@kernel
def destinations(setup: LevelSetup, board: Board, source: Bits) -> Bits:
    """Where the piece on `source` can move to."""
    vacant = empty(setup, board)
    return flood(around(source) & vacant, vacant)


@kernel
def can_move(vacant: Bits, source: Bits, destination: Bits) -> bool:
    """Whether the piece can reach that empty square. This is quicker than `destinations`."""
    return leads_to(destination, around(source), vacant)


@kernel
def movable(setup: LevelSetup, board: Board) -> Bits:
    return board.pieces & around(empty(setup, board))


@kernel
def can_use_special(setup: LevelSetup, position: Position) -> bool:
    return position.counters.specials > 0 and bool(loose(setup, position.board))


@kernel
def special_action(setup: LevelSetup) -> Action:
    return Action(nothing(setup.squares), nothing(setup.squares))


@kernel
def is_won(board: Board) -> bool:
    return not board.wanted


@kernel
def moves_left(rules: KernelRules | Rules, moves: int) -> int:
    return rules.max_moves - moves


@kernel
def status(setup: LevelSetup, position: Position) -> int:
    if is_won(position.board):
        return WON
    if not movable(setup, position.board) and not can_use_special(setup, position):
        return STUCK
    if moves_left(setup.rules, position.counters.moves) <= 0:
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
    piece = in_layers_of(move.destination, board.fits & move.source)
    fits, pieces, knots, wanted = take(board, move.source)
    return Board(fits | piece, pieces | move.destination, knots, wanted)


@kernel
def complete(setup: LevelSetup, board: Board) -> Clearing:
    in_place = locked(setup, board)
    corners = any_layer(full_windows(board.fits & ~in_place)) & ~full_windows(board.knots)
    squares = window_squares(corners)
    points = 0
    if count(in_place) >= 4:
        for index in range(setup.target_count):
            target = setup.targets[index]
            if not target & ~in_place:
                squares |= target
                points += setup.rules.target4 if count(target) == 4 else setup.rules.target6
    return Clearing(squares, count(corners), points)


@kernel
def clear(setup: LevelSetup, board: Board, clearing: Clearing) -> Board:
    # A window holds no locked piece, so the locked pieces that go are the finished targets.
    finished = clearing.squares & locked(setup, board)
    kept = ~clearing.squares
    return Board(
        board.fits & kept, board.pieces & kept, board.knots & kept, board.wanted & ~finished
    )


@kernel
def group_points(rules: KernelRules, windows: int) -> int:
    return 0 if windows == 0 else rules.group4 if windows == 1 else rules.group6


@kernel
def chain_bonus(rules: KernelRules, link: int, points: int) -> int:
    """What a free move that is worth `points` gains from its place in the chain."""
    if link < 2:
        return 0
    return rules.link + (0 if rules.chain == FLAT_CHAIN else (link - 1) * points)


@kernel
def win_bonus(rules: KernelRules | Rules, moves: int) -> int:
    return rules.win + rules.spare_move * moves_left(rules, moves)


@kernel
def count_move(rules: KernelRules, counters: Counters, clearing: Clearing) -> tuple[Counters, int]:
    """The counters after a move that completed `clearing`, and how many pieces spawn."""
    score, moves = counters.score - rules.move_cost, counters.moves + 1
    if not clearing.squares:
        credit = counters.credit + rules.spawn_rate
        return Counters(
            score, moves, counters.specials, credit % RATE_UNIT, 0, 0
        ), credit // RATE_UNIT
    link = counters.chain + 1
    points = clearing.target_points + group_points(rules, clearing.windows)
    gain = points + chain_bonus(rules, link, points)
    total = counters.chain_total + gain
    earned_before = _earns_special(rules, counters.chain, counters.chain_total)
    specials = counters.specials + (_earns_special(rules, link, total) and not earned_before)
    return Counters(score + gain, moves, specials, counters.credit, link, total), 0


@kernel
def _earns_special(rules: KernelRules, link: int, total: int) -> bool:
    return link >= 2 and total >= rules.special_threshold and rules.special_clears > 0


@kernel
def spawned_kinds(rules: KernelRules, half: int) -> int:
    """The kinds that a spawned piece fits, given the lower half of its draw."""
    c, h, s, p, e = rules.weights
    mark = scale(half, c + h + s + p + e)
    kind = (mark >= c) + (mark >= c + h) + (mark >= c + h + s)
    return ANY_KIND if mark >= c + h + s + p else 1 << kind


@kernel
def _place(setup: LevelSetup, board: Board, pieces: int, stream: Stream) -> tuple[Board, Stream]:
    vacant = empty(setup, board)
    room = count(vacant)
    for placed in range(min(pieces, room)):
        stream, high, low = draw(stream)
        square = nth(vacant, scale(high, room - placed))
        board = put(board, square, spawned_kinds(setup.rules, low))
        vacant ^= square
    return board, stream


@kernel
def spawn(
    setup: LevelSetup, board: Board, pieces: int, stream: Stream
) -> tuple[Board, Stream, Layers, Bits, int]:
    """Spawn, clear and refill. Also gives what landed, what was cleared, and the points."""
    cleared = nothing(board.pieces)
    landed = in_layers(cleared, 0)
    points = 0
    while pieces > 0 or (not board.pieces and not is_won(board) and setup.rules.spawn_rate > 0):
        before = board.pieces
        board, stream = _place(setup, board, max(pieces, 1), stream)
        fresh = board.pieces & ~before
        landed = (landed & ~fresh) | (board.fits & fresh)
        clearing = complete(setup, board)
        if clearing.squares:
            board = clear(setup, board, clearing)
            cleared |= clearing.squares
            points += clearing.target_points
        pieces = 0
    return board, stream, landed, cleared, points


@kernel
def _removed_by_special(setup: LevelSetup, board: Board, stream: Stream) -> tuple[Bits, Stream]:
    candidates = spared = loose(setup, board)
    for _ in range(min(setup.rules.special_clears, count(candidates))):
        stream, high, _low = draw(stream)
        spared ^= nth_drawn(spared, high)
    return candidates ^ spared, stream


@kernel
def play(
    setup: LevelSetup, position: Position, action: Action, stream: Stream
) -> tuple[Position, Stream, Outcome]:
    board, counters = position
    if action.source:
        board = shift(board, action)
        clearing = complete(setup, board)
        counters, pieces = count_move(setup.rules, counters, clearing)
        if clearing.squares:
            board = clear(setup, board, clearing)
        link, specials = counters.chain, counters.specials
    else:
        removed, stream = _removed_by_special(setup, board, stream)
        board = take(board, removed)
        clearing = Clearing(removed, 0, 0)
        pieces, link, specials = 0, 0, counters.specials - 1
    board, stream, landed, spawn_cleared, spawn_points = spawn(setup, board, pieces, stream)
    score = counters.score + spawn_points
    if is_won(board):
        score += win_bonus(setup.rules, counters.moves)
    counters = Counters(
        score, counters.moves, specials, counters.credit, counters.chain, counters.chain_total
    )
    outcome = Outcome(
        clearing.squares,
        link,
        clearing.windows,
        clearing.target_points,
        group_points(setup.rules, clearing.windows),
        landed,
        spawn_cleared,
        spawn_points,
    )
    return Position(board, counters), stream, outcome
