"""Numbers that describe a level's start, with no game played."""

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import EMPTY, GAP, KINDS, KNOTS, MAX_SIDE
from kaligen.engine.records import LevelRecords
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.measure.intervals import Floats

Grids = NDArray[np.bool_]
"""[level, row, column]"""

FEATURES = {
    "open_space": "share of squares that are empty",
    "target_squares": "target squares",
    "blocked_squares": "blocked target squares",
    "fitting_distance": "steps to the nearest fitting piece",
    "missing_pieces": "pieces missing for the targets",
    "closed_sides": "closed sides of targets",
    "knots": "knots",
    "spawn_rate": "spawn rate",
}

_BATCH = 4096


def level_features(records: LevelRecords) -> dict[str, Floats]:
    parts = [_features(records[at : at + _BATCH]) for at in range(0, len(records), _BATCH)]
    return {name: np.concatenate([part[name] for part in parts], dtype=float) for name in FEATURES}


def is_among(letters: NDArray[np.uint8], wanted: str) -> Grids:
    return np.isin(letters, list(wanted.encode("ascii")))


def _features(records: LevelRecords) -> dict[str, NDArray[np.number]]:
    letters, asks = records["letters"], records["asks"]
    empty, knots, wild = (is_among(letters, wanted) for wanted in (EMPTY, KNOTS, "E"))
    squares = (letters > 0) & ~is_among(letters, GAP)
    targets = asks > 0
    locked = targets & ((letters == asks) | wild)
    unfilled = targets & ~locked
    # Where no fitting piece exists, the distance is just beyond the board's longest.
    farthest = (records["width"].astype(int) + records["height"])[:, None, None]
    distances, short = np.zeros(letters.shape), np.zeros(len(records), int)
    for kind in KINDS.encode("ascii"):
        asked, own = unfilled & (asks == kind), (letters == kind) & ~locked
        distances += asked * np.minimum(_distances(own | (wild & ~locked)), farthest)
        short += np.maximum(_count(asked) - _count(own), 0)
    return {
        "open_space": _count(empty) / _count(squares),
        "target_squares": _count(targets),
        "blocked_squares": _count(unfilled & ~empty),
        "fitting_distance": distances.sum(axis=(1, 2)) / _count(unfilled),
        "missing_pieces": np.maximum(short - _count(wild & ~locked), 0),
        "closed_sides": _closed_sides(targets, knots | ~squares),
        "knots": _count(knots),
        "spawn_rate": records["rules"]["spawn_rate"] / RATE_UNIT,
    }


def _count(grids: Grids) -> NDArray[np.intp]:
    counts: NDArray[np.intp] = np.count_nonzero(grids, axis=(1, 2))
    return counts


def _distances(sources: Grids) -> NDArray[np.int16]:
    """Steps along rows and columns to the nearest source, whatever is in the way."""
    steps = np.where(sources, 0, 4 * MAX_SIDE).astype(np.int16)
    for view in (steps, steps[:, ::-1], steps.swapaxes(1, 2), steps.swapaxes(1, 2)[:, ::-1]):
        for line in range(1, MAX_SIDE):
            np.minimum(view[:, line], view[:, line - 1] + 1, out=view[:, line])
    return steps


def _closed_sides(targets: Grids, closed: Grids) -> NDArray[np.intp]:
    rim = np.pad(closed, [(0, 0), (1, 1), (1, 1)], constant_values=True)
    neighbours = (rim[:, :-2, 1:-1], rim[:, 2:, 1:-1], rim[:, 1:-1, :-2], rim[:, 1:-1, 2:])
    sides: NDArray[np.intp] = np.sum([_count(targets & each) for each in neighbours], axis=0)
    return sides
