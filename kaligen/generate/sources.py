"""Sources of levels: a profile's, made on demand, or stored ones."""

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, encode_levels
from kaligen.engine.seeds import Seed, normal_seed, seed_key
from kaligen.figures import Scope
from kaligen.formats.level_data import content_hash
from kaligen.formats.profile import Profile
from kaligen.generate.generator import LEVELS_PURPOSE, generate_levels, generate_records, level_name
from kaligen.progress import SILENT, Progress
from kaligen.version import GENERATOR_VERSION

_BATCH = 1024


@dataclass(frozen=True, kw_only=True)
class Source(ABC):
    """`start` and `stop` count from 0, as in a slice. `spec` is what the user wrote."""

    name: str
    spec: str = ""
    path: Path | None = None

    @property
    def profile(self) -> Profile | None:
        return None

    @property
    def scope(self) -> Scope:
        return "population" if self.profile else "these_levels"

    @property
    def spawns(self) -> str:
        return shared_spawns([self.profile.spawns] if self.profile else (it.spawns for it in self))

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def levels(self, start: int = 0, stop: int | None = None) -> list[Level]: ...

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """JSON data that differs whenever the levels do."""

    def records(self, start: int = 0, stop: int | None = None) -> LevelRecords:
        return encode_levels(self.levels(start, stop))

    def names(self, start: int = 0, stop: int | None = None) -> list[str]:
        return [level.name for level in self.levels(start, stop)]

    def number(self, index: int) -> int:
        """A level's place from 1 in the source that it was picked from, as `--level` counts."""
        return index + 1

    def __iter__(self) -> Iterator[Level]:
        return self.counted(SILENT)

    def counted(self, progress: Progress) -> Iterator[Level]:
        """Every level, a batch at a time, each a step of `progress`."""
        for start in range(0, len(self), _BATCH):
            yield from (batch := self.levels(start, start + _BATCH))
            progress.advance(len(batch))


@dataclass(frozen=True, kw_only=True)
class StoredSource(Source):
    stored: tuple[Level, ...] = field(repr=False)
    salts: tuple[int, ...] = field(default=(), repr=False)
    """One for each level, as `_salts` explains. Unless given, they are worked out here."""
    numbers: tuple[int, ...] = field(default=(), repr=False)
    """Each level's `number`, if these are only some of a source's levels."""

    def __post_init__(self) -> None:
        if len(self.salts) != len(self.stored):
            object.__setattr__(self, "salts", tuple(_salts(self.stored)))

    def __len__(self) -> int:
        return len(self.stored)

    def levels(self, start: int = 0, stop: int | None = None) -> list[Level]:
        return list(self.stored[start:stop])

    def records(self, start: int = 0, stop: int | None = None) -> LevelRecords:
        records = super().records(start, stop)
        records["salt"] = self.salts[start:stop]
        return records

    def number(self, index: int) -> int:
        return self.numbers[index] if self.numbers else index + 1

    def only(self, levels: Iterable[Level]) -> "StoredSource":
        """A source of some of these levels. Each keeps its salt, and so plays the same games."""
        indexes = {id(level): index for index, level in enumerate(self.stored)}
        kept = tuple(levels)
        places = [indexes[id(level)] for level in kept]
        salts, numbers = tuple(self.salts[at] for at in places), tuple(map(self.number, places))
        return replace(self, stored=kept, salts=salts, numbers=numbers)

    def describe(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for level in self.stored:
            digest.update(ascii((level.name, content_hash(level))).encode("ascii"))
        return {
            "name": self.name,
            "scope": self.scope,
            "levels": len(self),
            "content": digest.hexdigest()[:16],
        }


@dataclass(frozen=True, kw_only=True)
class ProfileSource(Source):
    """`overrides` are already part of `resolved`. Each level also records them in its origin, so
    that a `--set` is not mistaken later for an edit of the profile.
    """

    resolved: Profile
    count: int
    seed: Seed
    overrides: Mapping[str, Any] = field(default_factory=dict)
    purpose: str = LEVELS_PURPOSE

    @property
    def profile(self) -> Profile:
        return self.resolved

    def __len__(self) -> int:
        return self.count

    def levels(self, start: int = 0, stop: int | None = None) -> list[Level]:
        indexes = range(self.count)[start:stop]
        levels = generate_levels(
            self.resolved, len(indexes), self.seed, start=indexes.start, purpose=self.purpose
        )
        if not self.overrides:
            return levels
        noted = {"set": dict(self.overrides)}
        return [replace(level, origin={**(level.origin or {}), **noted}) for level in levels]

    def records(self, start: int = 0, stop: int | None = None) -> LevelRecords:
        indexes = range(self.count)[start:stop]
        return generate_records(self.resolved, self.seed, indexes.start, len(indexes), self.purpose)

    def names(self, start: int = 0, stop: int | None = None) -> list[str]:
        return [
            level_name(self.resolved.name, index + 1) for index in range(self.count)[start:stop]
        ]

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "scope": self.scope,
            "levels": len(self),
            "profile": self.resolved.name,
            "settings": self.resolved.stored_settings(),
            "settings_hash": self.resolved.settings_hash,
            "seed": normal_seed(self.seed),
            "generator": GENERATOR_VERSION,
        }

    def with_settings(self, settings: Mapping[str, Any]) -> "ProfileSource":
        """`settings` must be under their proper dotted keys."""
        resolved = self.resolved.with_settings(settings)
        return replace(self, resolved=resolved, overrides={**self.overrides, **settings})


def _salts(levels: Iterable[Level]) -> Iterator[int]:
    """For each level, a number that is mixed into the seeds of its games; 0 changes nothing.

    Levels with the same seed would get the same spawns, but intervals assume that levels are
    independent. So all but the first of them get a salt. It comes from the level's name, so that
    the level's games stay the same when another is added.
    """
    seeds: set[int] = set()
    uses = Counter[tuple[int, str]]()
    for level in levels:
        if level.seed in seeds:
            uses[level.seed, level.name] += 1
            yield 1 + seed_key(uses[level.seed, level.name], "salt", level.name) % (2**31 - 1)
        else:
            seeds.add(level.seed)
            yield 0


def shared_spawns(modes: Iterable[str]) -> str:
    """`fresh` or `fixed` if all agree, and otherwise `mixed`."""
    first, *others = set(modes)
    return "mixed" if others else first
