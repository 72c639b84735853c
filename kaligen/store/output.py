"""All that one command writes. It takes the place of the earlier output whole, or not at all."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from itertools import permutations
from pathlib import Path
from typing import Self

from kaligen.caller import argument
from kaligen.formats.problems import printable, refusal
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.swaps import FOLDER_STEM
from kaligen.store.draft import Leader, move, remove_abandoned_drafts
from kaligen.store.places import (
    Content,
    OutputFile,
    OutputFolder,
    Replacement,
    check_writable,
    naming,
)

REPORTS = Path("reports")
UNFINISHED = "unfinished.kaligen"
"""The folder in which a run keeps its work until it ends."""

_POLL_SECONDS = 0.5

Destination = OutputFile | OutputFolder


class Output:
    """Open each place before any long work, and before reading from it: that locks it, and undoes
    what a stopped command left half done. Leaving the `with` block commits, unless by an error.
    """

    def __init__(self, force: bool = False, warn: Callable[[str], None] = lambda _: None) -> None:
        self.force, self._warn = force, warn
        self.is_committed = False
        self._places: list[Destination] = []
        self._made: list[Path] = []

    def file(self, path: Path, force: bool = False) -> OutputFile:
        file = OutputFile(path, force or self.force)
        if not file.is_device:
            self._open(file)
        return file

    def folder(
        self, path: Path, kind: str, spares: Callable[[str], bool] | None = None
    ) -> OutputFolder:
        folder = OutputFolder(path, kind, self.force, spares, self._warn)
        self._open(folder, is_run=kind == "run")
        return folder

    def numbered(self, label: str = "", parent: Path = REPORTS) -> Path:
        """Make a folder such as `0007` or `0007-label`. It goes again if nothing is written."""
        check_writable(parent, folder=True)
        self._make(parent.resolve())
        for lock in list(parent.glob(f"[0-9]*/{FOLDER_STEM}.lock")):
            remove_abandoned_drafts(lock.parent)
            with suppress(OSError):  # it holds something
                lock.parent.rmdir()
        found = (re.match(r"([0-9]{4,9})(-|$)", path.name) for path in parent.iterdir())
        number = max((int(match[1]) for match in found if match), default=0)
        ending = f"-{safe_file_name(label)}" if label else ""
        while True:
            number += 1
            with suppress(FileExistsError):  # another command took it
                (folder := parent / f"{number:04}{ending}").mkdir(parents=True)
                self._made.append(folder.resolve())
                return folder

    def commit(self) -> None:
        if self.is_committed:
            return
        swaps: list[tuple[Destination, Replacement]] = []
        for place in self._places:
            with naming(place.path):
                if replacement := place.replacement():
                    swaps.append((place, replacement))
        _refuse_overlap(swaps)
        swaps = [(place, each) for place, each in swaps if each.changed or each.removed]
        renames = [(place, name) for place, each in swaps for name in each.changed]
        if len(renames) > 1 or any(each.removed for _, each in swaps):
            self._swap(swaps)
        elif renames:  # one rename is whole by itself
            place, name = renames[0]
            with naming(place.path):
                move(name, place.draft.new, place.draft.root)
        self.is_committed = True
        for place in (place for place in self._places if place.old_copies):
            first, *others = place.old_copies
            more = f" and {len(others):,} more" * bool(others)
            renewed = f"{place.path} was renewed. In case you had edited it, what it held is kept"
            self._warn(printable(f"{renewed} as {first}{more}"))

    def _swap(self, swaps: list[tuple[Destination, Replacement]]) -> None:
        first, (files, changed, _) = swaps[0]
        name = (changed or list(files))[0]
        leader = Leader(first.draft.journal, first.draft.root / name, files[name])
        for place, (files, _, removed) in swaps:
            with naming(place.path):
                place.draft.begin(files | dict.fromkeys(removed, ""), leader)
        for place, (_, changed, removed) in swaps:
            with naming(place.path):
                place.draft.swap(changed, removed)
        for place, _ in swaps:
            with naming(place.path):
                place.draft.finish()
            self.is_committed = True

    def _open(self, place: Destination, *, is_run: bool = False) -> None:
        draft = place.draft
        refuse_clashes([place, *self._places])
        self._places.append(place)
        with naming(place.path):
            self._make(draft.root)
            waited = False
            while not draft.acquire(_POLL_SECONDS * waited):
                # Another run can take days, and would leave a folder that this one must replace.
                if is_run and (draft.root / UNFINISHED).exists():
                    advice = f"Wait for it, or choose another {argument('out')}"
                    raise refusal(f"another run is writing to {place.path}. {advice}")
                if not waited:
                    busy = f"another command is writing to {place.path}; waiting for it"
                    self._warn(printable(busy))
                waited = True
            draft.clear()
            remove_abandoned_drafts(draft.root)

    def _make(self, folder: Path) -> None:
        self._made += [place for place in (folder, *folder.parents) if not place.exists()]
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with ExitStack() as stack:
            stack.callback(self._remove_empty_folders)
            for place in self._places:
                stack.callback(self._close, place)
            if kind is None:
                self.commit()

    def _close(self, place: Destination) -> None:
        try:
            with naming(place.path):
                place.draft.close()
        except (OSError, KeyboardInterrupt) as error:
            if place.draft.journal.exists():
                error.add_note(printable(f"{place.path} is half replaced. Run the command again."))
            raise

    def _remove_empty_folders(self) -> None:
        for folder in sorted(self._made, reverse=True):
            with suppress(OSError):  # it holds something
                folder.rmdir()


def refuse_clashes(places: Sequence[Destination]) -> None:
    """One place cannot be named twice, and a file cannot hold another place. It changes nothing."""
    for one, other in permutations(places, 2):
        is_file = isinstance(one, OutputFile)
        holds_it = is_file and other.draft.root.is_relative_to(one.path.resolve())
        if holds_it or one.draft.journal == other.draft.journal:
            raise refusal(f"{one.path} is given for two outputs")


def _refuse_overlap(swaps: list[tuple[Destination, Replacement]]) -> None:
    """A file may lie in a folder that is also written, but not in the place of one of its files."""
    if len(swaps) < 2:
        return
    taken: set[Path] = set()
    for place, (files, _, removed) in swaps:
        paths = {place.draft.root / name for name in (*files, *removed)}
        if shared := taken & paths:
            raise refusal(f"{min(shared)} is given for two outputs")
        taken |= paths


def write_file(path: Path, content: Content, force: bool = False) -> None:
    """For a command with one file to write. Writing the same content again is not an error."""
    with Output(force) as output:
        output.file(path).write(content)
