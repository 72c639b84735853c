"""What a player remembers of a game from one move to the next, as a row of numbers."""

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.jit.compiler import kernel
from kaligen.engine.jit.slots import Slots, new_buffer

LONGEST_PLAN = 64
_BOARDS = 1024

(
    STARTED,  # 0 until the player first thinks about its progress
    RECORD,  # the least distance from a win so far, adjusted for spawns and clearings
    IDLE,  # moves since that record
    DELAY,  # further idle moves before a search, because the last ones failed
    LEFT_KEY,  # the key of the board as the player's last move left it
    LEFT_DISTANCE,  # that board's distance from a win
    PLAN_LENGTH,
    PLAN,  # where the plan's moves begin, with the last move first
) = range(8)
_SEEN = PLAN + LONGEST_PLAN

MEMORY_SIZE = _SEEN + _BOARDS
"""Make a memory with `on_stack(0, MEMORY_SIZE)`, and `forget` it before each game."""


def blank_memory() -> NDArray[np.uint8]:
    """A memory that Python can pass from one kernel to the next. They open it with `in_buffer`."""
    return np.zeros_like(new_buffer(np.int64().itemsize, MEMORY_SIZE))


@kernel
def forget(memory: Slots[int]) -> None:
    memory[STARTED] = memory[PLAN_LENGTH] = 0


@kernel
def start(memory: Slots[int], key: int, distance: int) -> None:
    for index in range(MEMORY_SIZE):
        memory[index] = 0
    memory[STARTED], memory[LEFT_KEY] = 1, key
    memory[RECORD] = memory[LEFT_DISTANCE] = distance


@kernel
def remember(memory: Slots[int], key: int) -> None:
    """Note a board as seen. It may take the slot of an earlier board, which is then forgotten."""
    memory[_SEEN + key % _BOARDS] = key


@kernel
def has_seen(memory: Slots[int], key: int) -> bool:
    return memory[_SEEN + key % _BOARDS] == key
