"""A binary heap of numbers in the first `size` places of an array, with the least on top."""

from typing import Any

from kaligen.engine.compiler import kernel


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
