"""Levels measured at some skills of the dial, and read off at any skill between them."""

import hashlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import PchipInterpolator

from kaligen.measure.intervals import Floats
from kaligen.players import Player, load_player

LOWER_RUNGS = tuple(tenths / 10 for tenths in range(11))
UPPER_RUNGS = (1.25, 1.5, 1.75, 2.0)
"""A game at one of these costs up to 25 of `greedy`'s, so each is played only if it is needed."""
RUNGS = (*LOWER_RUNGS, *UPPER_RUNGS)


def bot_at(skill: float) -> Player:
    return load_player(f"skill={skill:g}")


class Curves:
    """A cubic through each row's values at the rungs. It never overshoots, and is flat beyond."""

    def __init__(self, rungs: Sequence[float] | Floats, values: Floats) -> None:
        if len(rungs) == 1:
            rungs, values = [rungs[0], rungs[0] + 1], np.repeat(values, 2, axis=1)
        self._rungs = np.asarray(rungs, np.float64)
        self._terms = PchipInterpolator(self._rungs, values, axis=1).c  # [power, piece, row]

    def at(self, skills: ArrayLike) -> Floats:
        """By [row, skill], for one list of skills or a list for each row."""
        rungs = self._rungs
        held = np.clip(skills, rungs[0], rungs[-1])
        piece = np.minimum(np.searchsorted(rungs, held, side="right"), len(rungs) - 1) - 1
        rows, beyond = np.arange(self._terms.shape[2])[:, None], held - rungs[piece]
        cube, square, line, start = self._terms[:, piece, rows]
        values: Floats = ((cube * beyond + square) * beyond + line) * beyond + start
        return values


def balanced_signs(replicates: int, levels: int, rungs: int) -> Floats:
    """1 or -1 by [replicate, level, rung], for a power of two of replicates.

    Moving each measured win rate by its error in these directions shows how the bots' luck moves
    any result. They are columns of a Hadamard matrix, so they cancel better than random signs.
    """
    cells = levels * rungs
    columns = 1 + np.arange(cells) % (replicates - 1)
    # Cells that share a column must not all move together.
    flips = np.frombuffer(hashlib.shake_128(b"signs").digest(cells), np.uint8)
    odd = (np.bitwise_count(np.arange(replicates)[:, None] & columns) + flips) % 2
    signs: Floats = (1.0 - 2 * odd).reshape(replicates, levels, rungs)
    return signs
