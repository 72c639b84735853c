"""Levels to work on: a profile's, made on demand, or stored ones."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, encode_levels
from kaligen.engine.seeds import Seed, normal_seed
from kaligen.formats.level import content_hash
from kaligen.formats.profile import Profile
from kaligen.generate.generator import (
    GENERATOR_VERSION,
    LEVELS_PURPOSE,
    generate_levels,
    generate_records,
    level_name,
)
from kaligen.progress import SILENT, Progress

Scope = Literal["population", "these_levels"]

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

    def __len__(self) -> int:
        return len(self.stored)

    def levels(self, start: int = 0, stop: int | None = None) -> list[Level]:
        return list(self.stored[start:stop])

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
    """`overrides` are already part of `resolved`; levels note them, to tell them from edits."""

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
            "settings": self.resolved.settings(),
            "settings_hash": self.resolved.settings_hash,
            "seed": normal_seed(self.seed),
            "generator": GENERATOR_VERSION,
        }

    def with_settings(self, settings: Mapping[str, Any]) -> "ProfileSource":
        """`settings` must be under their proper dotted keys."""
        resolved = self.resolved.with_settings(settings)
        return replace(self, resolved=resolved, overrides={**self.overrides, **settings})
