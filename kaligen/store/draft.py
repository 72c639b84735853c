"""New files for one place, and a swap that can always be undone.

A draft has three hidden names with one stem. STEM.lock is held by its writer. STEM.tmp holds the
new files, and during a swap the old ones. STEM.swap is the journal, which exists from before the
first file moves until after the last: while it does, readers refuse, and whoever next holds the
lock moves everything back.

With several places, the first one leads: once its journal is gone, all of them count as swapped.
"""

import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from kaligen.caller import argument
from kaligen.formats.problems import refusal
from kaligen.formats.swaps import FOLDER_STEM, JOURNAL
from kaligen.store.manifest import MANIFEST_FORMAT, Manifest, inside, manifest_text, matches
from kaligen.store.own_json import read_json, reading

_LEFT_BEHIND = re.compile(rf"({re.escape(FOLDER_STEM)}(-[0-9a-f]{{8,12}})?)\.(lock|tmp|swap)")


class Leader(NamedTuple):
    journal: Path
    file: Path
    """A file that the swap changes. Its checksum shows whether the swap finished or was undone."""
    checksum: str


class Draft:
    def __init__(self, root: Path, stem: str) -> None:
        self.root = root
        self._work = root / f"{stem}.tmp"
        self._old = self._work / "old"
        self.new = self._work / "new"
        """A run, which can be resumed, moves this to a folder that outlives the draft."""
        self.journal = root / f"{stem}{JOURNAL}"
        self._lock_file = root / f"{stem}.lock"
        self._lock = FileLock(self._lock_file)

    def acquire(self, seconds: float = 0) -> bool:
        """Take the lock, waiting that long. The system frees the lock of a process that dies."""
        try:
            self._lock.acquire(timeout=seconds)
        except Timeout:
            return False
        return True

    def begin(self, files: Manifest, leader: Leader) -> None:
        """Write the journal, which lists the whole output. A file to remove has no checksum."""
        self._old.mkdir(parents=True, exist_ok=True)
        text = manifest_text(
            files,
            draft=self.new.relative_to(self.root).as_posix(),
            leader=[self._from_root(leader.journal), self._from_root(leader.file), leader.checksum],
        )
        (self._work / "journal").write_text(text, encoding="ascii")
        (self._work / "journal").replace(self.journal)

    def swap(self, changed: Iterable[str], removed: list[str]) -> None:
        for name in removed:
            move(name, self.root, self._old)
        for name in changed:
            if os.path.lexists(f"{self.root}/{name}"):
                move(name, self.root, self._old)
            move(name, self.new, self.root)
        self._remove_emptied(removed)

    def finish(self) -> None:
        self.journal.unlink(missing_ok=True)

    def clear(self) -> None:
        """Undo a swap that did not finish, and remove the draft. It can be repeated if stopped."""
        if os.path.lexists(self.journal):
            self._undo()
            self.finish()
        if self._work.is_dir() and not self._work.is_symlink():
            shutil.rmtree(self._work, ignore_errors=True)
        else:
            self._work.unlink(missing_ok=True)

    def close(self) -> None:
        if not self._lock.is_locked:
            return
        try:
            self.clear()
        finally:
            try:
                # Once released, the file may be another writer's lock. A writer that had it open
                # sees that it is gone. Windows refuses while the file is open, and there the
                # library removes it.
                with suppress(OSError):
                    self._lock_file.unlink()
            finally:
                self._lock.release()

    def _undo(self) -> None:
        with reading(self.journal):
            journal = read_json(self.journal, MANIFEST_FORMAT)
            new, files = self.root / inside(journal["draft"]), journal["files"]
            names = list(map(inside, files))
            first, file, checksum = journal["leader"]
            has_led = not (self.root / first).exists() and matches(self.root / file, checksum)
        is_swapped = all(
            matches(self.root / name, files[name])
            if files[name]
            else not (self.root / name).exists()
            for name in names
        )
        is_lost = not (self._old.is_dir() or new.is_dir())
        if is_swapped and (has_led or is_lost):
            return
        if is_lost:
            raise refusal(
                f"{self.root} is half replaced, and cannot be restored, because {self._work.name} "
                f"was deleted. Delete {self.journal} too, and run the command again with "
                f"{argument('force', True)}"
            )
        for name in names:
            # A file that has been edited since the swap stopped is the user's, and stays.
            if not (new / name).exists() and matches(self.root / name, files[name]):
                move(name, self.root, new)
            if os.path.lexists(self._old / name) and not os.path.lexists(self.root / name):
                move(name, self._old, self.root)
        self._remove_emptied(names)

    def _from_root(self, path: Path) -> str:
        # On Windows no relative path leads to another drive.
        return os.path.relpath(path, self.root) if path.drive == self.root.drive else str(path)

    def _remove_emptied(self, names: Iterable[str]) -> None:
        folders = {parent for name in names if "/" in name for parent in Path(name).parents[:-1]}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):  # it still holds files
                (self.root / folder).rmdir()


def move(name: str, source: Path, destination: Path) -> None:
    # Paths are plain text here, which is far quicker for a folder of many levels.
    ends = f"{source}/{name}", f"{destination}/{name}"
    try:
        os.replace(*ends)  # noqa: PTH105
    except FileNotFoundError:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(*ends)  # noqa: PTH105


def remove_abandoned_drafts(root: Path) -> None:
    """Clear this folder's drafts whose writers have died. One that cannot go does no harm."""
    with suppress(OSError):
        found = map(_LEFT_BEHIND.fullmatch, os.listdir(root))  # noqa: PTH208 - much quicker
        for stem in {match[1] for match in found if match}:
            with suppress(OSError, ValueError):
                if (draft := Draft(root, stem)).acquire():
                    draft.close()
