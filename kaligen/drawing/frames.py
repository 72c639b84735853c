"""What each action of a game changed, in the compact form that the browser's viewer reads."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.drawing.position import LOCKED_CODES, position_of
from kaligen.engine.game import Game, play_actions
from kaligen.engine.level import GAP, MAX_SIDE, PIECES
from kaligen.engine.playback import SCORED, STEP_RECORD

Frame = list[Any]
"""A page may hold thousands, so each is a bare list of changes, without the empty items at its
end. `readStep` in steps.js names the items."""

_ACTIONS_AT_ONCE = 1024
# A square's code, by whether it is locked and by its letter in a step's record.
_CODES = np.tile(np.arange(256, dtype=np.uint8), (2, 1))
_CODES[:, 0] = ord(GAP)
_CODES[1, list(PIECES.encode())] = list(LOCKED_CODES.encode())


def play_frames(game: Game, actions: Sequence[str]) -> tuple[list[Frame], list[dict[str, int]]]:
    """Play the actions. Gives a frame for each, and its points as in `Step.scored`."""
    frames: list[Frame] = []
    scored: list[dict[str, int]] = []
    for start in range(0, len(actions), _ACTIONS_AT_ONCE):
        batch, before = actions[start : start + _ACTIONS_AT_ONCE], position_of(game)
        steps = np.zeros(len(batch), STEP_RECORD)
        play_actions(game, batch, steps)
        firsts = [min(target) for target in before.targets]
        frames += _frames(steps, before.width, before.codes, firsts)
        for points in steps[list(SCORED)].tolist():
            scored.append({name: some for name, some in zip(SCORED, points, strict=True) if some})
    return frames, scored


def _frames(steps: NDArray[np.void], width: int, start: str, firsts: list[int]) -> Iterator[Frame]:
    """`start` has the codes before the first step, and `firsts` each target's first square."""

    def by_square(name: str) -> NDArray[np.uint8]:
        return steps[name][:, : len(start) // width, :width].reshape(len(steps), -1)

    codes = _CODES[by_square("locked"), by_square("letters")]
    earlier = np.vstack([np.frombuffer(start.encode(), np.uint8), codes[:-1]])
    rows, columns = np.divmod(steps["path"][:, : steps["path_length"].max()], MAX_SIDE)
    grids = ("spawned", "cleared", "finished", "spawn_cleared")
    for numbers, path, now, changed, spawned, emptied, finished, spawn_cleared in zip(
        steps[["score", "specials", "link", "target", "group", "path_length"]].tolist(),
        (rows * width + columns).tolist(),
        (each.tobytes().decode() for each in codes),
        _marked(codes != earlier),
        *(_marked(by_square(name)) for name in grids),
        strict=True,
    ):
        score, specials, link, target, group, length = numbers
        frame = [
            score,
            corners(path[:length]),
            changed,
            "".join([now[square] for square in changed]),
            spawned,
            specials,
            emptied if length else [],
            link,
            target + group,
            finished and [square for square in firsts if square in finished],
            spawn_cleared,
            [] if length else emptied,
        ]
        while frame and not frame[-1]:
            frame.pop()
        yield frame


def _marked(marks: NDArray[Any]) -> list[list[int]]:
    """For each row, the columns that are not zero."""
    rows, columns = marks.nonzero()
    found, ends = columns.tolist(), rows.searchsorted(np.arange(len(marks) + 1)).tolist()
    return [found[start:stop] for start, stop in pairwise(ends)]


def corners(path: Sequence[int]) -> list[int]:
    """The ends of a path, and the squares where it turns."""
    if len(path) < 3:
        return list(path)
    turns = [b for a, b, c in zip(path, path[1:], path[2:], strict=False) if b - a != c - b]
    return [path[0], *turns, path[-1]]
