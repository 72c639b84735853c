"""Which files of a run's folder kaligen wrote, so that it never replaces any other."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kaligen.errors import InputError
from kaligen.formats.output import check_writable, write_file
from kaligen.simulate.archive import json_text, read_json, reading

MANIFEST = "manifest.json"
MANIFEST_FORMAT = "kali-manifest/1"
SUMMARY = "summary.json"
# A table can be too large to read once more just for its hash.
_LARGEST_HASHED = 1 << 25

Manifest = dict[str, str]
"""The mark of each file's content, by its path in the folder."""


def read_manifest(folder: Path, name: str = MANIFEST) -> Manifest:
    path = folder / name
    if not os.path.lexists(path):
        return {}
    with reading(path):
        files = dict(read_json(path, MANIFEST_FORMAT)["files"])
        for file in files:
            if re.search(r"[\\:]", file) or {"", ".", ".."} & set(file.split("/")):
                raise ValueError(f"{file!r} is not a path inside the folder")
    return files


def manifest_of(folder: Path) -> Manifest:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): mark_of(path) for path in paths}


def mark_of(path: Path) -> str:
    if (size := path.stat().st_size) > _LARGEST_HASHED:
        return f"{size} bytes"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def edited_files(folder: Path, manifest: Manifest) -> list[str]:
    return [
        name
        for name, mark in manifest.items()
        if (folder / name).is_file() and mark_of(folder / name) != mark
    ]


def refuse_foreign(folder: Path, names: Iterable[str], ours: Manifest) -> None:
    for name in names:
        path = folder / name
        if path.is_dir() or (os.path.lexists(path) and name not in ours):
            raise InputError(
                f"{path} is in the way, and kaligen did not write it. Move it, or choose another "
                "folder: --force replaces only kaligen's own files"
            )
        check_writable(path.parent, folder=True)


def move_in(draft: Path, folder: Path, files: Manifest, *, keep_others: bool) -> None:
    """Move files from `draft` into the folder. After a crash, the same call finishes the job.

    A whole run takes the summary away first and brings its own last, so that a mixture of two runs
    never has one.
    """
    earlier = read_manifest(folder)
    _write_manifest(draft, folder, {**earlier, **files})
    if not keep_others:
        if (draft / SUMMARY).exists():
            (folder / SUMMARY).unlink(missing_ok=True)
        for name in earlier.keys() - files.keys():
            _remove(folder, name)
    for name in sorted(files, key=lambda name: name == SUMMARY):
        if (draft / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).replace(folder / name)
    if not keep_others:
        _write_manifest(draft, folder, files)


def _remove(folder: Path, name: str) -> None:
    path = folder / name
    if path.is_file():
        path.unlink()
    if path.parent != folder:
        with suppress(OSError):  # it still holds other files
            path.parent.rmdir()


def _write_manifest(draft: Path, folder: Path, files: Manifest) -> None:
    data = {"format": MANIFEST_FORMAT, "files": dict(sorted(files.items()))}
    write_file(draft / MANIFEST, json_text(data), force=True)
    (draft / MANIFEST).replace(folder / MANIFEST)
