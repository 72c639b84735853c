"""Beam search: move by move, keep only the most promising positions. It proves nothing."""

from typing import Any, NamedTuple

import numpy as np

from kaligen.engine import rules
from kaligen.engine.jit.bits import Width, count, nothing
from kaligen.engine.jit.compiler import entry
from kaligen.engine.jit.slots import in_buffer, new_buffer, on_stack
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.setup import action_code
from kaligen.engine.state import Position
from kaligen.engine.stepping import resume
from kaligen.engine.stream import mix
from kaligen.solve.bounds import is_starved
from kaligen.solve.candidates import MOST_CANDIDATES, Breadth, list_candidates
from kaligen.solve.estimate import Costs, further_cost, rough_cost
from kaligen.solve.mechanics import uses_any
from kaligen.solve.nodes import (
    NO_LINK,
    Node,
    hash_of,
    heap_push,
    heap_replace_top,
    link_to,
    node_bytes,
    unwind,
)

MOST_KEPT = 1 << 16
_MOST_LINKS = 1 << 23
_SLOT_BITS = 20
_SLOT_MASK = (1 << _SLOT_BITS) - 1
_TIE_BITS = 8
# A layer has room for twice the positions kept, because special moves add positions to it.
_ROOM = 2


class Beam(NamedTuple):
    """The settings of one pass."""

    kept: int  # how many positions are kept after each move
    most_moves: int  # the longest win worth finding, counted from the start of the level
    patience: int  # moves without a new best, after which the pass gives up
    nodes: int
    barred: int = 0  # the mechanics that no action may use, with a bit for each


class _Memory(NamedTuple):
    layer: Any
    next_layer: Any
    ranking: Any  # a heap of the next layer's slots, with the worst on top
    seen: Any  # the hashes of positions already kept; a collision only loses a position
    trail: Any


def beam_search(
    width: Width, games: Any, beam: Beam, breadth: Breadth, costs: Costs
) -> tuple[tuple[str, ...] | None, int]:
    """Actions that win from `games[0]`, if any were found, and the nodes spent."""
    room = _ROOM * beam.kept + 1
    memory = _Memory(
        new_buffer(node_bytes(width), room),
        new_buffer(node_bytes(width), room),
        np.empty(beam.kept, np.int64),
        np.zeros(64 << min(beam.kept.bit_length(), 14), np.int64),
        np.empty(min(beam.nodes + 1, room * (beam.most_moves + 1), _MOST_LINKS), np.int64),
    )
    # numba takes far longer to pass a named tuple to a kernel than a plain one.
    link, nodes = _search(width, games, tuple(beam), tuple(breadth), tuple(costs), *memory)
    return None if link == NO_LINK else unwind(memory.trail, link), nodes


@entry
def _search(
    width: Width,
    games: Any,
    beam_values: Any,
    breadth_values: Any,
    cost_values: Any,
    layer_buffer: Any,
    next_buffer: Any,
    ranking: Any,
    seen: Any,
    trail: Any,
) -> tuple[int, int]:
    beam, breadth, costs = Beam(*beam_values), Breadth(*breadth_values), Costs(*cost_values)
    setup, start = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    root = Node(start.board, start.counters, games[0].stream, NO_LINK)
    layer, next_layer = in_buffer(root, layer_buffer), in_buffer(root, next_buffer)
    actions = on_stack(rules.special_action(setup), MOST_CANDIDATES)
    layer[0] = root
    size, nodes, links = 1, 0, 0
    fewest_unfilled, give_up_at = count(setup.squares) + 1, 0
    for moves in range(start.counters.moves, beam.most_moves):
        index = kept = 0
        while index < size:
            if links == len(trail):
                return NO_LINK, nodes
            parent = layer[index]
            index += 1
            trail[links] = parent.link
            links += 1
            unfilled = count(parent.board.wanted & ~rules.locked(setup, parent.board))
            if unfilled < fewest_unfilled:
                fewest_unfilled, give_up_at = unfilled, moves + beam.patience
            position = Position(parent.board, parent.counters)
            for choice in range(
                list_candidates(setup, position, breadth, mix(beam.kept, links), actions)
            ):
                if nodes == beam.nodes:
                    return NO_LINK, nodes
                nodes += 1
                action = actions[choice]
                after, stream, outcome = rules.play(setup, position, action, parent.stream)
                if uses_any(setup, parent.board, action, outcome, beam.barred):
                    continue
                child = Node(
                    after.board, after.counters, stream, link_to(links - 1, action_code(action))
                )
                if rules.is_won(child.board):
                    return child.link, nodes
                if not action.source:
                    # A special move is not counted, so its result joins this very layer.
                    if size <= _ROOM * beam.kept:
                        layer[size] = child
                        size += 1
                    continue
                full = kept == beam.kept
                worst = -(ranking[0] >> _SLOT_BITS) >> _TIE_BITS
                cost = rough_cost(setup, child, costs)
                if (full and cost > worst) or is_starved(setup, child.board):
                    continue
                key = hash_of(child)
                if seen[key & (len(seen) - 1)] == key:
                    continue
                cost += further_cost(setup, child, costs)
                # The hash breaks ties, so that no corner of the board is favoured.
                rank = -((cost << _TIE_BITS) + ((key >> 40) & ((1 << _TIE_BITS) - 1))) << _SLOT_BITS
                if not full:
                    next_layer[kept] = child
                    heap_push(ranking, kept, rank + kept)
                    kept += 1
                elif rank > ranking[0]:
                    slot = ranking[0] & _SLOT_MASK
                    next_layer[slot] = child
                    heap_replace_top(ranking, kept, rank + slot)
                else:
                    continue
                seen[key & (len(seen) - 1)] = key
        if kept == 0 or moves >= give_up_at:
            break
        # Sort the layer best first. Good children then fill the heap early, and most later ones
        # are dropped on their rough cost alone.
        for size in range(kept - 1, -1, -1):
            layer[size] = next_layer[ranking[0] & _SLOT_MASK]
            heap_replace_top(ranking, size, ranking[size])
        size = kept
    return NO_LINK, nodes
