"""What both searches store: positions, the way back to the start, and a priority queue."""

from typing import Any, NamedTuple

from kaligen.engine.jit.bits import LAYERS, Width, in_layers, nothing, stride, word
from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.jit.slots import size_of
from kaligen.engine.setup import SPECIAL_CODE, action_text
from kaligen.engine.state import START_COUNTERS, Board, Counters
from kaligen.engine.stream import Stream, mix

# A search keeps a *trail*: an array of links, from which a winning line is read backwards. A link
# holds an action's code in its low bits, and in the rest the index in the trail of the link before
# it. The starting position has index 0.
NO_LINK = -1
_CODE_BITS = 17
_HASH_FACTOR = 0x2545F4914F6CDD1D


class Node(NamedTuple):
    board: Board
    counters: Counters
    stream: Stream
    link: int


@entry
def node_bytes(width: Width) -> int:
    none = nothing(width)
    return size_of(Node(Board(in_layers(none, 0), none, none, none), START_COUNTERS, 0, NO_LINK))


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
def same_future(chains_matter: bool, one: Node, other: Node) -> bool:
    """Whether the same actions win from both. The move counts may differ."""
    a, b = one.board, other.board
    if a.fits != b.fits or a.pieces != b.pieces or a.knots != b.knots or a.wanted != b.wanted:
        return False
    s, t = one.counters, other.counters
    if one.stream != other.stream or s.credit != t.credit or s.specials != t.specials:
        return False
    return not chains_matter or (s.chain == t.chain and s.chain_total == t.chain_total)


# A binary heap of numbers in the first `size` places of an array, with the least on top.


@kernel
def heap_push(heap: Any, size: int, key: int) -> None:
    place = size
    while place > 0 and heap[(place - 1) >> 1] > key:
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    heap[place] = key


@kernel
def heap_replace_top(heap: Any, size: int, key: int) -> None:
    place, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += heap[child + 1] < heap[child]
        if key <= heap[child]:
            break
        heap[place] = heap[child]
        place, child = child, 2 * child + 1
    heap[place] = key
