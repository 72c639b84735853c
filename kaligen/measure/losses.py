"""Why games were lost. Each loss gets one cause, worked out from the game's row of counts."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.state import TIMEOUT, WON
from kaligen.measure.stalls import stalled
from kaligen.players.ending import LOSS_FIELDS
from kaligen.players.games import GameRows

LossCause = Literal["flooded", "walled_in", "never_came", "spent", "out_of_moves", "no_progress"]

CAUSES: tuple[LossCause, ...] = get_args(LossCause)
"""Stored runs keep their counts in this order, so a new cause goes last."""
CAUSE_WORDS: dict[str, str] = {
    "flooded": "the board flooded",
    "walled_in": "a target square was walled in",
    "never_came": "a needed kind never came",
    "spent": "a needed kind was spent in groups",
    "out_of_moves": "moves ran out",
    "no_progress": "the player made no progress",
}
NO_CAUSE = -1

# After this many moves without progress, an obstacle is the cause even if it blocks few squares.
# A game that simply floods is over sooner than that.
_HELD_UP_MOVES = 15
_OBSTACLE_FIELDS = ("squares_left", "idle", *dict(LOSS_FIELDS))

_FLOODED, _WALLED_IN, _NEVER_CAME, _SPENT, _OUT_OF_MOVES, _NO_PROGRESS = range(len(CAUSES))


def loss_causes(rows: GameRows) -> NDArray[np.int8]:
    """For each game, the index of its cause in CAUSES, or NO_CAUSE for a win."""
    status, stalls = rows["status"], stalled(rows)
    hurried = (status == TIMEOUT) & ~stalls
    causes = np.full(rows.shape, _FLOODED, np.int8)
    causes[hurried], causes[stalls], causes[status == WON] = _OUT_OF_MOVES, _NO_PROGRESS, NO_CAUSE
    # An obstacle is a walled-in square or a missing kind. For speed, only the few games that
    # ended with one are examined further.
    hindered = np.flatnonzero(rows["shut_in"] | rows["missing"])
    facts = {name: rows[name].reshape(-1)[hindered] for name in _OBSTACLE_FIELDS}
    causes.flat[hindered] = _obstacles(facts, causes.flat[hindered])
    return causes


def _obstacles(rows: dict[str, NDArray[Any]], otherwise: NDArray[np.int8]) -> NDArray[np.int8]:
    def holds_most(name: str) -> NDArray[np.bool_]:
        return np.asarray(2 * rows[name].astype(np.int64) >= np.maximum(rows["squares_left"], 1))

    def decides(name: str) -> NDArray[np.bool_]:
        # A small obstacle is not the cause if the player was still filling other squares: that
        # game ran out of room or moves before the obstacle mattered.
        return holds_most(name) | ((rows[name] > 0) & (rows["idle"] >= _HELD_UP_MOVES))

    # If one of the missing kinds was never spent, saving the others would not have helped.
    spent = (rows["missing_kinds"] & ~rows["spent_kinds"]) == 0
    # Locked pieces can be moved, so a wall of them counts only if it cuts off at least half of
    # the unfilled squares.
    return np.select(
        [decides("walled"), decides("missing") & spent, decides("missing"), holds_most("shut_in")],
        [_WALLED_IN, _SPENT, _NEVER_CAME, _WALLED_IN],
        otherwise,
    )


def count_causes(rows: GameRows) -> NDArray[np.int64]:
    """Count the losses by [level, cause], from rows that are indexed by [level, game]."""
    slots = len(CAUSES) + 1
    places = np.arange(len(rows))[:, None] * slots + loss_causes(rows) - NO_CAUSE
    return np.bincount(places.ravel(), minlength=len(rows) * slots).reshape(-1, slots)[:, 1:]
