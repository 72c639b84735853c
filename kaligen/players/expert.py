"""The expert: it lists moves much as the greedy player does, and judges them with its network."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.bits import any_layer, count, first, in_layers, kinds_in, lowest, single
from kaligen.engine.compiler import kernel, routine
from kaligen.engine.geometry import around, window_squares
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.slots import on_stack
from kaligen.engine.state import ANY_KIND, Action, Counters, LevelSetup, Position
from kaligen.engine.stream import Stream, below, draw
from kaligen.players.evaluation import find_obstacles, find_windows
from kaligen.players.features import MOVE_NEXT, SPAWN_NEXT, SPECIAL_NEXT, features
from kaligen.players.greedy import add_ranked, choose_with_faults, one_of, some_of
from kaligen.players.network import network_value
from kaligen.players.policies import CERTAIN, Breadth, ExpertPolicy

WIN = 1 << 36
"""Above any value of the network."""


class Choice(NamedTuple):
    action: Action
    value: int


@kernel
def afterstate(setup: LevelSetup, position: Position, action: Action) -> tuple[Position, int, int]:
    """The position before chance has its part, with what comes next and how many pieces spawn."""
    board, c = position
    if not action.source:
        spent = Counters(c.score, c.moves, c.specials - 1, c.credit, c.chain, c.chain_total)
        return Position(board, spent), SPECIAL_NEXT, 0
    board = rules.shift(board, action)
    clearing = rules.complete(setup, board)
    counters, spawning = rules.count_move(setup.rules, c, clearing)
    if clearing.squares:
        return Position(rules.clear(setup, board, clearing), counters), MOVE_NEXT, 0
    return Position(board, counters), SPAWN_NEXT, spawning


@routine
def _position_value(
    setup: LevelSetup, position: Position, phase: int, spawning: int, network: int
) -> int:
    value: int = network_value(network, features(setup, position, phase, spawning))
    return value


@routine
def _better(
    best: Choice, setup: LevelSetup, position: Position, action: Action, network: int
) -> Choice:
    after, phase, spawning = afterstate(setup, position, action)
    if rules.is_won(after.board):
        return Choice(action, WIN)
    value = _position_value(setup, after, phase, spawning, network)
    return Choice(action, value) if value > best.value else best


@routine
def best_action(
    setup: LevelSetup, position: Position, network: int, breadth: Breadth, stream: Stream
) -> tuple[Choice, Stream]:
    board, counters = position
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    movable = rules.movable(setup, board)
    best = Choice(rules.special_action(setup), -WIN)
    if rules.can_use_special(setup, position):
        best = _better(best, setup, position, best.action, network)
    # Of the locked pieces, try only those next to a walled-in square, and one more at random.
    stream, high, _ = draw(stream)
    walled_in, _ = find_obstacles(setup, board, locked)
    sources = movable & (~locked | around(walled_in)) | one_of(movable & locked, high)

    ranked, unseen = on_stack(0, SQUARE_CODES), sources
    spawning = (counters.credit + setup.rules.spawn_rate) // RATE_UNIT
    for filled in range(count(sources)):
        source = lowest(unseen)
        unseen ^= source
        lifted = Position(rules.take(board, source), counters)
        value = _position_value(setup, lifted, SPAWN_NEXT, spawning, network)
        add_ranked(ranked, filled, value * SQUARE_CODES + first(source))

    tried = tried_twice = in_layers(vacant, 0)
    for rank in range(count(sources)):
        source = single(vacant, ranked[rank] & (SQUARE_CODES - 1))
        reachable = rules.destinations(setup, board, source)
        kinds = kinds_in(board.fits & source)
        own = in_layers(reachable, kinds)
        windows = find_windows(setup, rules.take(board, source), vacant | source, locked & ~source)
        aims = own & ((setup.asks & board.wanted) | window_squares(windows.pairs))
        finishing = own & window_squares(windows.triples)
        squares = any_layer((aims & ~(tried_twice if breadth.twice else tried)) | finishing)
        if kinds != ANY_KIND and not source & locked:
            tried_twice |= tried & aims
            tried |= aims
        if rank < breadth.parked_pieces:
            pairing = any_layer(own & window_squares(windows.ones)) & ~board.wanted & ~squares
            pairing, stream = some_of(pairing, breadth.parking_squares, stream)
            aside, stream = some_of(reachable & ~pairing & ~squares, 1, stream)
            squares |= pairing | aside
        while squares:
            best = _better(best, setup, position, Action(source, lowest(squares)), network)
            squares ^= lowest(squares)
    return best, stream


@kernel
def choose_expertly(
    setup: LevelSetup, position: Position, policy: ExpertPolicy, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    if roll >= policy.share:
        return choose_with_faults(setup, position, policy.greedy, stream)
    best, stream = best_action(setup, position, policy.table.ctypes.data, policy.breadth, stream)
    return best.action, stream
