"""A run's folder: one writer at a time, and no output until all of it is ready.

A run works inside UNFINISHED, on drafts. It is *started* once its settings are there, and *ready*
once the list of its finished drafts is; then they are moved into place. A run that dies at any
point leaves one of these states, from which it can go on.
"""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kaligen.errors import InputError
from kaligen.formats.output import check_writable, write_file
from kaligen.simulate.archive import json_text, read_json, reading
from kaligen.simulate.manifest import (
    MANIFEST_FORMAT,
    SUMMARY,
    edited_files,
    manifest_of,
    move_in,
    read_manifest,
    refuse_foreign,
)
from kaligen.simulate.request import RunRequest
from kaligen.simulate.stored_run import COUNTS, STARTED, UNFINISHED, is_unfinished
from kaligen.simulate.summary import SUMMARY_FORMAT
from kaligen.simulate.tables import REPLAYS, table_name

STARTED_FORMAT = "kali-unfinished/1"
LEVELS = "levels.csv"
PAGE = "report.html"
_LOCK = ".kaligen.lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder. The system frees the lock of a process that dies."""
    check_writable(folder, folder=True)
    made = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another run is writing to {folder}. Wait for it, or choose another --out"
        ) from None
    try:
        yield
    finally:
        # Windows refuses while the file is open, and there the library removes it.
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()
        with suppress(OSError):  # those that are not empty stay
            for place in made:
                place.rmdir()


class RunFolder:
    """Use it while holding `locked(path)`."""

    def __init__(self, path: Path, *, force: bool) -> None:
        self.path = path
        self._force = force
        self._work = path / UNFINISHED
        self._ready = self._work / "ready.json"
        self.draft = self._work / "draft"
        self.checkpoint = self._work / "checkpoint.zip"

    @property
    def is_ready(self) -> bool:
        return self._ready.is_file()

    def start(self, plan: RunRequest, *, plots: bool) -> None:
        """Begin afresh, unless that would lose something."""
        if is_unfinished(self.path) and not self._force:
            raise InputError(
                f"{self.path} holds an unfinished run. Finish it with --resume, "
                "or start again with --force"
            )
        ours = read_manifest(self.path)
        names = [COUNTS, SUMMARY, LEVELS, REPLAYS, "report.md", table_name(plan.table)]
        refuse_foreign(self.path, filter(None, [*names, PAGE if plots else None]), ours)
        if not self._force and any((self.path / name).exists() for name in ours):
            found = [f"{name} was edited" for name in edited_files(self.path, ours)]
            if not found and (self.path / SUMMARY).is_file():
                found = self.differences_from_finished(plan)
            if not found and plots != (PAGE in ours):
                found = [f"it has {'no ' * plots}plots"]
            if found:
                raise self._refusal(found[0])
        self.clear()
        self.draft.mkdir(parents=True)
        started = {"format": STARTED_FORMAT, **plan.settings, "force": self._force}
        write_file(self._work / STARTED, json_text(started))

    def resume(self, plan: RunRequest) -> None:
        started = read_json(self._work / STARTED, STARTED_FORMAT)
        with reading(self._work / STARTED):
            self.refuse_to_resume(plan.differences(started))
            self._force |= started["force"]
        self.draft.mkdir(exist_ok=True)
        if not self.is_ready:
            # Only the tables go on from where they were.
            for path in self.draft.iterdir():
                if path.is_dir():
                    shutil.rmtree(path)
                elif path.name not in (REPLAYS, table_name(plan.table)):
                    path.unlink()

    def differences_from_finished(self, plan: RunRequest) -> list[str]:
        with reading(self.path / SUMMARY):
            return plan.differences(read_json(self.path / SUMMARY, SUMMARY_FORMAT))

    def refuse_to_resume(self, differences: list[str]) -> None:
        if differences:
            raise InputError(
                f"cannot resume the run in {self.path}, because it differs from this one: "
                f"{'; '.join(differences[:3])}. Put that back, or start again with --force in "
                "place of --resume"
            )

    def seal(self) -> None:
        """Declare the drafts complete."""
        files, ours = manifest_of(self.draft), read_manifest(self.path)
        refuse_foreign(self.path, files, ours)
        if not self._force:
            for name in ours:
                old, new = self.path / name, self.draft / name
                if old.is_file() and not (name in files and filecmp.cmp(old, new, shallow=False)):
                    self.clear()
                    raise self._refusal(f"{name} would change")
        write_file(self._ready, json_text({"format": MANIFEST_FORMAT, "files": files}))

    def publish(self) -> None:
        files = read_manifest(self._work, self._ready.name)
        move_in(self.draft, self.path, files, keep_others=False)
        self.clear()

    def clear(self) -> None:
        (self._work / STARTED).unlink(missing_ok=True)
        if self._work.exists():
            shutil.rmtree(self._work)

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"{self.path} holds an earlier run that differs: {reason}. Use --force to replace it"
        )
