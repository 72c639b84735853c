"""The planner: it lists the best-looking turns, and judges them against sampled spawns.

A *turn* is any free moves and the move that ends their chain, so nothing in it is left to chance.
The greedy player plays on from each turn through spawns from the planner's own stream, the same
for every turn. After each round of samples the worse half of the turns is dropped.
"""

from typing import NamedTuple

from kaligen.engine import rules
from kaligen.engine.jit.bits import lowest
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import Slots, on_stack
from kaligen.engine.state import PLAYING, WON, Action, LevelSetup, Position
from kaligen.engine.stream import Stream, draw, mix
from kaligen.players.evaluation import (
    Structure,
    evaluate,
    evaluate_with,
    find_structure,
    try_move,
    win_value,
)
from kaligen.players.greedy import choose_greedily
from kaligen.players.policies import NO_FAULTS, PlannerPolicy, Weights

_MOST_TURNS = 64
# How many ways of carrying on a chain are kept at each link, and how many links are searched.
_CHAIN_WIDTH = 6
_CHAIN_DEPTH = 6
# The most turns kept that end on one square, so that the list is not filled with near copies.
_TURNS_PER_SQUARE = 2


class Turn(NamedTuple):
    opening: Action
    closing: Action
    position: Position  # after the closing move, before its spawn
    spawning: int
    earned: int  # the value of the moves themselves
    value: int  # `earned` plus the value of the position


@kernel
def _empty_turn(setup: LevelSetup, position: Position) -> Turn:
    none = rules.special_action(setup)
    return Turn(none, none, position, 0, 0, 0)


@kernel
def _may_keep(turns: Slots[Turn], kept: int, room: int, value: int) -> bool:
    return kept < room or value > turns[kept - 1].value


@routine
def _keep(turns: Slots[Turn], kept: int, room: int, turn: Turn) -> int:
    """Add a turn to a list that is sorted best first, and give the list's new length."""
    place, alike = min(kept, room - 1), 0
    for index in range(kept):
        other = turns[index]
        alike += other.closing.destination == turn.closing.destination
        if other.position.board == turn.position.board or alike == _TURNS_PER_SQUARE:
            place = index
            break
    if place < kept and turns[place].value >= turn.value:
        return kept
    kept = max(kept, place + 1)
    while place > 0 and turns[place - 1].value < turn.value:
        turns[place] = turns[place - 1]
        place -= 1
    turns[place] = turn
    return kept


@kernel
def _extended(
    setup: LevelSetup, chain: Turn, structure: Structure, move: Action, weights: Weights
) -> Turn:
    after, spawning, earned = try_move(setup, chain.position, move, weights)
    earned += chain.earned
    opening = chain.opening if chain.opening.source else move
    value = earned + evaluate_with(setup, after.board, structure, weights)
    return Turn(opening, move, after, spawning, earned, value)


@routine
def _list_turns(
    setup: LevelSetup, start: Position, weights: Weights, turns: Slots[Turn], room: int
) -> int:
    """Fill `turns`, best first, and give their number. There must be a legal move."""
    root = _empty_turn(setup, start)
    chains, longer = on_stack(root, _CHAIN_WIDTH), on_stack(root, _CHAIN_WIDTH)
    chains[0] = root
    kept, chain_count = 0, 1
    for depth in range(_CHAIN_DEPTH + 1):
        longer_count = 0
        for index in range(chain_count):
            chain = chains[index]
            sources = rules.movable(setup, chain.position.board)
            is_over = rules.status(setup, chain.position) != PLAYING
            if is_over or not sources or depth == _CHAIN_DEPTH:
                kept = _keep(turns, kept, room, chain)
                continue
            board = chain.position.board
            structure = find_structure(setup, board, rules.locked(setup, board), weights)
            while sources:
                source = lowest(sources)
                sources ^= source
                squares = rules.destinations(setup, board, source)
                while squares:
                    turn = _extended(
                        setup, chain, structure, Action(source, lowest(squares)), weights
                    )
                    squares ^= lowest(squares)
                    if turn.position.counters.chain == 0:
                        if _may_keep(turns, kept, room, turn.value):
                            kept = _keep(turns, kept, room, turn)
                    elif _may_keep(longer, longer_count, _CHAIN_WIDTH, turn.value):
                        longer_count = _keep(longer, longer_count, _CHAIN_WIDTH, turn)
        chains, longer, chain_count = longer, chains, longer_count
    return kept


@routine
def _rollout(setup: LevelSetup, turn: Turn, policy: PlannerPolicy, key: int) -> int:
    """Play on greedily from a turn, through the spawns that `key` gives, and evaluate the end.

    A turn with no moves in it stands for using the special move.
    """
    weights = policy.weights
    position, spawning, earned = turn.position, turn.spawning, turn.earned
    action, own = turn.closing, mix(key, -1)
    turns_ended = 1 if bool(action.source) and position.counters.chain == 0 else 0
    while turns_ended <= policy.horizon:
        if action.source:
            # A new stream for each turn keeps the spawns alike across the rollouts being compared.
            board = rules.spawn(setup, position.board, spawning, mix(key, turns_ended))[0]
            if rules.is_won(board) and not rules.is_won(position.board):
                earned += win_value(setup, weights)
            position = Position(board, position.counters)
        else:
            position, own, _ = rules.play(setup, position, action, own)
            earned -= weights.special
        status = rules.status(setup, position)
        if status != PLAYING:
            earned += 0 if status == WON else weights.loss
            break
        action, own = choose_greedily(setup, position, weights, NO_FAULTS, own)
        if action.source:
            position, spawning, gained = try_move(setup, position, action, weights)
            earned += gained
            turns_ended += position.counters.chain == 0
    return earned + evaluate(setup, position.board, weights)


@kernel
def _openings_differ(turns: Slots[Turn], alive: int) -> bool:
    differ = False
    for index in range(1, alive):
        differ |= turns[index].opening != turns[0].opening
    return differ


@kernel
def _sort_by_total(turns: Slots[Turn], totals: Slots[int], alive: int) -> None:
    for start in range(1, alive):
        place = start
        while place > 0 and totals[place - 1] < totals[place]:
            totals[place - 1], totals[place] = totals[place], totals[place - 1]
            turns[place - 1], turns[place] = turns[place], turns[place - 1]
            place -= 1


@routine
def choose_by_planning(
    setup: LevelSetup, position: Position, policy: PlannerPolicy, stream: Stream
) -> tuple[Action, Stream]:
    special = _empty_turn(setup, position)
    if not rules.movable(setup, position.board):
        return special.opening, stream
    turns, totals = on_stack(special, _MOST_TURNS), on_stack(0, _MOST_TURNS)
    alive = _list_turns(setup, position, policy.weights, turns, min(policy.turns, _MOST_TURNS - 1))
    if rules.is_won(turns[0].position.board):
        return turns[0].opening, stream
    if rules.can_use_special(setup, position):
        turns[alive] = special
        alive += 1
    for index in range(alive):
        totals[index] = 0
    samples = policy.samples
    while _openings_differ(turns, alive):
        for _ in range(samples):
            stream, high, low = draw(stream)
            for index in range(alive):
                totals[index] += _rollout(setup, turns[index], policy, mix(high, low))
        _sort_by_total(turns, totals, alive)
        alive = (alive + 1) // 2
        samples += samples // 2
    return turns[0].opening, stream
