"""How far from a win a position looks. It only orders the beam: no proof rests on it."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, flood, full_windows, nth_drawn, touching, window_squares
from kaligen.engine.jit.bits import LAYERS, Bits, any_layer, count, kinds_in, layer, lowest
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.state import ANY_KIND, Board, LevelSetup
from kaligen.engine.stream import draw
from kaligen.solve.bounds import shortfall
from kaligen.solve.nodes import Node

_DRAWS_FORESEEN = 48
_SPAWNS_FORESEEN = 6
_NO_WINDOW = 10


class Costs(NamedTuple):
    """What each thing adds to a position's cost. `benchmarks.solver_costs` tunes the values."""

    unfilled: int = 100  # an unfilled target square
    blocker: int = 110  # a wrong piece on a target square
    clutter: int = 5  # any loose piece or knot
    crowding: int = 3500  # a full board; it is divided by one more than the empty squares
    target: int = 4  # a target that is left
    no_special: int = 21  # having no special move in hand
    cut_off: int = 50  # an unfilled square that no right piece can move to
    sealed: int = 300  # an unfilled square behind locked pieces and knots
    shortfall: int = 4  # a piece that the targets need and that has yet to spawn
    wait: int = 30  # each move until the needed pieces have spawned
    idle: int = 80  # such a move with no square to fill; keep it below `unfilled` or beams stall
    unlucky: int = 31  # a piece of the next spawn that would not land locked
    harmful: int = 15  # such a piece, if it would land on a target square
    knot_step: int = 304  # each move still needed to clear a knot off a target


@kernel
def rough_cost(setup: LevelSetup, node: Node, costs: Costs) -> int:
    """The part of the cost that is quick to count."""
    board = node.board
    locked = rules.locked(setup, board)
    unfilled = board.wanted & ~locked
    return (
        costs.unfilled * count(unfilled)
        + costs.blocker * count(unfilled & board.pieces)
        + costs.clutter * count((board.pieces | board.knots) & ~locked)
        + costs.no_special * (node.counters.specials == 0)
    )


@kernel
def further_cost(setup: LevelSetup, node: Node, costs: Costs) -> int:
    """The slow part of the cost. It is never negative, so a high rough cost lets us skip it."""
    board = node.board
    locked = rules.locked(setup, board)
    unfilled = board.wanted & ~locked
    passable = setup.squares & ~locked & ~board.knots
    sealed = unfilled & ~flood(passable & ~board.wanted, passable)
    cost = (
        costs.cut_off * count(cut_off(setup, board))
        + costs.sealed * count(sealed)
        + costs.target * rules.targets_left(setup, board)
        + costs.crowding // (1 + count(rules.empty(setup, board)))
    )
    if setup.rules.spawn_rate > 0:
        cost += _waiting_cost(setup, node, costs) + _next_spawn_cost(setup, node, costs)
    if board.knots & board.wanted:
        cost += costs.knot_step * _knot_steps(setup, board)
    return cost


@kernel
def cut_off(setup: LevelSetup, board: Board) -> Bits:
    """The unfilled target squares that no loose piece of the right kind can get next to."""
    vacant = rules.empty(setup, board)
    locked = rules.locked(setup, board)
    reached = around(flood(board.fits & board.pieces & ~locked, vacant))
    return any_layer(setup.asks & ~reached) & board.wanted & ~locked


@kernel
def _waiting_cost(setup: LevelSetup, node: Node, costs: Costs) -> int:
    board = node.board
    by_kind = total = 0  # a byte for each kind
    for kind in range(LAYERS):
        lacking = shortfall(setup, board, kind)
        by_kind += lacking << 8 * kind
        total += lacking
    total -= count(rules.embellishments(board.fits, board.pieces))
    if total <= 0:
        return 0
    cost = costs.shortfall * total
    stream, draws = node.stream, 0
    while total > 0 and draws < _DRAWS_FORESEEN:
        stream, _, low = draw(stream)
        draws += 1
        kinds = rules.spawned_kinds(setup.rules, low)
        place = 8 * ((kinds > 1) + (kinds > 2) + (kinds > 4))
        needed = kinds != ANY_KIND and (by_kind >> place) & 0xFF != 0
        by_kind -= int(needed) << place
        total -= needed or kinds == ANY_KIND
    rate = setup.rules.spawn_rate
    wait = ((draws + total) * RATE_UNIT - node.counters.credit + rate - 1) // rate
    # The move that finishes a target spawns nothing, so it does not pass the time.
    work = count(board.wanted & ~rules.locked(setup, board)) - rules.targets_left(setup, board)
    return cost + costs.wait * wait + costs.idle * max(0, wait - work)


@kernel
def _next_spawn_cost(setup: LevelSetup, node: Node, costs: Costs) -> int:
    """The cost of where the next pieces would land if the empty squares stayed as they are."""
    board, stream = node.board, node.stream
    vacant = rules.empty(setup, board)
    pieces = (node.counters.credit + setup.rules.spawn_rate) // RATE_UNIT
    cost = 0
    for _ in range(min(pieces, count(vacant), _SPAWNS_FORESEEN)):
        stream, high, low = draw(stream)
        square = nth_drawn(vacant, high)
        vacant ^= square
        asked = kinds_in(setup.asks & (square & board.wanted))
        missed = asked & rules.spawned_kinds(setup.rules, low) == 0
        cost += missed * (costs.unlucky + costs.harmful * (asked != 0))
    return cost


@routine
def _knot_steps(setup: LevelSetup, board: Board) -> int:
    """For each knot on a target, the moves that would finish the nearest group around it."""
    vacant = rules.empty(setup, board)
    locked = rules.locked(setup, board)
    knots = board.knots & board.wanted
    total = 0
    while knots:
        knot = lowest(knots)
        knots ^= knot
        fewest = _NO_WINDOW
        for kind in range(LAYERS):
            fitting = layer(board.fits, kind) & ~locked
            usable = (setup.squares & ~board.knots) | fitting
            usable &= board.knots | ~(layer(setup.asks, kind) & board.wanted)
            corners = full_windows(usable & touching(knot))
            while corners:
                corner = lowest(corners)
                corners ^= corner
                missing = window_squares(corner) & ~fitting
                fewest = min(fewest, count(missing) + count(missing & ~vacant))
        total += 1 + fewest
    return total
