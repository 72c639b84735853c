"""Output that may be replaced without force, since only what is derived from its data differs."""

import json
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count, starmap, zip_longest
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from kaligen.engine.level import Level
from kaligen.formats.documents import SUFFIXES, read_documents
from kaligen.formats.level_data import level_to_data
from kaligen.formats.quoting import name_hash
from kaligen.formats.syntax.reading import YAML_SUFFIXES, parse_file
from kaligen.formats.tiled import MAP_SUFFIXES
from kaligen.store import campaigns
from kaligen.store.manifest import same_content
from kaligen.store.recognition import PAGE, is_signed
from kaligen.store.result_kinds import RESULT_KINDS, SUMMARY
from kaligen.store.sameness import is_same_level, is_same_request, is_same_solution

KEPT = ".old"
"""The ending of a file that was renewed although no checksum showed it to be unedited."""

_DATA_FILES = {
    **{name: re.escape(kind.data_file) for name, kind in RESULT_KINDS.items()},
    "run": re.escape(SUMMARY.data_file),
    "campaign": "|".join(map(re.escape, (campaigns.PACK, campaigns.PARTIAL_PACK))),
    "conformance": r"cases\.jsonl",
    "levels": r".*(?<!\.png)",
    "workspace": r".*\.ya?ml",
}
"""For each kind of folder, the files from which the others are derived. By default, all."""
_UNREADABLE = (OSError, ValueError, AttributeError, RecursionError, ElementTree.ParseError)


def is_renewal(
    kind: str,
    earlier: Path,
    now: Path,
    replaced: Collection[str],
    removed: Collection[str],
    kept: Collection[str],
) -> bool:
    """Whether the folder's data stays the same. `kept` are the files that do not change at all."""
    is_data = re.compile(_DATA_FILES.get(kind, ".*")).fullmatch
    # Without the page, it is another output that was asked for.
    if PAGE in removed or any(map(is_data, removed)) or not any(map(is_data, (*kept, *replaced))):
        return False
    if result := SUMMARY if kind == "run" else RESULT_KINDS.get(kind):
        stored, new = result.stored_in(earlier), result.stored_in(now)
        return result.data_file in kept or bool(stored and new and result.is_same(stored, new))
    names = filter(is_data, replaced)
    return all(holds_same_data(earlier / name, now / name, kind) for name in names)


def holds_same_data(earlier: Path, now: Path, kind: str = "") -> bool:
    """`kind` is that of the folder, if the file is part of one."""
    if not (way := _comparison(now, kind)):
        return False
    read, is_same = way
    try:
        return all(starmap(is_same, zip_longest(read(earlier), read(now))))
    except _UNREADABLE:
        return False


def keep_beside(file: Path, draft: Path) -> Path:
    """Copy the file to `draft`, under a name that is free beside it, and give that copy."""
    names = (f"{file.name}{KEPT}{number if number > 1 else ''}" for number in count(1))
    places = map(file.with_name, names)
    place = next(it for it in places if not it.exists() or same_content(file, it))
    draft.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copyfile(file, draft / place.name))


def picture_stamp(levels: Iterable[Level]) -> str:
    """Words for a picture to carry, by which a release that draws otherwise knows what it shows."""
    keys = ("name", "theme", "board", "targets")
    shown = [[data.get(key) for key in keys] for data in map(level_to_data, levels)]
    return f"Kali boards {name_hash(json.dumps(shown))}"


Reader = Callable[[Path], Iterable[Any]]


def _comparison(file: Path, kind: str) -> tuple[Reader, Callable[[Any, Any], bool]] | None:
    suffix = file.suffix.lower()
    if kind == "conformance":
        return _whole_games, is_same_request
    if kind == "solutions":
        return _values, is_same_solution
    if suffix in (".html", ".htm"):
        return _page_data, is_same_request
    if suffix in (".png", ".svg"):
        return _picture_facts, is_same_request
    if suffix in MAP_SUFFIXES:
        return lambda path: (it.data for it in read_documents(path)), is_same_level
    with file.open("rb") as stream:
        start = stream.read(80)
    if suffix == ".xml" or start.startswith(b"<?xml"):
        return _test_cases, is_same_request
    if b'"$schema": "https://json-schema.org' in start:
        return _schema_kind, is_same_request
    if suffix in YAML_SUFFIXES:
        return (_commented_values, is_same_request) if start.startswith(b"#") else None
    return (_values, is_same_level) if suffix in SUFFIXES else None


def _values(path: Path) -> Iterator[Any]:
    return (document.data for document in parse_file(path))


def _commented_values(path: Path) -> list[Any]:
    """Of a file from `init` or `tune`. Its first comment says what it was written for."""
    return [path.read_bytes().splitlines()[:1], *_values(path)]


def _whole_games(path: Path) -> Iterator[Any]:
    """A kit's games on the user's levels. The cases of the rules are kaligen's own."""
    return (it for it in _values(path) if "rule" not in it.get("meta", {}))


def _schema_kind(path: Path) -> list[bytes]:
    return re.findall(rb'"kali-([a-z]+)/', path.read_bytes())[:1]


def _page_data(path: Path) -> list[Any]:
    """What a page's scripts show, such as a replay's positions."""
    found = re.findall(rb'<script type="application/json"[^>]*>(.*?)</script>', path.read_bytes())
    if not (found and is_signed(path)):
        raise ValueError("nothing tells what the page was made from")
    return [*map(json.loads, found)]


def _picture_facts(path: Path) -> list[dict[str, bytes]]:
    """Of a picture without a stamp, as from the first two releases, only the width is known."""
    content = path.read_bytes()
    width = re.search(rb'IHDR.{4}|viewBox="0 0 \d+', content, re.DOTALL)
    if not (width and re.search(rb'Software\0kaligen|aria-label="Kali board"', content)):
        raise ValueError("kaligen did not draw it")
    stamps = re.findall(rb"Kali boards \w{8}", content)
    return [{"width": width[0]} | ({"stamp": stamps[-1]} if stamps else {})]


def _test_cases(path: Path) -> Iterator[list[str]]:
    """Each JUnit case's outcome and figures, without its wording and its intervals."""
    for case in ElementTree.parse(path).iter("testcase"):
        text = "".join(case.itertext()).partition("(change")[0]
        if len(case):  # one that passes without a figure says nothing about the data
            yield [*(child.tag for child in case), *re.findall(r"-?\d[\d.,]*\d|\d", text)]
