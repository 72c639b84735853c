"""Levels into a pack, a single file or a folder."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.documents import LINES_SUFFIXES, SUFFIXES, YAML_SUFFIXES, read_document
from kaligen.formats.file_names import name_hash, safe_file_name
from kaligen.formats.json_text import json_line, json_page
from kaligen.formats.level_data import level_to_data
from kaligen.formats.level_model import LEVEL_FORMATS
from kaligen.formats.limits import MAX_LEVELS, MAX_YAML_BYTES
from kaligen.formats.output import check_writable, write_file, write_folder
from kaligen.formats.problems import FileError, printable, shown
from kaligen.formats.yaml_text import parse_yaml, yaml_text


def write_levels(
    levels: Iterable[Level],
    path: Path | str,
    force: bool = False,
    spared: Callable[[Path], bool] = lambda _: False,
) -> int:
    """A pack for `.jsonl`, one level for `.json` or `.yaml`, else a folder. Returns how many.

    In a folder, `spared` tells the earlier level files that stay beside the new ones.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    names: set[str] = set()
    levels = _uniquely_named(levels, names)
    if suffix in LINES_SUFFIXES:
        write_file(path, (json_line(level_to_data(level)) for level in levels), force)
    elif holds_one_level(path):
        first = list(islice(levels, 2))
        check_level_output(path, len(first))
        write_file(path, level_text(first[0], as_yaml=suffix in YAML_SUFFIXES), force)
    else:
        write_folder(
            path, _files(levels), force, lambda file: not spared(file) and _is_our_level_file(file)
        )
    return len(names)


def holds_one_level(path: Path) -> bool:
    return path.suffix.lower() in (".json", *YAML_SUFFIXES)


def check_level_output(path: Path, count: int) -> None:
    """Refuse, before any long work, a path that cannot take that many levels."""
    if count > 1 and holds_one_level(path):
        raise InputError(
            f"{printable(str(path))} can hold only one level, and there are more. "
            "Write to a .jsonl pack or a folder, or ask for one level"
        )
    check_writable(path, folder=path.suffix.lower() not in SUFFIXES)


def level_text(level: Level, *, as_yaml: bool = False) -> str:
    """One level, laid out for people to read and edit."""
    data = level_to_data(level)
    if not as_yaml:
        return json_page(data)
    parts = []
    for key, value in json.loads(json_line(data)).items():
        if key == "board":
            parts += ["board: |\n", *(f"  {' '.join(row)}\n" for row in value)]
        else:
            parts.append(
                yaml_text({key: value}, flow=None if isinstance(value, dict | list) else False)
            )
    return _readable_yaml("".join(parts), level)


def _readable_yaml(text: str, level: Level) -> str:
    """JSON has room for a larger `meta`, and for half of a surrogate pair."""
    with suppress(FileError):
        if len(text.encode("utf-8")) <= MAX_YAML_BYTES and parse_yaml(text, ""):
            return text
    raise InputError(printable(f"the meta of {shown(level.name)} does not fit YAML; write .json"))


def _uniquely_named(levels: Iterable[Level], names: set[str]) -> Iterator[Level]:
    """What is written must be readable again."""
    for level in levels:
        if level.name in names:
            raise InputError(printable(f"two levels have the name {shown(level.name)}"))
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


def _is_our_level_file(path: Path) -> bool:
    """A level under its own name that was generated, or is laid out exactly as we do it."""
    if path.suffix != ".json":
        return False
    try:
        document = read_document(path)
        data = document.data
        stem = safe_file_name(data["name"])
        return (
            data["format"] in LEVEL_FORMATS.values()
            and path.stem in (stem, f"{stem}-{name_hash(data['name'])}")
            and ("origin" in data or f"{document.text}\n" == json_page(data))
        )
    except (ValueError, KeyError, TypeError):
        return False
