"""Sorting a few numbers in kernels, greatest first."""

from kaligen.engine.jit.compiler import kernel
from kaligen.engine.jit.slots import Slots

# The compiler compares this many numbers at once.
SORT_BLOCK = 16

_LEAST = -(2**63)


@kernel
def add_ranked(ranked: Slots[int], filled: int, key: int) -> None:
    """A step of insertion sort, without a branch that could be mispredicted."""
    for place in range(filled):
        ranked[place], key = max(ranked[place], key), min(ranked[place], key)
    ranked[filled] = key


@kernel
def sort_into(ranked: Slots[int], keys: Slots[int], size: int) -> None:
    """Sort `keys` into `ranked`. They must all differ, and have room for SORT_BLOCK more.

    A key's place is the number of greater keys, and counting those is quicker than moving keys.
    """
    for index in range(SORT_BLOCK):
        keys[size + index] = _LEAST
    whole_blocks = (size + SORT_BLOCK - 1) & -SORT_BLOCK
    for index in range(size):
        place = 0
        for other in range(whole_blocks):
            place += keys[other] > keys[index]
        ranked[place] = keys[index]
