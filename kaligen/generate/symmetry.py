"""When two levels are the same puzzle."""

from collections.abc import Iterator
from functools import cache
from operator import itemgetter

import numpy as np

from kaligen.engine.level import EMPTY, GAP, KINDS, Level

_TARGET_MARKS = "0123456789!#$%&*"


def canonical_key(level: Level) -> str:
    """Equal for levels that differ only by rotation, reflection or a renaming of kinds.

    Only the board and the targets count: the rules, seed and name do not, and nor does a
    border of gaps.
    """
    letters = "".join(level.board)
    asks, marks = [EMPTY] * len(letters), [EMPTY] * len(letters)
    for mark, target in zip(_TARGET_MARKS, level.targets, strict=False):
        for row, column, kind in target.squares():
            asks[row * level.width + column] = kind
            marks[row * level.width + column] = mark
    keys = []
    for width, order in _views(level.width, *_bounds(level)):
        view = itemgetter(*order)
        text = "".join(view(letters) + view(asks) + view(marks))
        keys.append(f"{width}:{text.translate(dict(_renaming(text)))}")
    return min(keys)


def _bounds(level: Level) -> tuple[range, range]:
    """The rows and the columns from the first to the last that has a square."""
    rows = [index for index, row in enumerate(level.board) if row.strip(GAP)]
    left = min(len(row) - len(row.lstrip(GAP)) for row in level.board)
    right = max(len(row.rstrip(GAP)) for row in level.board)
    return range(rows[0], rows[-1] + 1), range(left, right)


@cache
def _views(width: int, rows: range, columns: range) -> list[tuple[int, list[int]]]:
    """The width and the order of squares in each of the eight ways to lay a board down."""
    grid = np.add.outer(np.array(rows) * width, np.array(columns))
    turned = [np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)]
    return [(view.shape[1], view.ravel().tolist()) for view in turned]


def _renaming(text: str) -> Iterator[tuple[int, str]]:
    """Name kinds and targets in the order in which they first appear."""
    for old, new in zip(sorted(KINDS, key=text.upper().find), KINDS, strict=True):
        yield ord(old), new
        yield ord(old.lower()), new.lower()
    marks = sorted(filter(text.__contains__, _TARGET_MARKS), key=text.find)
    yield from zip(map(ord, marks), _TARGET_MARKS, strict=False)
