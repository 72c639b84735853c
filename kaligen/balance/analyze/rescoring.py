"""Trying other score settings on levels, and on games that were already played."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.level import MAX_POINTS, RULE_SETTINGS
from kaligen.engine.records import LevelRecords
from kaligen.engine.rules import win_bonus
from kaligen.measure.counting import won
from kaligen.players.games import GameRows

MOVE, SPARE_MOVE, WIN, CHAIN = "score.move", "score.spare_move", "score.win", "score.chain"

ScoreSettings = Mapping[str, int | str]

_LEADING_DIGITS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 80)
_ROUND_POINTS = [
    1,
    2,
    5,
    *(n * 10**power for power in range(8) for n in _LEADING_DIGITS),
    MAX_POINTS,
]


def values_of(records: LevelRecords, key: str) -> NDArray[np.int64]:
    """A rule setting's value on each level."""
    values: NDArray[np.int64] = records["rules"][RULE_SETTINGS[key].name]
    return values


def with_settings(records: LevelRecords, settings: ScoreSettings) -> LevelRecords:
    changed = records.copy()
    for key, value in settings.items():
        values_of(changed, key)[:] = RULE_SETTINGS[key].type.encode(value)
    return changed


def win_bonuses(rows: GameRows, records: LevelRecords) -> NDArray[np.int64]:
    """What each game, by [level, game], would be paid under `records` if it ended in a win."""
    rules: Any = records["rules"][:, None].view(np.recarray)
    moves: Any = rows["moves"]
    return np.asarray(win_bonus(rules, moves))


def rescored(rows: GameRows, records: LevelRecords) -> NDArray[np.int64]:
    """The scores of the same games, had moves and wins been paid as in `records`."""
    points = rows["score"] + rows["move_cost"] - rows["win_bonus"]
    costs = values_of(records, MOVE)[:, None] * rows["moves"]
    return np.asarray(points - costs + won(rows) * win_bonuses(rows, records))


def round_points(least: int, is_enough: Callable[[int], bool] = lambda _: True) -> int | None:
    """The lowest round number of points, from `least` up, that is enough.

    The search halves the range, so every number above one that is enough must be enough too.
    """
    choices = [points for points in _ROUND_POINTS if points >= least]
    place = bisect_left(choices, True, key=is_enough)
    return choices[place] if place < len(choices) else None
