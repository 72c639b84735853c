"""What a run is asked to do, and the record of it that decides whether two runs are the same."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kaligen.engine.seeds import Seed, normal_seed
from kaligen.errors import InputError
from kaligen.formats.problems import shown
from kaligen.generate.sources import Source
from kaligen.measure.counts import MAX_GAMES
from kaligen.measure.ranks import level_ranks
from kaligen.players import Player
from kaligen.players.hurry import is_tight
from kaligen.version import deciding_versions, versions

PURPOSE = "simulate"
DEFAULT_GAMES = 100
DEFAULT_PLAYERS = "novice,casual,greedy"
# Each pair of a level and a player takes a line of levels.csv, and some 500 bytes of memory.
MAX_LEVEL_ROWS = 10_000_000

TableFormat = Literal["csv", "parquet", "none"]


@dataclass(frozen=True)
class RunRequest:
    sources: Sequence[Source]
    players: Sequence[Player]
    games: int
    """The number of games for each level and player."""
    seed: Seed = 0
    table: TableFormat = "csv"
    all_replays: bool = False
    solve: bool = True
    skill_curve: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """These and `picks` are already applied to the sources. They are here only to be stored."""
    picks: Sequence[str] = ()
    precision: float | None = None
    """The `--precision` for which the numbers of levels and games were picked, if any."""

    def __post_init__(self) -> None:
        if type(self.games) is not int or not 1 <= self.games <= MAX_GAMES:
            raise InputError(
                f"games is {shown(self.games)}; give a whole number from 1 to {MAX_GAMES:,}"
            )
        if not self.sources or not self.players:
            raise InputError("a run needs at least one source and one player")
        names = [player.name for player in self.players]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"two players are named {shown(repeated[0])}")
        if self.level_rows > MAX_LEVEL_ROWS:
            raise InputError(
                f"levels times players is {self.level_rows:,}, and one run can take "
                f"{MAX_LEVEL_ROWS:,}. Use fewer levels, or a run for each player"
            )

    @property
    def level_rows(self) -> int:
        return sum(map(len, self.sources)) * len(self.players)

    @cached_property
    def ranks(self) -> dict[str, list[tuple[int, ...]]]:
        """Each level's rank thresholds, by source. A list is empty if no level has any."""
        found = {it.name: [] if it.profile else [*map(level_ranks, it)] for it in self.sources}
        return {name: ranks if any(ranks) else [] for name, ranks in found.items()}

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that the results depend on, as JSON gives it back."""
        tight = any(map(is_tight, self.sources))
        settings = {
            "versions": versions(tight=tight),
            "seed": normal_seed(self.seed),
            "games": self.games,
            "options": {
                "table": self.table,
                "replays": "all" if self.all_replays else "few",
                "solve": self.solve,
                "skill_curve": self.skill_curve,
                **({"precision": self.precision} if self.precision else {}),
            },
            "players": {player.name: player.describe(tight=tight) for player in self.players},
            "sources": {source.name: self._describe(source) for source in self.sources},
        }
        return dict(json.loads(json.dumps(settings, allow_nan=False)))

    def _describe(self, source: Source) -> dict[str, Any]:
        """Stored levels are described only by a hash, so `--set` and `--level` are added."""
        asked: dict[str, Any] = (
            {} if source.profile else {"overrides": self.overrides, "picks": self.picks}
        )
        if ranks := self.ranks[source.name]:
            asked["ranks"] = hashlib.sha256(json.dumps(ranks).encode()).hexdigest()[:16]
        return source.describe() | {key: value for key, value in asked.items() if value}

    def differences(self, earlier: Mapping[str, Any]) -> list[str]:
        """In words, how the settings of an earlier run differ from ours."""
        before, after = (
            {key: run[key] for key in self.settings}
            | {"versions": deciding_versions(run["versions"])}
            for run in (earlier, self.settings)
        )
        names = (
            run | {key: list(run[key]) for key in ("players", "sources")} for run in (before, after)
        )
        found = differences(*names) or differences(before, after)
        return [f"{key} was {shown(old)}, and is {shown(new)}" for key, (old, new) in found.items()]


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, tuple[Any, Any]]:
    """The values that differ, by dotted key. None stands for a missing one."""
    found: dict[str, tuple[Any, Any]] = {}
    for key in {**before, **after}:
        old, new = before.get(key), after.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            found |= {f"{key}.{inner}": pair for inner, pair in differences(old, new).items()}
        elif old != new:
            found[key] = (old, new)
    return found
