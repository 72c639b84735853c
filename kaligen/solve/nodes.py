"""What both searches store: positions, the way back to the start, and a priority queue."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.bits import LAYERS, NARROW, WIDE, Width, stride, word
from kaligen.engine.compiler import kernel
from kaligen.engine.setup import SPECIAL_CODE, action_text
from kaligen.engine.state import Board, Counters, KernelRules
from kaligen.engine.stream import Stream, mix

# A link is an action's code, and above it the place in the trail of the link before.
# The start is at place 0.
NO_LINK = -1
_CODE_BITS = 17
_HASH_FACTOR = 0x2545F4914F6CDD1D


class Node(NamedTuple):
    board: Board
    counters: Counters
    stream: Stream
    link: int


# With padding. A test compares these with what the compiler says.
NODE_BYTES = {NARROW: 128, WIDE: 384}


def node_buffer(width: Width, nodes: int) -> NDArray[np.uint8]:
    """Room for `in_buffer` to align and hold that many nodes."""
    return np.empty((nodes + 1) * NODE_BYTES[width], np.uint8)


@kernel
def link_to(place: int, code: int) -> int:
    return (place << _CODE_BITS) + code - SPECIAL_CODE


def unwind(trail: Any, link: int) -> tuple[str, ...]:
    """The actions from the start, up to and including that of `link`."""
    backwards = []
    while link != NO_LINK:
        place, code = divmod(link, 1 << _CODE_BITS)
        backwards.append(action_text(code + SPECIAL_CODE))
        link = int(trail[place])
    return tuple(reversed(backwards))


@kernel
def hash_of(node: Node) -> int:
    fits = node.board.fits
    key = node.stream + node.counters.credit + (node.counters.specials << 10)
    for index in range(LAYERS * stride(fits) * stride(fits) // 64):
        key = (key ^ (key >> 32) ^ word(fits, index)) * _HASH_FACTOR
        key ^= key >> 29
    return mix(key, 0)


@kernel
def same_future(settings: KernelRules, one: Node, other: Node) -> bool:
    """Whether the same actions win from both. The move counts may differ."""
    a, b = one.board, other.board
    if a.fits != b.fits or a.pieces != b.pieces or a.knots != b.knots or a.wanted != b.wanted:
        return False
    s, t = one.counters, other.counters
    if one.stream != other.stream or s.credit != t.credit or s.specials != t.specials:
        return False
    # Apart from the score, a chain matters only for the special move that it may earn.
    return settings.special_clears == 0 or (s.chain == t.chain and s.chain_total == t.chain_total)


@kernel
def push(heap: Any, size: int, key: int) -> None:
    place = size
    while place > 0 and heap[(place - 1) >> 1] > key:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = key


@kernel
def replace_top(heap: Any, size: int, key: int) -> None:
    place, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += heap[child + 1] < heap[child]
        if key <= heap[child]:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = key
