"""A manifest: the files that a command wrote in a folder, each with a checksum."""

import filecmp
import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import starmap, zip_longest
from operator import eq
from pathlib import Path
from typing import Any

from kaligen.errors import InputError
from kaligen.store.own_json import json_text, read_json, reading

MANIFEST_FORMAT = "kali-manifest/1"
RUN_MANIFEST = "manifest.json"
# A table can be too large to read once more just for its hash.
_LARGEST_HASHED = 1 << 25
_LOOKED_AT = 8000  # bytes in which git looks for a zero, to tell binary from text

Manifest = dict[str, str]
"""Each file's checksum, by its path in the folder."""


def manifest_name(kind: str) -> str:
    """One for each kind of output, since several can share a folder.

    It is hidden, so that a game which loads every .json file of a folder does not meet it.
    """
    return RUN_MANIFEST if kind == "run" else f".kaligen-{kind}.manifest"


def read_manifest(path: Path) -> Manifest:
    """Empty if there is none."""
    if not os.path.lexists(path):
        return {}
    with reading(path):
        files = dict(read_json(path, MANIFEST_FORMAT)["files"])
        return {inside(name): files[name] for name in files}


def other_manifests(own: Path) -> list[Manifest]:
    """Those of the other kinds of output in its folder. A damaged one vouches for nothing."""
    found = []
    for path in {*own.parent.glob(manifest_name("*")), own.with_name(RUN_MANIFEST)} - {own}:
        with suppress(InputError, OSError):
            found.append(read_manifest(path))
    return found


def manifest_text(files: Mapping[str, str], **extras: Any) -> str:
    return json_text({"format": MANIFEST_FORMAT, **extras, "files": dict(sorted(files.items()))})


def inside(name: str) -> str:
    if any(part in ("", ".", "..") or os.path.split(part)[0] for part in name.split("/")):
        raise ValueError(f"{name!r} is not a path inside the folder")
    return name


def manifest_of(folder: Path) -> Manifest:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in paths}


def checksum(file: Path | bytes) -> str:
    size = len(file) if isinstance(file, bytes) else file.stat().st_size
    if size > _LARGEST_HASHED:
        return f"{size} bytes"
    return hashlib.sha256(file if isinstance(file, bytes) else file.read_bytes()).hexdigest()[:16]


def matches(path: Path, stored: str | None) -> bool:
    """Whether the file has that checksum, with either line ending: git may change them."""
    if not path.is_file() or stored is None:
        return False
    if checksum(path) == stored:
        return True
    if stored.endswith(" bytes"):
        return f"{sum(map(len, _plain_lines(path)))} bytes" == stored
    return path.stat().st_size <= 2 * _LARGEST_HASHED and (
        checksum(b"".join(_plain_lines(path))) == stored
    )


def same_content(first: Path, second: Path) -> bool:
    """Whether two files are equal but for their line endings. `second` need not exist."""
    if not second.is_file():
        return False
    if first.stat().st_size == second.stat().st_size:
        # filecmp would answer from its cache for a draft with the size and time of the last one.
        filecmp.clear_cache()
        return filecmp.cmp(first, second, shallow=False)
    return all(starmap(eq, zip_longest(_plain_lines(first), _plain_lines(second))))


def _plain_lines(path: Path) -> Iterator[bytes]:
    """The file's lines with CRLF as LF. A binary file is left as it is."""
    with path.open("rb") as file:
        is_text = b"\0" not in file.read(_LOOKED_AT)
        file.seek(0)
        for line in file:
            yield line.replace(b"\r\n", b"\n") if is_text else line
