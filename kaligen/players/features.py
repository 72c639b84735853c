"""What the expert's network sees of a position: counts, which suit any size of board.

Any change here needs a new network from `benchmarks/train_expert.py`.
"""

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, full_windows, window_squares
from kaligen.engine.jit.bits import (
    LAYERS,
    Bits,
    Layers,
    any_layer,
    count,
    down,
    in_layers,
    kinds_in,
    layer,
    left,
    nothing,
    right,
    up,
)
from kaligen.engine.jit.compiler import kernel
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import START_COUNTERS, Board, Clearing, Counters, LevelSetup, Position
from kaligen.players.evaluation import (
    find_obstacles,
    find_windows,
    largest_region,
    leeway,
    shortage,
)

FEATURE_COUNT = 88

# What comes next in a position: a spawn, another move of the player's, or the special move.
SPAWN_NEXT, MOVE_NEXT, SPECIAL_NEXT = range(3)

# A move limit that is further off than this makes no difference.
FAR_OFF = 64

Counts = tuple[int, ...]


@kernel
def features(setup: LevelSetup, position: Position, phase: int, spawning: int) -> Counts:
    board = position.board
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    main = largest_region(vacant)
    # Squares with at least two empty neighbours, which one spawn cannot close off.
    airy = _beside_two(vacant)
    groups, reach = _group_counts(setup, board, vacant, locked, main, airy)
    return (
        _turn_counts(setup, position, count(vacant), locked, phase, spawning)
        + _space_counts(setup, board, vacant, locked, main, airy)
        + _square_counts(setup, board, vacant, locked, main, airy, reach)
        + _target_counts(setup, board, vacant, locked, airy, reach)
        + groups
    )


@kernel
def _beside_two(squares: Bits) -> Bits:
    a, b, c, d = up(squares), down(squares), left(squares), right(squares)
    return ((a | b) & (c | d)) | (a & b) | (c & d)


@kernel
def _kind_count(layers: Layers) -> int:
    kinds = kinds_in(layers)
    return (kinds & 1) + (kinds >> 1 & 1) + (kinds >> 2 & 1) + (kinds >> 3)


@kernel
def _linked(setup: LevelSetup, counters: Counters, target_points: int) -> Counters:
    """The counters after one more link: a target worth `target_points`, or a group if that is 0."""
    clearing = Clearing(setup.squares, int(target_points == 0), target_points)
    return rules.count_move(setup.rules, counters, clearing)[0]


@kernel
def _turn_counts(
    setup: LevelSetup, position: Position, space: int, locked: Bits, phase: int, spawning: int
) -> Counts:
    board, counters = position
    clears, target = setup.rules.special_clears, setup.rules.target4
    freed = min(clears, count(board.pieces & ~locked)) if phase == SPECIAL_NEXT else 0
    grouped = _linked(setup, START_COUNTERS, 0)
    return (
        space,
        max(space - spawning + freed, 0),
        spawning,
        setup.rules.spawn_rate * 4 // RATE_UNIT,
        int(phase == MOVE_NEXT),
        freed,
        counters.specials * clears,
        # What the next link would earn, and what a new chain of two or three links would.
        (_linked(setup, counters, 0).specials - counters.specials) * clears,
        (_linked(setup, counters, target).specials - counters.specials) * clears,
        _linked(setup, _linked(setup, counters, 0), 0).specials * clears,
        _linked(setup, grouped, target).specials * clears,
        _linked(setup, _linked(setup, grouped, 0), 0).specials * clears,
        min(rules.moves_left(setup.rules, counters.moves), FAR_OFF),
        min(max(leeway(setup, position) + 4, 0), FAR_OFF),
        count(setup.squares) // 2,
    )


@kernel
def _space_counts(
    setup: LevelSetup, board: Board, vacant: Bits, locked: Bits, main: Bits, airy: Bits
) -> Counts:
    loose, open_windows = board.pieces & ~locked, full_windows(vacant)
    wild = rules.embellishments(board.fits, board.pieces)
    edges = count(vacant & up(vacant)) + count(vacant & left(vacant))
    return (
        count(main),
        count(vacant & ~main),
        count(vacant & ~around(vacant)),
        count(open_windows),
        2 * count(vacant) - edges,
        count(main & ~airy),
        count(main & ~window_squares(open_windows)),
        count(loose),
        count(loose & ~around(main)),
        count(board.knots),
        count(wild & loose),
        count(wild & loose & around(main)),
        count(wild & locked),
    )


@kernel
def _square_counts(
    setup: LevelSetup,
    board: Board,
    vacant: Bits,
    locked: Bits,
    main: Bits,
    airy: Bits,
    reach: Layers,
) -> Counts:
    """Counts of the target squares that are still to fill."""
    unfilled, loose = board.wanted & ~locked, board.pieces & ~locked
    wrong, free = unfilled & loose, unfilled & vacant
    ground = setup.squares & ~(locked | board.knots)
    walled_in, in_the_way = find_obstacles(setup, board, locked)
    asked = setup.asks & free
    placeable = any_layer(board.fits & around(flood(asked, vacant))) & loose
    return (
        count(unfilled),
        count(wrong),
        count(wrong & ~around(vacant)),
        count(wrong & ~around(main)),
        count(wrong & placeable),
        count(placeable),
        count(walled_in),
        count(in_the_way),
        shortage(setup, board),
        count(any_layer(asked & reach)),
        count(free & ~main),
        count(free & ~around(vacant)),
        count(free & ~airy),
        count(unfilled & ~around(ground & ~unfilled)),
        count(unfilled & ~_beside_two(ground)),
        count(unfilled & ~around(main & ~unfilled)),
        count(loose & around(unfilled)),
    )


@kernel
def _target_counts(
    setup: LevelSetup, board: Board, vacant: Bits, locked: Bits, airy: Bits, reach: Layers
) -> Counts:
    unfilled = board.wanted & ~locked
    fillable = any_layer(setup.asks & reach) & unfilled
    last = last_two = none = nothing(locked)
    by_work = clear_runs = 0  # `by_work` has a byte for each number of moves that a target needs
    for index in range(setup.target_count):
        missing = setup.targets[index] & unfilled
        by_work += 1 << 8 * min(count(missing) + count(missing & ~vacant), 7)
        last |= missing if count(missing) == 1 else none
        last_two |= missing if count(missing) == 2 else none
        clear_runs += bool(missing) and not missing & ~fillable
    return (
        setup.target_count - (by_work & 0xFF),
        by_work >> 8 & 0xFF,
        by_work >> 16 & 0xFF,
        by_work >> 24 & 0xFF,
        by_work >> 32 & 0xFF,
        (by_work >> 40 & 0xFF) + (by_work >> 48 & 0xFF),
        clear_runs,
        count(last & fillable),
        count(last & fillable & airy),
        count(last & ~vacant),
        count(last_two & fillable),
        count(last_two & ~fillable),
    )


@kernel
def _group_counts(
    setup: LevelSetup, board: Board, vacant: Bits, locked: Bits, main: Bits, airy: Bits
) -> tuple[Counts, Layers]:
    """Counts of unfinished groups, and the squares that pieces outside any triple can reach."""
    loose = board.pieces & ~locked
    fitting, wrong = board.fits & ~locked, loose & board.wanted
    windows = find_windows(setup, board, vacant, locked)
    in_triples = window_squares(windows.triples)
    spare = fitting & loose & ~in_triples
    reach = flood(around(spare) & vacant, vacant)
    holes = in_triples & vacant
    ready = holes & reach
    ready_windows = windows.triples & ~full_windows(~ready)
    in_ready = any_layer(window_squares(ready_windows))
    doubles = (ready_windows & (left(ready_windows))) | (ready_windows & up(ready_windows))
    finishers = any_layer(spare & around(flood(ready, vacant)))

    # Pairs that share no piece with a triple, and so would make another group.
    pairs = windows.pairs & full_windows(~(in_triples & fitting))
    in_pairs = window_squares(pairs)
    open_pairs = pairs & full_windows(fitting | reach)
    at_hand = spare & around(main)
    unpaired = at_hand & ~in_pairs
    fewest, plentiful = count(loose), 0
    for kind in range(LAYERS):
        fewest = min(fewest, count(layer(at_hand, kind)))
        plentiful |= (count(layer(unpaired, kind)) >= 2) << kind
    supplied_pairs = open_pairs & in_layers(setup.squares, plentiful)
    blockers = any_layer(window_squares(windows.blocked_triples) & ~fitting)
    in_any_triple, in_any_pair = any_layer(in_triples), any_layer(in_pairs)
    stuck_knots = board.knots & board.wanted
    counts = (
        count(any_layer(holes)),
        count(any_layer(holes & ~reach) & main),
        count(any_layer(ready)),
        _kind_count(ready),
        count(any_layer(ready) & main),
        count(any_layer(ready) & airy),
        count(any_layer(doubles)),
        count(in_ready & ~vacant),
        count(finishers),
        count(finishers & wrong),
        count(in_any_triple & board.knots),
        count(in_any_triple & wrong),
        count(any_layer(pairs)),
        count(any_layer(open_pairs)),
        _kind_count(open_pairs),
        count(any_layer(supplied_pairs)),
        _kind_count(supplied_pairs),
        count(in_any_pair & loose),
        count(in_any_pair & board.knots),
        count(in_any_pair & wrong),
        count(any_layer(windows.blocked_triples)),
        count(blockers & around(main)),
        count(any_layer(windows.ones)),
        count(loose & ~any_layer(window_squares(windows.ones))),
        count(any_layer(fitting & left(fitting))) + count(any_layer(fitting & up(fitting))),
        fewest,
        _kind_count(at_hand),
        count(any_layer(unpaired)),
        count(stuck_knots & any_layer(window_squares(windows.ones))),
        count(stuck_knots & in_any_pair),
        count(stuck_knots & in_any_triple),
    )
    return counts, reach
