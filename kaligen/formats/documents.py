"""The documents of any file that holds one of kaligen's kinds, and such files in a folder.

It adds Tiled maps to what `syntax` reads: a map comes as the data of the level that it holds.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from kaligen.formats.problems import FileProblem, fold
from kaligen.formats.swaps import half_replaced, is_journal
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.reading import JSON_SUFFIXES, YAML_SUFFIXES, entries, parse_file
from kaligen.formats.syntax.text import missing_file, read_text
from kaligen.formats.tiled import MAP_SUFFIXES, tiled_type

SUFFIXES = (*JSON_SUFFIXES, *YAML_SUFFIXES, *MAP_SUFFIXES)
LIST_KEY = "levels"
"""The only key of an object that holds a list of levels, for loaders that refuse a bare list."""
ORDER_FILE = ".kaligen-levels.order"
"""The names of a folder's files, one on each line, if their order is not that of the names."""


def read_documents(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Document]:
    """A file's documents: at least one. Given `problems`, a broken line is noted and skipped."""
    if path.suffix.lower() in MAP_SUFFIXES:
        yield _map_document(path)
        return
    documents = parse_file(path, problems)
    if first := next(documents, None):
        if _is_json_map(path, first):
            yield _map_document(path)
        else:
            yield _held_list(first) or first
            yield from documents


def _held_list(document: Document) -> Document | None:
    data, text = document.data, document.text or ""
    if not (isinstance(data, dict) and [*map(fold, data)] == [LIST_KEY]):
        return None
    (items,) = data.values()
    if not (isinstance(items, list) and items and isinstance(items[0], dict)):
        return None
    start = max(0, text.find("["))
    line = (document.line or 1) + text.count("\n", 0, start)
    return Document(items, document.file, line, text[start:] or None)


def _is_json_map(path: Path, first: Document) -> bool:
    """Tiled may save a map as .json. One line of a pack is never taken for a map."""
    suffix = path.suffix.lower()
    is_whole = suffix == ".json" or (suffix in JSON_SUFFIXES and "\n" in (first.text or ""))
    return is_whole and tiled_type(first.data) == "map"


def _map_document(path: Path) -> Document:
    # Imported late, since most files are not maps.
    from kaligen.formats.tiled.reading import level_data

    return Document(level_data(path), str(path))


def read_entries(path: Path, problems: list[FileProblem] | None = None) -> Iterator[Document]:
    """The levels or replays of a file: its documents, or the items of one that is a list."""
    for document in read_documents(path, problems):
        yield from entries(document)


def read_document(path: Path) -> Document:
    """The file's only document."""
    first, *others = islice(read_documents(path), 2)
    if others:
        raise others[0].error((), "found a second document; this kind of file holds one")
    return first


def folder_files(folder: Path) -> list[Path]:
    """The YAML files, JSON files and maps directly in a folder.

    Those that its `ORDER_FILE` names come first. The others have level-2 before level-10.
    """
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
    order = folder / ORDER_FILE
    names = read_text(order).split("\n") if order.is_file() else []
    places = {_stem(Path(name.strip())): place for place, name in enumerate(names)}
    return sorted(files, key=lambda it: (places.get(_stem(it), len(names)), natural_order(it)))


def _stem(path: Path) -> str:
    """A file keeps its place if it is saved in another format, or copied through macOS."""
    return unicodedata.normalize("NFC", path.stem)


def natural_order(path: Path) -> tuple[list[int | str], str]:
    parts = re.split(r"([0-9]+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
