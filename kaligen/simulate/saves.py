"""Noticing that a file was saved.

A few files are polled, which works alike on every system, on shared drives and in containers.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from kaligen.errors import KaligenError
from kaligen.formats.documents import folder_files
from kaligen.formats.syntax.text import is_folder
from kaligen.progress import Progress

POLL_SECONDS = 0.04

Stamp = tuple[Any, ...] | None


class SavedError(Exception):
    """A watched file was saved, so the work in hand is out of date."""


class WatchedFiles(Progress):
    """The files that were read. Passed as a `Progress`, it stops the work when one is saved."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}
        self._due = 0.0

    def note(self, path: Path) -> None:
        # The stamp is taken before the file is read, so that no save can slip in between.
        self.stamps.setdefault(path, _stamp(path))

    def are_saved(self) -> bool:
        began = time.monotonic()
        if began < self._due:
            return False
        if any(_stamp(path) != stamp for path, stamp in self.stamps.items()):
            return True
        # Polling a large folder is slow, so it may take only a sixth of the time.
        self._due = began + 5 * (time.monotonic() - began)
        return False

    def advance(self, steps: int = 1) -> None:
        if self.are_saved():
            raise SavedError

    def wait(self, seconds: float = float("inf")) -> bool:
        """Whether a save came within that time."""
        end = time.monotonic() + seconds
        while not self.are_saved():
            if time.monotonic() > end:
                return False
            time.sleep(POLL_SECONDS)
        return True


def _stamp(path: Path) -> Stamp:
    """The file is looked up by name, since an editor may save by putting another in its place."""
    with suppress(OSError, ValueError, KaligenError):
        if is_folder(path):
            return tuple(folder_files(path))
        status = path.stat()
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return None
