"""The expert: it lists moves much as the greedy player does, and judges them with its network."""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.geometry import around, window_squares
from kaligen.engine.jit.bits import any_layer, count, first, in_layers, kinds_in, lowest, single
from kaligen.engine.jit.compiler import kernel, outlined
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.state import ANY_KIND, Action, Board, Counters, LevelSetup, Position
from kaligen.engine.stream import Stream, below, draw
from kaligen.players.evaluation import find_obstacles, find_windows, leeway
from kaligen.players.features import FAR_OFF, MOVE_NEXT, SPAWN_NEXT, SPECIAL_NEXT, features
from kaligen.players.greedy import choose_with_faults, one_of, some_of
from kaligen.players.network import network_value
from kaligen.players.policies import CERTAIN, ExpertBreadth, ExpertPolicy
from kaligen.players.sorting import add_ranked

WIN = 1 << 36
"""The value of a win, which is above any value that the network gives."""


class RatedAction(NamedTuple):
    action: Action
    value: int
    ends_turn: bool


@kernel
def afterstate(setup: LevelSetup, position: Position, action: Action) -> tuple[Position, int, int]:
    """The position after an action but before any chance, its phase, and how many pieces spawn."""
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


@kernel
def _position_value(
    setup: LevelSetup, position: Position, phase: int, spawning: int, network: int
) -> int:
    value: int = network_value(network, features(setup, position, phase, spawning))
    return value


@kernel
def _is_barred(
    setup: LevelSetup, board: Board, action: Action, phase: int, breadth: ExpertBreadth
) -> bool:
    if breadth.bars_unlocking and bool(action.source & rules.locked(setup, board)):
        return True
    free = breadth.bars_groups and phase == MOVE_NEXT
    return free and rules.complete(setup, rules.shift(board, action)).windows > 0


@kernel
def _consider(
    setup: LevelSetup,
    position: Position,
    action: Action,
    network: int,
    breadth: ExpertBreadth,
    choices: Slots[RatedAction],
    room: int,
) -> None:
    """Rate the action, and add it to the sorted `choices` if it is among the best `room`."""
    after, phase, spawning = afterstate(setup, position, action)
    won = rules.is_won(after.board)
    value = WIN if won else _position_value(setup, after, phase, spawning, network)
    if _is_barred(setup, position.board, action, phase, breadth):
        value = min(value, WIN // 4) - WIN // 2
    place = room
    while place > 0 and choices[place - 1].value < value:
        place -= 1
        if place + 1 < room:
            choices[place + 1] = choices[place]
    if place < room:
        choices[place] = RatedAction(action, value, phase == SPAWN_NEXT)


@outlined
def list_actions(
    setup: LevelSetup,
    position: Position,
    network: int,
    breadth: ExpertBreadth,
    choices: Slots[RatedAction],
    room: int,
    stream: Stream,
) -> Stream:
    """Fill `choices`, best first. Slots that stay unused have the value -WIN."""
    board, counters = position
    vacant, locked = rules.empty(setup, board), rules.locked(setup, board)
    movable = rules.movable(setup, board)
    special = rules.special_action(setup)
    for index in range(room):
        choices[index] = RatedAction(special, -WIN, False)
    if rules.can_use_special(setup, position):
        _consider(setup, position, special, network, breadth, choices, room)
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
            _consider(
                setup, position, Action(source, lowest(squares)), network, breadth, choices, room
            )
            squares ^= lowest(squares)
    return stream


@kernel
def best_action(
    setup: LevelSetup, position: Position, network: int, breadth: ExpertBreadth, stream: Stream
) -> tuple[RatedAction, Stream]:
    choices = on_stack(RatedAction(rules.special_action(setup), 0, False), 1)
    stream = list_actions(setup, position, network, breadth, choices, 1, stream)
    return choices[0], stream


@kernel
def is_at_ease(setup: LevelSetup, position: Position, policy: ExpertPolicy) -> bool:
    """Whether to leave the move to the greedy player.

    On a large board that is slow to fill, every move looks like a win to the network, which then
    makes no progress.
    """
    if count(setup.squares) > policy.roomy and setup.rules.spawn_rate < RATE_UNIT:
        return True
    roomy = count(rules.empty(setup, position.board)) > policy.roomy
    return roomy and leeway(setup, position) > FAR_OFF // 2


@kernel
def choose_expertly(
    setup: LevelSetup, position: Position, policy: ExpertPolicy, stream: Stream
) -> tuple[Action, Stream]:
    stream, roll = below(stream, CERTAIN)
    if roll >= policy.share or is_at_ease(setup, position, policy):
        return choose_with_faults(setup, position, policy.greedy, stream)
    best, stream = best_action(setup, position, policy.table.ctypes.data, policy.breadth, stream)
    return best.action, stream
