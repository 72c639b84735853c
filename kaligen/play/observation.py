"""What an agent sees of a game: what a person would, and nothing of the stream of spawns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.game import Game
from kaligen.engine.level import EMPTY, KINDS, KNOTS, MAX_MOVES, MAX_SPAWN_RATE, MAX_TARGETS, PIECES
from kaligen.engine.notation import parse_square
from kaligen.engine.rules import moves_left

Observation = dict[str, NDArray[Any]]

_CONTENTS = EMPTY + PIECES + KNOTS
PLANES = (
    "empty",
    *PIECES,
    *KNOTS,
    *(f"asks {kind}" for kind in KINDS),
    "locked",
    "joins right",
    "joins below",
)
COUNTERS = {
    "targets_left": MAX_TARGETS,
    "specials": MAX_MOVES,
    "chain": MAX_MOVES,
    "moves_left": MAX_MOVES,
    "spawn_rate": MAX_SPAWN_RATE,
}
COUNTER_LIMITS = np.array(list(COUNTERS.values()), np.float32)

_PLANE = {name: index for index, name in enumerate(PLANES)}
_CONTENT_BYTES = np.frombuffer(_CONTENTS.encode("ascii"), np.uint8).reshape(-1, 1, 1)


def observe(game: Game, shape: tuple[int, int]) -> Observation:
    level = game.level
    board = np.zeros((len(PLANES), *shape), np.int8)
    letters = np.frombuffer("".join(game.board).encode("ascii"), np.uint8)
    contents = letters.reshape(level.height, level.width) == _CONTENT_BYTES
    board[: len(_CONTENTS), : level.height, : level.width] = contents
    for square in game.locked():
        board[_PLANE["locked"], *parse_square(square)] = 1
    for target in game.targets:
        asks = {(row, column): kind for row, column, kind in target.squares()}
        for (row, column), kind in asks.items():
            board[_PLANE[f"asks {kind}"], row, column] = 1
            # These two tell apart targets that touch.
            board[_PLANE["joins right"], row, column] = (row, column + 1) in asks
            board[_PLANE["joins below"], row, column] = (row + 1, column) in asks
    left = moves_left(level.rules, game.moves)
    counters = (game.targets_left, game.specials, game.chain, left, level.rules.spawn_rate)
    return {"board": board, "counters": np.array(counters, np.float32)}
