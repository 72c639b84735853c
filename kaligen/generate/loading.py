"""What a user gives as a SOURCE, as sources of levels."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from kaligen.engine.checks import check_levels
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.documents import folder_files
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_reading import LevelNames, load_levels, read_levels
from kaligen.formats.level_settings import apply_settings
from kaligen.formats.limits import DEFAULT_COUNT, MAX_LEVELS
from kaligen.formats.problems import FileError, file_error, printable, shown
from kaligen.formats.profile import Profile, find_profile, is_builtin, load_profile
from kaligen.formats.settings import Overrides, parse_settings
from kaligen.formats.syntax.reading import LINES_SUFFIXES
from kaligen.formats.syntax.text import name_from, tidy_path
from kaligen.generate.generator import check_profile, unmet_settings
from kaligen.generate.outdated import outdated_warnings
from kaligen.generate.picks import pick_levels
from kaligen.generate.sources import ProfileSource, Source, StoredSource

Playable: TypeAlias = str | PathLike[str] | Profile | Level | Iterable[Level]
"""A built-in name or a path; and from Python also a profile, a level or several levels."""


def load_sources(
    specs: Iterable[Playable],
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
        if not isinstance(spec, str | PathLike):
            sources.append(_source_in_hand(spec, count, seed, overrides))
            continue
        for item, found in _contents(spec if isinstance(spec, str) else Path(spec), base):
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
    _check_count(count)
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


def _source_in_hand(
    given: Profile | Level | Iterable[Level], count: int, seed: Seed, overrides: Mapping[str, Any]
) -> Source:
    if isinstance(given, Profile):
        _check_count(count)
        profile = given.with_settings(overrides)
        check_profile(profile)
        return ProfileSource(name=profile.name, resolved=profile, count=count, seed=seed)
    levels = list(given) if isinstance(given, Iterable) else [given]
    if not levels:
        raise InputError("the source is empty; give one level or more")
    if not all(isinstance(level, Level) for level in levels):
        raise InputError("the source must be a name, a path, a profile, or one level or more")
    check_levels(levels)
    stored = tuple(apply_settings(level, overrides) for level in levels)
    return StoredSource(name="levels", stored=stored)


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_LEVELS:
        raise InputError(f"count: found {shown(count)}; allowed: 1 to {MAX_LEVELS:,} levels")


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
        by_path = uses[source.name] > 1 and source.spec
        name = wanted = Path(source.spec).as_posix() if by_path else source.name
        number = 1
        while name in named:
            number += 1
            name = f"{wanted} ({number})"
        named[name] = replace(source, name=name)
    return list(named.values())
