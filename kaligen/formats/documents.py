"""A YAML, JSON or JSON Lines file as plain data that can still say where each value stood.

A Tiled map comes as the data of the level that it holds.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, repeat
from pathlib import Path
from typing import Any

from kaligen.engine.checks import KeyPath
from kaligen.formats.limits import MAX_LEVELS, MAX_PROBLEMS, MAX_YAML_BYTES
from kaligen.formats.problems import MISSING, FileError, FileProblem, file_error, fold, note
from kaligen.formats.swaps import half_replaced, is_journal
from kaligen.formats.syntax.json_text import json_items, parse_json, places
from kaligen.formats.syntax.text import is_file, missing_file, read_lines, read_text, too_large
from kaligen.formats.syntax.yaml_text import Items, Keys, parse_yaml
from kaligen.formats.tiled import MAP_SUFFIXES, tiled_type

YAML_SUFFIXES = (".yaml", ".yml")
LINES_SUFFIXES = (".jsonl", ".ndjson")
SUFFIXES = (".json", *YAML_SUFFIXES, *LINES_SUFFIXES, *MAP_SUFFIXES)


@dataclass(slots=True)
class Document:
    """One top-level value of a file. `text` is its JSON, if it came from JSON."""

    data: Any
    file: str = ""
    line: int | None = None
    text: str | None = None
    _lines: dict[KeyPath, int] | None = field(default=None, repr=False)

    def problem(self, path: KeyPath, message: str, *, failed_check: bool = False) -> FileProblem:
        return FileProblem(self.file, self.line_of(path), path, message, failed_check)

    def error(self, path: KeyPath, message: str) -> FileError:
        return FileError([self.problem(path, message)])

    def errors(self, faults: Iterable[tuple[KeyPath, str]]) -> FileError:
        problems = [self.problem(*fault) for fault in islice(faults, MAX_PROBLEMS)]
        # A key is mostly missing because it is misspelt, and that is the message to lead with.
        return FileError(sorted(problems, key=lambda p: (p.message == MISSING, p.line or 0)))

    def line_of(self, path: KeyPath) -> int | None:
        """The line of the value at `path`, or of the nearest thing above it that was written."""
        if self.line is None:
            return None
        line, value = self.line, self.data
        written: KeyPath = ()
        while path and (step := _step(value, path)):
            key, used = step
            written, path = (*written, key), path[used:]
            if isinstance(value, Keys | Items):
                line = value.lines[key]
            elif self.text and "\n" in self.text:
                line = self._json_lines(self.text, self.line).get(written, line)
            value = value[key]
        if path and isinstance(path[0], int) and isinstance(value, str) and self.text is None:
            return line + 1 + path[0] if value.endswith("\n") else line  # a row of a block
        return line

    def _json_lines(self, text: str, first: int) -> dict[KeyPath, int]:
        if self._lines is None:
            self._lines = {path: first + offset for path, offset in places(text)}
        return self._lines


def _step(value: Any, path: KeyPath) -> tuple[Any, int] | None:
    """The key, as it was written, that leads along `path`, and how many steps it covers."""
    first = path[0]
    if isinstance(value, list):
        return (first, 1) if isinstance(first, int) and first < len(value) else None
    if not isinstance(value, dict):
        return None
    if first in value:
        return first, 1
    for used in range(len(path), 0, -1):
        wanted = fold(".".join(map(str, path[:used])))
        for key in value:
            if fold(key) == wanted:
                return key, used
    return None


def read_documents(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Document]:
    """A file's documents: at least one. Given `problems`, a broken line is noted and skipped."""
    before = len(problems or ())
    is_lines = path.suffix.lower() in LINES_SUFFIXES
    empty = True
    for document in _line_documents(path, problems) if is_lines else _whole_documents(path):
        empty = False
        yield document
    if empty and len(problems or ()) == before:
        raise file_error(path, 1, "the file is empty")


def read_entries(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Document]:
    """The levels or replays of a file: its documents, or the items of one that is a list."""
    for document in read_documents(path, problems):
        items = document.data
        if not (isinstance(items, list) and items and isinstance(items[0], dict)):
            yield document
        elif isinstance(items, Items):
            yield from map(Document, items, repeat(document.file), items.lines)
        else:
            text, line = document.text or "", document.line or 1
            for data, own, first in json_items(text, line):
                yield Document(data, document.file, first, own)


def read_document(path: Path) -> Document:
    """The file's only document."""
    first, *others = islice(read_documents(path), 2)
    if others:
        raise others[0].error((), "found a second document; this kind of file holds one")
    return first


def _line_documents(path: Path, problems: list[FileProblem] | None) -> Iterator[Document]:
    file = str(path)
    _check_length(path)
    for number, line in read_lines(path):
        if number == 1 and line in ("{", "["):  # JSON laid out over many lines
            yield from _whole_documents(path)
            return
        try:
            values = parse_json(line, file, number)
        except FileError as error:
            note(error, problems)
            continue
        for data, text, _ in values:
            yield Document(data, file, number, text)


def _check_length(path: Path) -> None:
    """Counting first refuses an overlong file at once, not after a million levels are read."""
    if is_file(path) and path.stat().st_size > 2 * MAX_LEVELS and _newlines(path) >= MAX_LEVELS:
        for number, _ in islice(read_lines(path), MAX_LEVELS, None):
            raise file_error(path, number, f"more entries than the limit of {MAX_LEVELS:,}")


def _newlines(path: Path) -> int:
    count = 0
    next(read_lines(path), None)  # refuses a file that is too large or unreadable
    with path.open("rb") as file:
        while count < MAX_LEVELS and (block := file.read(1 << 20)):
            count += block.count(b"\n")
    return count


def _whole_documents(path: Path) -> list[Document]:
    file, suffix = str(path), path.suffix.lower()
    if suffix in MAP_SUFFIXES:
        return _map_documents(path)
    text = read_text(path, MAX_YAML_BYTES) if suffix in YAML_SUFFIXES else read_text(path)
    looks_like_json = re.match(r'\s*+(\[\s*+)?\{\s*+"', text)
    if suffix in SUFFIXES and suffix not in YAML_SUFFIXES:
        documents = _json_documents(text, file)
        is_map = documents and tiled_type(documents[0].data) == "map"
        return _map_documents(path) if is_map else documents
    if looks_like_json:
        # YAML is only nearly a superset: it refuses the way JSON escapes an emoji.
        try:
            return _json_documents(text, file)
        except FileError:
            pass
    if len(text) > MAX_YAML_BYTES:
        raise too_large(path, MAX_YAML_BYTES)
    return [Document(data, file, line) for data, line in parse_yaml(text, file)]


def _json_documents(text: str, file: str) -> list[Document]:
    return [Document(data, file, line, own) for data, own, line in parse_json(text, file)]


def _map_documents(path: Path) -> list[Document]:
    from kaligen.formats.tiled.reading import level_data  # which needs this module

    return [Document(level_data(path), str(path))]


def folder_files(folder: Path) -> list[Path]:
    """The YAML files, JSON files and maps directly in a folder, with level-2 before level-10."""
    if not folder.exists():
        raise missing_file(folder)
    entries = list(folder.iterdir())
    if any(is_journal(entry.name) for entry in entries):
        raise half_replaced(folder)
    files = (
        path
        for path in entries
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir()
    )
    return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
