"""Best-first search for moves that bring a win nearer. It foresees no spawns, so it is fair."""

from typing import NamedTuple

import numpy as np

from kaligen.engine import rules
from kaligen.engine.geometry import touching
from kaligen.engine.jit.bits import (
    LAYERS,
    Bits,
    any_layer,
    count,
    first,
    in_layers,
    kinds_in,
    layer,
    lowest,
    single,
    stride,
    word,
)
from kaligen.engine.jit.compiler import kernel, routine
from kaligen.engine.jit.slots import Slots
from kaligen.engine.setup import SQUARE_CODES
from kaligen.engine.state import Action, Board, LevelSetup, Position
from kaligen.engine.stream import Stream, mix
from kaligen.players.distance import MOVE, distance
from kaligen.players.evaluation import shortage
from kaligen.players.greedy import some_of
from kaligen.players.memory import LONGEST_PLAN, PLAN, PLAN_LENGTH, has_seen
from kaligen.players.policies import Guide

# A piece tries every square that it can reach if they are this few, and otherwise a sample.
_FEW_SQUARES = 8
_SAMPLED_SQUARES = 3
# The penalty for a plan that passes through a board which the player has already seen.
_RETRACING = 2 * MOVE

# Nodes wait in one stack for each priority. The starting board has the middle priority.
_PRIORITIES = 1024
_NO_NODE = 0
# The columns of a node: its parent, its move, and the next node down in its stack.
_PARENT, _MOVE, _BELOW = range(3)


class PlanGoal(NamedTuple):
    distance: int  # the search ends at a board that is nearer to a win than this
    nodes: int  # or when it has tried this many moves


@kernel
def board_key(board: Board) -> int:
    key = 0
    for index in range(stride(board.pieces) ** 2 // 64):
        for kind in range(LAYERS):
            key = mix(key, word(layer(board.fits, kind), index))
    return key ^ count(board.wanted)


@kernel
def planned_move(like: Bits, code: int) -> Action:
    return Action(single(like, code // SQUARE_CODES), single(like, code % SQUARE_CODES))


@routine
def after_move(setup: LevelSetup, board: Board, move: Action, guide: Guide) -> tuple[Board, bool]:
    """The board before any spawn, and whether the player is barred from the move."""
    barred = guide.bars_unlocking and bool(move.source & rules.locked(setup, board))
    board = rules.shift(board, move)
    clearing = rules.complete(setup, board)
    if clearing.squares:
        board = rules.clear(setup, board, clearing)
    return board, barred or (guide.bars_groups and clearing.windows > 0)


@kernel
def spoils(setup: LevelSetup, before: Board, after: Board, guide: Guide) -> bool:
    """Whether a player with foresight sees that a move spends a piece which nothing can replace."""
    if setup.rules.spawn_rate > 0 or not guide.foresight:
        return False
    return count(after.pieces) < count(before.pieces) and shortage(setup, after) > shortage(
        setup, before
    )


@kernel
def _worth_trying(
    setup: LevelSetup, board: Board, source: Bits, stream: Stream
) -> tuple[Bits, Stream]:
    reachable = rules.destinations(setup, board, source)
    if count(reachable) <= _FEW_SQUARES:
        return reachable, stream
    kinds = in_layers(setup.squares, kinds_in(board.fits & source))
    knots = any_layer(board.fits & kinds) & board.knots & touching(board.wanted)
    aims = reachable & ((any_layer(setup.asks & kinds) & board.wanted) | touching(knots))
    aside, stream = some_of(reachable & ~aims, _SAMPLED_SQUARES, stream)
    return aims | aside, stream


@routine
def make_plan(
    setup: LevelSetup,
    position: Position,
    guide: Guide,
    goal: PlanGoal,
    memory: Slots[int],
    stream: Stream,
) -> tuple[int, Stream]:
    """Put in `memory` the moves to the nearest board found, and give that board's distance.

    The plan is empty if no board is nearer than the present one.
    """
    # A node holds only its last move. Replaying the moves to it is cheap next to expanding it.
    nodes = np.empty((goal.nodes + 1, 3), np.int32)
    tops = np.zeros(_PRIORITIES, np.int32)
    # For each board met, this holds the upper bits of its key plus the fewest moves to it.
    met = np.zeros(goal.nodes, np.int64)
    start = nearest = distance(setup, position.board)
    moves_left = rules.moves_left(setup.rules, position.counters.moves)
    node = best = size = priority = 0
    searching = True
    while True:
        board, depth, step = position.board, 0, node if searching else best
        while step:
            memory[PLAN + depth] = nodes[step, _MOVE]
            step, depth = int(np.int64(nodes[step, _PARENT])), depth + 1
        if not searching:
            memory[PLAN_LENGTH] = depth
            return nearest, stream
        for index in range(depth - 1, -1, -1):
            board, _ = after_move(
                setup, board, planned_move(board.pieces, memory[PLAN + index]), guide
            )
        depth += 1
        sources = rules.movable(setup, board)
        while sources:
            source = lowest(sources)
            sources ^= source
            squares, stream = _worth_trying(setup, board, source, stream)
            while bool(squares) and size < goal.nodes:
                move = Action(source, lowest(squares))
                squares ^= move.destination
                size += 1
                child, barred = after_move(setup, board, move, guide)
                key = board_key(child)
                slot, mark = (key & 0xFFFFFFFF) * goal.nodes >> 32, (key & ~0xFF) + depth
                if barred or 0 <= mark - met[slot] < LONGEST_PLAN:
                    continue
                met[slot] = mark
                if spoils(setup, board, child, guide):
                    continue
                # Without spawns, each unfilled square takes a move.
                unfilled = count(child.wanted & ~rules.locked(setup, child))
                if setup.rules.spawn_rate == 0 and depth + unfilled > moves_left:
                    continue
                far = 0 if rules.is_won(child) else distance(setup, child)
                nodes[size, _PARENT] = node
                nodes[size, _MOVE] = first(source) * SQUARE_CODES + first(move.destination)
                if far < nearest:
                    best, nearest = size, far
                rank = far - start + guide.haste * depth + _RETRACING * has_seen(memory, key)
                rank = max(rank + _PRIORITIES // 2, 0)
                if rank < _PRIORITIES and depth < min(moves_left, LONGEST_PLAN):
                    nodes[size, _BELOW], tops[rank] = tops[rank], size
                    priority = min(priority, rank)
        while priority < _PRIORITIES and tops[priority] == _NO_NODE:
            priority += 1
        searching = nearest >= goal.distance and size < goal.nodes and priority < _PRIORITIES
        if searching:
            node = int(np.int64(tops[priority]))
            tops[priority] = nodes[node, _BELOW]
