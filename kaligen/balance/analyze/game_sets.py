"""Games on a source for fitting and judging a farmer, none of them used twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, decode_level
from kaligen.engine.seeds import Seed
from kaligen.generate import generate_records
from kaligen.generate.generator import level_name
from kaligen.generate.sources import Source
from kaligen.measure.trials import Trial
from kaligen.players import Player

LONGEST_GAME = 1000
"""A farmer that could go on for ever must stop somewhere."""


@dataclass(frozen=True, eq=False)
class GameSet:
    records: LevelRecords
    indexes: Sequence[int]
    """Of the levels, in their source."""
    games: int
    seed: Seed
    purpose: str

    def trial(self, player: Player) -> Trial:
        return Trial(self.records, player, self.seed, self.purpose, self.games)


class GameSupply:
    """A profile gives new levels each time. Stored levels come round again, with new games."""

    def __init__(self, source: Source, records: LevelRecords, seed: Seed) -> None:
        self._source, self._records, self._seed = source, records, seed
        self._drawn = 0

    @property
    def prize(self) -> float:
        """The most that a target or a group is worth, on average over the levels."""
        rules = self._records["rules"]
        points = [rules[name] for name in ("target4", "target6", "group4", "group6")]
        return float(np.max(points, axis=0).mean())

    def draw(self, games: int, move_cost: int | None) -> GameSet:
        """About that many games, at the levels' own `score.move` unless one is given."""
        self._drawn += 1
        purpose = f"farming {self._drawn}"
        indexes: Sequence[int] = range(games)
        if profile := self._source.profile:
            records = generate_records(profile, self._seed, 0, games, purpose)
        else:
            stored = len(self._records)
            count = min(games, stored)
            indexes = [(n * stored // count + self._drawn) % stored for n in range(count)]
            records = self._records[indexes]
        rules = records["rules"]
        rules["max_moves"] = np.minimum(rules["max_moves"], LONGEST_GAME)
        if move_cost is not None:
            rules["move_cost"] = move_cost
        return GameSet(records, indexes, games // len(records), self._seed, purpose)

    def level(self, game_set: GameSet, place: int) -> Level:
        """A level of a deal, with the source's own rules."""
        index = game_set.indexes[place]
        if not (profile := self._source.profile):
            return self._source.levels(index, index + 1)[0]
        name = level_name(f"{profile.name}-farming", index + 1)
        level = decode_level(game_set.records[place], name=name, theme=profile.theme)
        return replace(level, rules=replace(level.rules, max_moves=profile.rules().max_moves))
