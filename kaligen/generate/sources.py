"""Sources of levels: a profile's, made on demand, or stored ones. Also SOURCE and `--level`."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from kaligen.engine.checks import check_levels
from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords, encode_levels
from kaligen.engine.seeds import Seed, normal_seed, seed_key
from kaligen.errors import InputError
from kaligen.figures import Scope
from kaligen.formats.documents import LINES_SUFFIXES, folder_files
from kaligen.formats.flags import parse_span
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_data import content_hash
from kaligen.formats.level_reading import LevelNames, load_levels, read_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import FileError, file_error, printable, refusal, shown, suggestion
from kaligen.formats.profile import Profile, find_profile, is_builtin, load_profile
from kaligen.formats.settings import Overrides, parse_settings
from kaligen.formats.text import name_from, tidy_path
from kaligen.formats.values import Whole
from kaligen.generate.generator import (
    LEVELS_PURPOSE,
    check_profile,
    generate_levels,
    generate_records,
    level_name,
    unmet_settings,
)
from kaligen.generate.outdated import outdated_warnings
from kaligen.progress import SILENT, Progress
from kaligen.version import GENERATOR_VERSION

Playable: TypeAlias = str | PathLike[str] | Profile | Level | Iterable[Level]

DEFAULT_COUNT = 100

_BATCH = 1024
_SEVERAL = re.compile(r"[0-9 ]+([:,][0-9 ]+)*")
_NAMES_TO_SUGGEST_FROM = 2000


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
    """For each level's record. Unless given, they follow from the levels."""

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

    def only(self, levels: Iterable[Level]) -> "StoredSource":
        """Some of its own levels, each with the luck that it has among them all."""
        salts = dict(zip(map(id, self.stored), self.salts, strict=True))
        kept = tuple(levels)
        return replace(self, stored=kept, salts=tuple(salts[id(level)] for level in kept))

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
    """Intervals take levels as independent, so only the first with a seed keeps that seed's luck.

    The others go by their names, so that their games stay the same when a level is added.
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


def sources_of(
    given: Playable, count: int, seed: Seed, settings: Mapping[str, Any]
) -> list[Source]:
    """From what the Python API takes: a name or a path, a profile, a level, or several levels."""
    if isinstance(given, str | PathLike):
        spec = given if isinstance(given, str) else Path(given)
        return load_sources([spec], count=count, seed=seed, settings=settings)
    if isinstance(given, Profile):
        profile = given.with_settings(settings)
        check_profile(profile)
        return [ProfileSource(name=profile.name, resolved=profile, count=count, seed=seed)]
    levels = [given] if isinstance(given, Level) else list(given)
    if not levels:
        raise InputError("the source is empty; give one level or more")
    if not all(isinstance(level, Level) for level in levels):
        raise InputError("the source must be a name, a path, a profile, or one level or more")
    check_levels(levels)
    stored = tuple(apply_settings(level, settings) for level in levels)
    return [StoredSource(name="levels", stored=stored)]


def load_sources(
    specs: Iterable[str | Path],
    *,
    count: int = DEFAULT_COUNT,
    seed: Seed = 0,
    settings: Overrides = (),
    picks: Sequence[str] = (),
    base: Path | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> list[Source]:
    """A folder gives a source for each of its profiles, then one for all of its levels.

    Relative paths start from `base`. With `picks`, a source that has none of them is left out.
    """
    overrides = parse_settings(settings)
    sources: list[Source] = []
    for spec in specs:
        for item, found in _contents(spec, base):
            if found is None:
                sources.append(profile_source(item, count, seed, overrides, base=base))
            else:
                sources.append(_stored_source(item, found, overrides, base))
    if not sources:
        raise InputError("no source was given")
    sources = _uniquely_named(sources)
    for source in sources:
        for message in unmet_settings(source.profile, overrides) if source.profile else ():
            warn(printable(message))
    if picks:
        sources = pick_levels(sources, picks)
    for message in outdated_warnings(sources, base or Path()):
        warn(message)
    return sources


def profile_source(
    spec: str | Path,
    count: int = DEFAULT_COUNT,
    seed: Seed = 0,
    settings: Overrides = (),
    *,
    base: Path | None = None,
) -> ProfileSource:
    if not 1 <= count <= MAX_LEVELS:
        raise InputError(f"count: found {shown(count)}; allowed: 1 to {MAX_LEVELS:,} levels")
    overrides = parse_settings(settings)
    profile = load_profile(spec, overrides, base=base)
    check_profile(profile)
    return ProfileSource(
        name=profile.name,
        spec=str(spec),
        path=_located(spec, base),
        resolved=profile,
        count=count,
        seed=seed,
        overrides=overrides,
    )


def _located(spec: str | Path, base: Path | None) -> Path:
    return tidy_path(find_profile(spec, base))


def _contents(
    spec: str | Path, base: Path | None
) -> Iterator[tuple[str | Path, list[Level] | None]]:
    """Each part of a source with its levels, or with None if it is a profile."""
    if not str(spec).strip():
        raise InputError("a source is empty text; give a profile, a level, a pack or a folder")
    path = _located(spec, base)
    if is_builtin(spec, base):
        yield spec, None
    elif path.is_dir():
        profiles, levels = _folder_contents(path)
        yield from ((Path(spec) / profile.name, None) for profile in profiles)
        if levels:
            yield spec, levels
    else:
        yield spec, None if _is_profile(path) else load_levels(path)


def _is_profile(path: Path) -> bool:
    if path.suffix.lower() in LINES_SUFFIXES:
        return False
    kind = kind_of(path)
    return kind == "profile" or (kind is None and path.suffix.lower() != ".json")


def _folder_contents(folder: Path) -> tuple[list[Path], list[Level]]:
    profiles: list[Path] = []
    levels: list[Level] = []
    names = LevelNames()
    for file in folder_files(folder):
        try:
            levels.extend(read_levels(file, names))
        except FileError:
            if _is_profile(file):
                profiles.append(file)
            elif kind_of(file) in ("level", "profile", None):  # not replays, a gate or a plan
                raise
    if not profiles and not levels:
        inner = sorted(path for path in folder.iterdir() if path.is_dir() and folder_files(path))
        hint = f". Subfolders are not searched: try {inner[0]}" if inner else ""
        raise file_error(folder, None, f"the folder holds no levels and no profiles{hint}")
    return profiles, levels


def _stored_source(
    spec: str | Path, levels: list[Level], overrides: Mapping[str, Any], base: Path | None
) -> StoredSource:
    path = _located(spec, base)
    try:
        stored = tuple(apply_settings(level, overrides) for level in levels)
    except InputError as error:
        raise InputError(f"{printable(str(spec))}: {error}") from None
    name = (path.resolve().name or str(spec)) if path.is_dir() else name_from(path)
    return StoredSource(name=name, spec=str(spec), path=path, stored=stored)


def _uniquely_named(sources: list[Source]) -> list[Source]:
    """Sources that share a name go by their paths instead, and are numbered if that fails too."""
    uses = Counter(source.name for source in sources)
    named: dict[str, Source] = {}
    for source in sources:
        name = wanted = source.name if uses[source.name] == 1 else Path(source.spec).as_posix()
        number = 1
        while name in named:
            number += 1
            name = f"{wanted} ({number})"
        named[name] = replace(source, name=name)
    return list(named.values())


def pick_levels(sources: Sequence[Source], picks: Sequence[str]) -> list[Source]:
    """Each source's picked levels, in the order of the picks. Every pick must be in some source."""
    picks = [each for pick in picks for each in _expanded(sources, str(pick))]
    found = [{pick: _find(source, str(pick)) for pick in picks} for source in sources]
    for pick in picks:
        if not any(levels[pick] for levels in found):
            raise refusal(_not_found(sources, str(pick)))
    picked: list[Source] = []
    for source, levels in zip(sources, found, strict=True):
        if stored := tuple({level.name: level for level in levels.values() if level}.values()):
            picked.append(
                source.only(stored)
                if isinstance(source, StoredSource)
                else StoredSource(
                    name=source.name, spec=source.spec, path=source.path, stored=stored
                )
            )
    return picked


def _expanded(sources: Sequence[Source], pick: str) -> list[str]:
    """`6:25` and `3,8` stand for several numbers, unless a level has that very name."""
    if not _SEVERAL.fullmatch(pick) or not re.search("[:,]", pick):
        return [pick]
    if any(not source.profile and pick in source.names() for source in sources):
        return [pick]
    most = max(MAX_LEVELS if source.profile else len(source) for source in sources)
    spans = (parse_span("--level", part, Whole(1, most)) for part in pick.split(","))
    return [str(number) for low, high in spans for number in range(int(low), int(high) + 1)]


def _find(source: Source, pick: str) -> Level | None:
    """`10` means the tenth level before a level of that name; for `010` the name comes first."""
    number = int(pick) if re.fullmatch(r"\s*[0-9]{1,9}\s*", pick) else 0
    if isinstance(source, ProfileSource):
        return _generated(source, number or _number_in_name(source, pick))
    numbered = source.levels(number - 1, number) if number else []
    named = (level for level in source if level.name == pick)
    return next(chain(numbered, named) if pick == str(number) else chain(named, numbered), None)


def _generated(source: ProfileSource, number: int) -> Level | None:
    """A profile's level does not depend on the count, so a pick may lie beyond it."""
    if not 1 <= number <= MAX_LEVELS:
        return None
    return replace(source, count=number).levels(number - 1)[0]


def _number_in_name(source: ProfileSource, name: str) -> int:
    match = re.search(r"-([0-9]{1,9})$", name)
    number = int(match[1]) if match else 0
    return number if level_name(source.profile.name, number) == name else 0


def _not_found(sources: Sequence[Source], pick: str) -> str:
    sizes = ", ".join(f"{source.name} has {len(source)}" for source in sources)
    names = [name for source in sources for name in source.names(0, _NAMES_TO_SUGGEST_FROM)]
    hint = "" if pick.isdigit() else suggestion(pick, names)
    return f"--level: no level {shown(pick)}. Give a name, or a number from 1 ({sizes}){hint}"
