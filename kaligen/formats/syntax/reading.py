"""From a YAML, JSON or JSON Lines file to its documents."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, repeat
from pathlib import Path

from kaligen.formats.limits import MAX_LEVELS, MAX_YAML_BYTES
from kaligen.formats.problems import FileError, FileProblem, file_error, note
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.json_text import json_items, parse_json
from kaligen.formats.syntax.text import GZIP_SUFFIX, is_file, read_lines, read_text, too_large
from kaligen.formats.syntax.yaml_text import Items, parse_yaml

YAML_SUFFIXES = (".yaml", ".yml")
LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *LINES_SUFFIXES)
PARQUET_SUFFIXES = (".parquet", ".pq")

_TWO_JSON_LINES = re.compile(r'\{".*\}\n\{"')


def is_table(path: Path) -> bool:
    """By its name. Plain JSON is not among them, since most of our own files are that."""
    return path.suffix.lower() in (".csv", ".tsv", GZIP_SUFFIX, *PARQUET_SUFFIXES)


def parse_file(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Document]:
    """A file's documents: at least one. Given `problems`, a broken line is noted and skipped."""
    before = len(problems or ())
    is_lines = path.suffix.lower() in LINES_SUFFIXES
    empty = True
    for document in (_line_documents if is_lines else _named_otherwise)(path, problems):
        empty = False
        yield document
    if empty and len(problems or ()) == before:
        raise file_error(path, 1, "the file is empty")


def entries(document: Document) -> Iterator[Document]:
    """Each item of a document that is a list of mappings, or else the document itself."""
    items = document.data
    if not (isinstance(items, list) and items and isinstance(items[0], dict)):
        yield document
    elif isinstance(items, Items):
        yield from map(Document, items, repeat(document.file), items.lines)
    else:
        for data, text, line in json_items(document.text or "", document.line or 1):
            yield Document(data, document.file, line, text)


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


def _named_otherwise(path: Path, problems: list[FileProblem] | None) -> Iterable[Document]:
    """A file is read whole. If that fails and it is JSON Lines, its sound lines are still good."""
    try:
        return _whole_documents(path)
    except FileError:
        if problems is None or not _TWO_JSON_LINES.match(read_text(path)):
            raise
    return _line_documents(path, problems)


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
    text = read_text(path, MAX_YAML_BYTES) if suffix in YAML_SUFFIXES else read_text(path)
    if suffix in JSON_SUFFIXES:
        return _json_documents(text, file)
    looks_like_json = re.match(r'\s*+(\[\s*+)?\{\s*+"', text)
    if looks_like_json:
        # Most JSON is also YAML, but YAML refuses the way in which JSON escapes an emoji.
        try:
            return _json_documents(text, file)
        except FileError:
            pass
    if len(text) > MAX_YAML_BYTES:
        raise too_large(path, MAX_YAML_BYTES)
    return [Document(data, file, line) for data, line in parse_yaml(text, file)]


def _json_documents(text: str, file: str) -> list[Document]:
    return [Document(data, file, line, own) for data, own, line in parse_json(text, file)]
