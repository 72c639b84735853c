"""Noticing levels whose profile has been edited since they were made.

A level names its profile but holds no path, so the profile is looked for in the likely places.
"""

import json
import os
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from kaligen.engine.seeds import normal_seed
from kaligen.errors import InputError
from kaligen.formats.level_reading import LevelNames, read_levels
from kaligen.formats.problems import printable
from kaligen.formats.profile import (
    BUILTIN_PROFILES,
    Profile,
    builtin_base,
    builtin_profile,
    has_hash,
    load_profile,
    released_as,
)
from kaligen.formats.released import as_released
from kaligen.formats.syntax.reading import YAML_SUFFIXES

if TYPE_CHECKING:
    from kaligen.generate.sources import ProfileSource, Source

_FOLDERS_UP = 3
_PROFILE_FOLDERS = (".", "configs", "profiles")
_MOST_FILES = 200
_MOST_IN_A_FOLDER = 500
_MOST_ENTRIES = 20_000
_MOST_PROFILES = 20
_LARGEST_PROFILE = 1 << 16


def outdated_warnings(sources: Sequence["Source"], base: Path) -> Iterator[str]:
    beside = [source.path for source in sources if source.profile and source.path]
    for source in sources:
        if source.profile or not source.path:
            continue
        for name, origins in islice(_origins(source).items(), _MOST_PROFILES):
            builtin = _builtin_named(name)
            own = dict(_profiles_named(name, [*beside, *nearby_files(source.path, base)]))
            if not own and _not_made_by(builtin, origins):
                own = dict(_profiles_named(name, list(islice(files_under(base), _MOST_FILES))))
            profiles = own | builtin
            if profiles and (outdated := _not_made_by(profiles, origins)):
                place = source.spec if base == Path() else source.path
                yield printable(
                    f"{place}: {outdated.total()} of {len(source)} levels are older than the "
                    f"settings of their profile, {next(iter(profiles))}, which has changed since. "
                    + _advice(outdated, own)
                )


def _advice(outdated: Counter[str], own: Mapping[str, Profile]) -> str:
    for file, profile in own.items():
        builtin = builtin_base(Path(file))
        if builtin and not _not_made_by({file: as_released(profile, builtin)}, outdated):
            return (
                f"It extends the built-in {builtin}, which has been rescored. Write {builtin}@1 in "
                "its place for the rules as they were, or generate them again"
            )
    released = {released_as(*json.loads(origin)) for origin in outdated}
    if len(released) == 1 and (name := released.pop()):
        return (
            f"They play as they always did, and {name} still makes them. "
            "For the present settings, generate them again"
        )
    return "Generate them again, or give the profile itself as the source"


def holds_other_levels(out: Path, source: "ProfileSource", spared: Callable[[str], bool]) -> bool:
    """Whether the first level in `out` has other settings, another seed or no measured figures."""
    files = out.glob("*-*.json") if out.is_dir() else ()
    file = next((each for each in files if not spared(each.name)), out)
    with suppress(InputError, StopIteration):
        level = next(read_levels(file, LevelNames())) if file.is_file() else None
        if level and level.origin and (file == out or file.stem == level.name):
            made_with = (
                level.origin.get("settings"),
                level.origin.get("seed"),
                bool(level.measured),
            )
            return made_with != (source.profile.settings_hash, normal_seed(source.seed), True)
    return False


def _origins(source: "Source") -> dict[str, Counter[str]]:
    """For each profile's name, how many levels have each settings hash and overrides."""
    origins: dict[str, Counter[str]] = {}
    for level in source:
        origin = level.origin or {}
        if isinstance(origin.get("profile"), str) and origin.get("settings"):
            made_with = json.dumps([str(origin["settings"]), origin.get("set")])
            origins.setdefault(origin["profile"], Counter())[made_with] += 1
    return origins


def _not_made_by(profiles: Mapping[str, Profile], origins: Counter[str]) -> Counter[str]:
    return Counter(
        {
            origin: levels
            for origin, levels in origins.items()
            if not any(has_hash(profile, *json.loads(origin)) for profile in profiles.values())
        }
    )


def nearby_files(source: Path, base: Path) -> Iterator[Path]:
    for home in (base, *source.absolute().parents[:_FOLDERS_UP]):
        for folder in _PROFILE_FOLDERS:
            with suppress(OSError):
                files = (p for p in (home / folder).iterdir() if p.suffix.lower() in YAML_SUFFIXES)
                yield from sorted(files)[:_MOST_FILES]


def files_under(base: Path) -> Iterator[Path]:
    """The YAML files in the folders under `base`, nearest first, as far as a short search goes."""
    folders, left = deque([base]), _MOST_ENTRIES
    while folders and left > 0:
        with suppress(OSError), os.scandir(folders.popleft()) as listing:
            entries = sorted(islice(listing, _MOST_IN_A_FOLDER), key=lambda entry: entry.name)
            left -= len(entries) + 1
            for entry in entries:
                if entry.name.lower().endswith(YAML_SUFFIXES):
                    yield Path(entry)
                elif not entry.name.startswith(".") and entry.is_dir(follow_symlinks=False):
                    folders.append(Path(entry))


def _profiles_named(name: str, files: Sequence[Path]) -> Iterator[tuple[str, Profile]]:
    for file in {file.resolve(): file for file in reversed(files)}.values():
        with suppress(InputError, OSError):
            if _may_be_named(name, file) and (profile := load_profile(file)).name == name:
                yield str(file), profile


def _builtin_named(name: str) -> dict[str, Profile]:
    return {f"the built-in {name}": builtin_profile(name)} if name in BUILTIN_PROFILES else {}


def _may_be_named(name: str, file: Path) -> bool:
    if not file.is_file() or file.stat().st_size > _LARGEST_PROFILE:
        return False
    # Without its zero bytes, most UTF-16 reads as ASCII.
    text = file.read_bytes().replace(b"\0", b"")
    return file.stem == name or not name.isascii() or name.encode("ascii") in text
