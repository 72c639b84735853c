"""A manifest: the files that a command wrote in a folder, each with a checksum."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kaligen.store.own_json import json_text, read_json, reading

MANIFEST_FORMAT = "kali-manifest/1"
RUN_MANIFEST = "manifest.json"
# A table can be too large to read once more just for its hash.
_LARGEST_HASHED = 1 << 25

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
    return path.is_file() and checksum(path) == stored
