"""Refusing to read output that is half replaced. `kaligen.store` leaves the journals seen here."""

import json
import os
from contextlib import suppress
from pathlib import Path

from kaligen.formats.problems import FileError, file_error
from kaligen.formats.quoting import name_hash

FOLDER_STEM = ".kaligen"
"""The start of the names of a folder's lock, draft and journal, which lie inside it."""
JOURNAL = ".swap"


def file_stem(name: str) -> str:
    """The same for a single file. They lie beside it."""
    return f"{FOLDER_STEM}-{name_hash(name.casefold())}"


def is_journal(name: str) -> bool:
    return name.startswith(FOLDER_STEM) and name.endswith(JOURNAL)


def half_replaced(path: Path) -> FileError:
    return file_error(
        path,
        None,
        "half replaced, by a command that is still running or was stopped. "
        "If it was stopped, run it again to finish the job",
    )


def refuse_half_replaced(file: Path) -> None:
    """Raise if a swap that has not finished involves this file."""
    # Paths are plain text here, which is far quicker for a folder of many levels.
    real = os.path.realpath(file) if os.path.islink(file) else os.path.abspath(file)  # noqa: PTH100, PTH114
    folder, name = os.path.split(real)
    above, inner = os.path.split(folder)
    for root, stem, listed in (
        (folder, file_stem(name), name),
        (folder, FOLDER_STEM, name),
        (above, FOLDER_STEM, f"{inner}/{name}"),
    ):
        journal = f"{root}{os.sep}{stem}{JOURNAL}"
        if os.access(journal, os.F_OK) and _may_list(Path(journal), listed):
            raise half_replaced(file)


def _may_list(journal: Path, name: str) -> bool:
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        return name in json.loads(journal.read_bytes())["files"]
    return journal.exists()
