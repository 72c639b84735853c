"""A* over every legal action. If it runs to its end without a win, there is none.

A position is dropped only if its lower bound rules it out, or if the very same position, compared
in full, was reached in no more moves.
"""

from typing import Any, NamedTuple

import numpy as np

from kaligen.engine import rules
from kaligen.engine.jit.bits import Width, nothing
from kaligen.engine.jit.compiler import entry, kernel, routine
from kaligen.engine.jit.slots import Slots, in_buffer, new_buffer, on_stack
from kaligen.engine.level import MAX_TARGETS
from kaligen.engine.setup import coded_action
from kaligen.engine.state import Position
from kaligen.engine.stepping import MOST_LEGAL_ACTIONS, resume, write_actions
from kaligen.solve.bounds import NEVER, fewest_moves
from kaligen.solve.mechanics import CHAIN, uses_any
from kaligen.solve.nodes import (
    NO_LINK,
    Node,
    hash_of,
    heap_push,
    heap_replace_top,
    link_to,
    node_bytes,
    same_future,
    unwind,
)

# The memory for positions. The system allocates only the pages that the search touches.
MOST_BYTES = 256 << 20

_FREE = -1
_FIRST_INDEX_SIZE = 1 << 10
_PLACE_BITS = 32
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_BOUND_BITS = 8


class ExhaustiveResult(NamedTuple):
    actions: tuple[str, ...] | None
    """The shortest win found, if any."""
    finished: bool
    """Whether the search ran to its end. Then no win is shorter, or none is within the limit."""
    nodes: int
    positions: int
    met_limit: bool
    """Whether some line of play was dropped because it would take too many moves."""


def exhaustive_search(
    width: Width,
    games: Any,
    most_moves: int,
    nodes: int,
    first_win: bool = False,
    barred: int = 0,
    positions: int | None = None,
) -> ExhaustiveResult:
    """Look for the shortest win from `games[0]` that ends by move `most_moves`.

    No action may use one of the mechanics in `barred`. `positions` limits those that are stored.
    """
    room = positions or min(nodes + 1, MOST_BYTES // node_bytes(width))
    trail = np.empty(room, np.int64)
    link, finished, spent, stored, met_limit = search(
        width,
        games,
        most_moves,
        nodes,
        first_win,
        barred,
        new_buffer(node_bytes(width), room),
        trail,
        np.empty(room, np.int64),
        np.empty(max(_FIRST_INDEX_SIZE, 1 << (2 * room - 1).bit_length()), np.int32),
        np.empty(MOST_LEGAL_ACTIONS, np.int32),
    )
    actions = None if link == NO_LINK else unwind(trail, link)
    return ExhaustiveResult(actions, finished, spent, stored, met_limit)


@entry
def search(
    width: Width,
    games: Any,
    most_moves: int,
    most_nodes: int,
    first_win: bool,
    barred: int,
    buffer: Any,
    trail: Any,
    queue: Any,
    index: Any,
    codes: Any,
) -> tuple[int, bool, int, int, bool]:
    setup, start = resume(games[0], on_stack(nothing(width), MAX_TARGETS))
    root = Node(start.board, start.counters, games[0].stream, NO_LINK)
    store = in_buffer(root, buffer)
    store[0], trail[0], queue[0] = root, NO_LINK, _priority(root.counters.moves, 1, 0)
    stored = queued = 1
    index_size = _FIRST_INDEX_SIZE
    _build_index(store, stored, index, index_size)
    win, nodes, met_limit = NO_LINK, 0, False
    # Apart from the score, a chain matters only if it can earn a special move, or is barred.
    chains_matter = setup.rules.special_clears > 0 or barred & CHAIN != 0
    while queued > 0:
        soonest, moves, place = _read_priority(queue[0])
        if soonest > most_moves:
            break
        queued -= 1
        heap_replace_top(queue, queued, queue[queued])
        parent = store[place]
        if parent.counters.moves != moves:
            continue  # It has since been reached sooner, and queued again.
        position = Position(parent.board, parent.counters)
        for choice in range(write_actions(setup, position, codes)):
            if nodes == most_nodes or stored == len(trail) or queued == len(queue):
                return win, False, nodes, stored, met_limit
            nodes += 1
            action = coded_action(setup.squares, codes[choice])
            after, stream, outcome = rules.play(setup, position, action, parent.stream)
            if uses_any(setup, parent.board, action, outcome, barred):
                continue
            child = Node(after.board, after.counters, stream, link_to(place, codes[choice]))
            won = rules.is_won(child.board)
            bound = 0 if won else fewest_moves(setup, child.board, child.counters.credit)
            if child.counters.moves + bound > most_moves:
                met_limit |= bound != NEVER
                continue
            if won:
                win, most_moves = child.link, child.counters.moves - 1
                if first_win:
                    return win, False, nodes, stored, met_limit
                continue
            if 2 * stored >= index_size:
                index_size *= 2
                _build_index(store, stored, index, index_size)
            slot = _slot_of(chains_matter, store, index, index_size, child)
            if index[slot] == _FREE:
                index[slot] = stored
                stored += 1
            elif store[index[slot]].counters.moves <= child.counters.moves:
                continue
            store[index[slot]], trail[index[slot]] = child, child.link
            heap_push(queue, queued, _priority(child.counters.moves, bound, index[slot]))
            queued += 1
    return win, True, nodes, stored, met_limit


@kernel
def _priority(moves: int, bound: int, place: int) -> int:
    """The soonest possible win first, and among equals the position nearest to it."""
    return ((((moves + bound) << _BOUND_BITS) + bound) << _PLACE_BITS) + place


@kernel
def _read_priority(priority: int) -> tuple[int, int, int]:
    soonest, bound = divmod(priority >> _PLACE_BITS, 1 << _BOUND_BITS)
    return soonest, soonest - bound, priority & _PLACE_MASK


@kernel
def _slot_of(chains_matter: bool, store: Slots[Node], index: Any, size: int, node: Node) -> int:
    """Where the index holds this position, or else the free slot for it."""
    slot = hash_of(node) & (size - 1)
    while index[slot] != _FREE and not same_future(chains_matter, store[index[slot]], node):
        slot = (slot + 1) & (size - 1)
    return slot


@routine
def _build_index(store: Slots[Node], stored: int, index: Any, size: int) -> None:
    for slot in range(size):
        index[slot] = _FREE
    for place in range(stored):
        slot = hash_of(store[place]) & (size - 1)
        while index[slot] != _FREE:
            slot = (slot + 1) & (size - 1)
        index[slot] = place
