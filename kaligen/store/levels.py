"""Levels into a pack, a single file or a folder."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import LINES_SUFFIXES, SUFFIXES, YAML_SUFFIXES
from kaligen.formats.json_text import json_line
from kaligen.formats.level_data import level_text, level_to_data
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal, shown
from kaligen.formats.quoting import name_hash, safe_file_name
from kaligen.store.output import Destination, Output
from kaligen.store.places import OutputFolder


def write_levels(levels: Iterable[Level], path: Path | str, force: bool = False) -> int:
    """A pack for `.jsonl`, one level for `.json` or `.yaml`, else a folder. Returns how many."""
    with Output(force) as output:
        place = open_levels(output, Path(path))
        if isinstance(place, OutputFolder):
            # A program may rely on finding nothing but levels in a folder that it wrote.
            place.adds_manifest = False
        return put_levels(place, levels)


def open_levels(
    output: Output, path: Path, spares: Callable[[str], bool] | None = None
) -> Destination:
    is_file = path.suffix.lower() in SUFFIXES
    return output.file(path) if is_file else output.folder(path, "levels", spares)


def put_levels(place: Destination, levels: Iterable[Level]) -> int:
    suffix = place.path.suffix.lower()
    names: set[str] = set()
    levels = _uniquely_named(levels, names)
    if isinstance(place, OutputFolder):
        for name, text in _files(levels):
            place.write({name: text})
    elif suffix in LINES_SUFFIXES:
        place.write(json_line(level_to_data(level)) for level in levels)
    else:
        first = list(islice(levels, 2))
        check_room(place.path, len(first))
        place.write(level_text(first[0], as_yaml=suffix in YAML_SUFFIXES))
    return len(names)


def holds_one_level(path: Path) -> bool:
    return path.suffix.lower() in (".json", *YAML_SUFFIXES)


def check_room(path: Path, count: int) -> None:
    """Refuse, before any long work, a path that cannot take that many levels."""
    if count > 1 and holds_one_level(path):
        raise refusal(
            f"{path} can hold only one level, and there are more. "
            "Write to a .jsonl pack or a folder, or ask for one level"
        )


def _uniquely_named(levels: Iterable[Level], names: set[str]) -> Iterator[Level]:
    """What is written must be readable again."""
    for level in levels:
        if level.name in names:
            raise refusal(f"two levels have the name {shown(level.name)}")
        if len(names) >= MAX_LEVELS:
            raise InputError(f"more levels than the limit of {MAX_LEVELS:,}")
        names.add(level.name)
        yield level
    if not names:
        raise InputError("there are no levels to write")


def _files(levels: Iterable[Level]) -> Iterator[tuple[str, str]]:
    taken = set()
    for level in levels:
        stem = safe_file_name(level.name)
        # To Windows and macOS, Boss and boss are one file.
        while (folded := unicodedata.normalize("NFC", stem).casefold()) in taken:
            stem = f"{stem}-{name_hash(level.name)}"
        taken.add(folded)
        yield f"{stem}.json", level_text(level)
