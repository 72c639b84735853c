"""What each mechanic is worth: the same levels and seeds, played again without it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.analyze.features import is_among
from kaligen.engine.level import EMPTY, KNOTS
from kaligen.engine.records import LevelRecords
from kaligen.figures import Scope
from kaligen.measure.counting import count_games
from kaligen.measure.intervals import Estimate, estimate_rate
from kaligen.measure.performance import Performance, PerformanceChange
from kaligen.measure.trials import Trial, play_rows
from kaligen.players import Player
from kaligen.players.games import GameRows
from kaligen.progress import Progress
from kaligen.workers import Workers

RARE = 0.05
"""A mechanic that comes into play in fewer games than this share is flagged."""

# The column of a game's row that counts each mechanic's uses. Knots act just by being there.
_USES = {
    "embellishments": "embellishments_used",
    "special": "specials_used",
    "knots": None,
    "groups": "groups",
    "unlocking": "unlocks",
}


@dataclass(frozen=True)
class Without:
    outcome: Performance
    change: PerformanceChange
    """The figures without the mechanic, less those with it."""
    still_used: float
    """The share of games in which the player used it all the same, having no other move."""


@dataclass(frozen=True)
class Mechanic:
    name: str
    in_play: Estimate
    """The share of games in which the mechanic comes into play."""
    without: Without | None
    """None if the levels lack the mechanic, or the player cannot be barred from it."""
    is_absent: bool = False

    @property
    def is_rare(self) -> bool:
        return self.in_play.value < RARE

    def to_data(self) -> dict[str, Any]:
        data = {
            "mechanic": self.name,
            **self.in_play.to_data("in_play"),
            "rare": self.is_rare,
            "absent": self.is_absent,
            "without": None,
        }
        if without := self.without:
            figures = without.outcome.to_data() | without.change.to_data()
            return data | {"without": figures | {"still_used": without.still_used}}
        return data


def weigh_mechanics(
    trial: Trial,
    records: LevelRecords,
    rows: GameRows,
    scope: Scope,
    workers: Workers,
    progress: Progress,
) -> Iterator[Mechanic]:
    """`rows` are the games of `trial`, which plays `records`."""
    for name, column in _USES.items():
        used = _used(rows, records, column)
        in_play = estimate_rate(used.sum(axis=1), trial.games, scope)
        if name in _REMOVALS:
            changed = records.copy()
            _REMOVALS[name](changed)
            if np.array_equal(changed, records):
                yield Mechanic(name, in_play, None, is_absent=True)
                continue
            variant = replace(trial, levels=changed)
        elif trial.player.weights:
            changed, variant = records, replace(trial, player=_barred(trial.player, name))
        else:
            yield Mechanic(name, in_play, None)
            continue
        progress.start(f"Playing without {name}", variant.size)
        after = play_rows(variant, workers, progress)
        still_used = float(_used(after, changed, column).mean())
        outcome, change = (
            Performance.of(count_games(after), scope),
            PerformanceChange.between(rows, after, scope),
        )
        yield Mechanic(name, in_play, Without(outcome, change, still_used))


def _used(rows: GameRows, records: LevelRecords, column: str | None) -> NDArray[np.bool_]:
    if column:
        return rows[column].astype(np.bool_)
    has_knots = is_among(records["letters"], KNOTS).any(axis=(1, 2))
    return np.broadcast_to(np.reshape(has_knots, (-1, 1)), rows.shape)


def _barred(player: Player, name: str) -> Player:
    return player.barred(groups=name == "groups", unlocking=name == "unlocking")


def _remove_embellishments(records: LevelRecords) -> None:
    _remove_letters(records, "E")
    weights = records["rules"]["weights"]
    weights[:, -1] = 0
    weights[~weights.any(axis=1), :-1] = 1  # something must spawn


def _remove_special(records: LevelRecords) -> None:
    records["rules"]["special_clears"] = 0


def _remove_letters(records: LevelRecords, letters: str) -> None:
    records["letters"][is_among(records["letters"], letters)] = ord(EMPTY)


_REMOVALS: dict[str, Callable[[LevelRecords], None]] = {
    "embellishments": _remove_embellishments,
    "special": _remove_special,
    "knots": lambda records: _remove_letters(records, KNOTS),
}
