"""The two places that output can go to, a file and a folder, and what each may replace."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.formats.documents import ORDER_FILE
from kaligen.formats.problems import printable, refusal
from kaligen.formats.swaps import FOLDER_STEM, file_stem
from kaligen.store.draft import Draft
from kaligen.store.manifest import (
    Manifest,
    checksum,
    inside,
    manifest_name,
    manifest_text,
    matches,
    read_manifest,
    same_content,
)
from kaligen.store.recognition import PLOTS, is_recognised
from kaligen.store.result_kinds import RESULT_KINDS, SUMMARY

Content = str | bytes | Iterable[str] | Iterable[bytes]
"""Text is written as UTF-8 with its newlines as they are. An iterable is streamed."""


class NeedsForceError(InputError):
    """Earlier output differs."""


class Replacement(NamedTuple):
    files: Manifest
    """The whole output, whether or not it differs from what is there."""
    changed: list[str]
    removed: list[str]


class OutputFile:
    def __init__(self, path: Path, force: bool) -> None:
        check_writable(path)
        self.path, self.force = path, force
        # A rename would destroy a device or a pipe, so that is written to directly.
        self.is_device = path.exists() and not path.is_file()
        self._target = path.resolve()
        self.draft = Draft(self._target.parent, file_stem(self._target.name))
        self._new = self.draft.new / self._target.name
        self._is_written = False

    def write(self, content: Content) -> None:
        with naming(self.path):
            _write(self.path if self.is_device else self._new, content)
        self._is_written = not self.is_device

    def replacement(self) -> Replacement | None:
        if not self._is_written:
            return None
        name, changed = self._target.name, not same_content(self._new, self._target)
        if changed and self._target.exists():
            if not self.force:
                raise needs_force(f"{self.path} already exists and differs")
            shutil.copymode(self._target, self._new)
        return Replacement({name: checksum(self._new)}, [name] * changed, [])


class OutputFolder:
    """It replaces earlier output of its `kind`, but for the files that it `spares`.

    Every other file is the user's, and is never replaced or removed.
    """

    def __init__(
        self,
        path: Path,
        kind: str,
        force: bool,
        spares: Callable[[str], bool] | None = None,
        warn: Callable[[str], None] = lambda _: None,
    ) -> None:
        if any(above.name == ".." and not above.exists() for above in (path, *path.parents)):
            path = path.resolve()  # in `missing/../out`, the system would find nothing to protect
        check_writable(path, folder=True)
        self.path, self.kind, self.force, self.spares = path, kind, force, spares
        self.draft = Draft(path.resolve(), FOLDER_STEM)
        self.manifest = path / manifest_name(kind)
        self.adds_manifest, self._warn = True, warn
        self.files: Manifest = {}
        """Those written so far."""

    def write(self, files: Mapping[str, Content]) -> None:
        """By their paths in the folder, with `/` for a subfolder."""
        for name, content in files.items():
            path, content = self.draft.new / inside(name), _encoded(content)
            with naming(self.path):
                _write(path, content)
                self.files[name] = checksum(content if isinstance(content, bytes) else path)

    def listed(self) -> Manifest:
        try:
            return read_manifest(self.manifest)
        except InputError:
            if self.kind == "run":
                raise
            return {}  # as a merge conflict leaves it; the files can still be told by their content

    def edited(self, names: Iterable[str]) -> list[str]:
        listed = self.listed()
        files = (name for name in names if name in listed and (self.path / name).is_file())
        return [name for name in files if not matches(self.path / name, listed[name])]

    def refuse_in_the_way(self, names: Iterable[str]) -> None:
        """Call it before long work, with the names that are known by then."""
        listed, parents = self.listed(), set()
        for name in names:
            if os.path.lexists(self.path / name) and not self._is_ours(name, listed):
                raise in_the_way(self.path / name)
            parents.add((self.path / name).parent)
        for parent in parents:
            check_writable(parent, folder=True)

    def replacement(self) -> Replacement | None:
        if not self.files:
            return None
        new, listed = self.draft.new, self.listed()
        taken = {name for name in self.files if os.path.lexists(f"{self.path}/{name}")}
        # A run that is resumed may have moved some of its files in already.
        changed = [
            name
            for name in self.files
            if name not in taken
            or ((new / name).exists() and not same_content(new / name, self.path / name))
        ]
        self.refuse_in_the_way(name for name in changed if name in taken or "/" in name)
        others = self._earlier_files(listed)
        removed = [name for name in others if not (self.spares and self.spares(name))]
        renewed = self._renewed(changed, listed)
        replaced = [name for name in changed if name in taken and name not in renewed]
        if (replaced or removed) and not self.force:
            edited = self.edited([*replaced, *removed])
            example = f"{edited[0]}, which was edited" if edited else (replaced or removed)[0]
            raise needs_force(
                f"{self.path} holds earlier output that differs, such as {example} "
                f"({len(replaced)} to replace, {len(removed)} to remove)"
            )
        if not self.adds_manifest and not self.manifest.exists():
            return Replacement(self.files, changed, removed)
        spared = set(others) - set(removed)
        kept = {name: listed.get(name) or checksum(self.path / name) for name in spared}
        manifest = new / self.manifest.name
        _write(manifest, manifest_text(kept | self.files))
        if self.manifest.is_dir():
            raise in_the_way(self.manifest)
        changed += [manifest.name] * (not same_content(manifest, self.manifest))
        return Replacement(self.files | {manifest.name: checksum(manifest)}, changed, removed)

    def _is_ours(self, name: str, listed: Manifest) -> bool:
        if not (path := self.path / name).is_file():
            return False
        # Most of a run's files have no signature, so one that was edited still counts as the run's.
        if name in listed and (self.kind == "run" or matches(path, listed[name])):
            return True
        return is_recognised(self.kind, self.path, name)

    def _earlier_files(self, listed: Manifest) -> list[str]:
        """Those of this kind of output that are not being written again."""
        paths = (*self.path.glob("[!.]*"), *self.path.glob(f"{PLOTS}/*"), self.path / ORDER_FILE)
        names = {*listed, *(path.relative_to(self.path).as_posix() for path in paths)}
        # The draft is asked too, so that the file system decides whether letter case matters.
        others = (
            name for name in sorted(names - set(self.files)) if not (self.draft.new / name).exists()
        )
        ours = [name for name in others if self._is_ours(name, listed)]
        # A manifest that fits no file is out of date, as when a checkout brought other output.
        if not any(matches(self.path / name, stored) for name, stored in listed.items()):
            return ours
        added = [
            name for name in ours if name not in listed and not (self.spares and self.spares(name))
        ]
        if added:
            more = f" and {len(added) - 1:,} more" * (len(added) > 1)
            self._warn(
                printable(f"{self.path} also holds {added[0]}{more}, from elsewhere; left alone")
            )
        return [name for name in ours if name in listed]

    def _renewed(self, changed: list[str], listed: Manifest) -> set[str]:
        """The files that may be replaced without force, since only the release has changed.

        The data must be the same result, and no other file may have been edited since.
        """
        kind = SUMMARY if self.kind == "run" else RESULT_KINDS.get(self.kind)
        if not kind or kind.data_file not in changed:
            return set()
        earlier, now = kind.stored_in(self.path), kind.stored_in(self.draft.new)
        if not (earlier and now and kind.is_same(earlier, now)):
            return set()
        unedited = (name for name in changed if matches(self.path / name, listed.get(name)))
        return {kind.data_file, *unedited}


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Refuse a place that cannot take the output."""
    if path.exists() and path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise refusal(f"{path} is a {found}, but the output is a {wanted}")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise refusal(f"cannot write {path}: {nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise refusal(f"cannot write {path}: permission denied")


def needs_force(reason: str) -> NeedsForceError:
    return NeedsForceError(printable(f"{reason}. Use {argument('force', True)} to replace it"))


def in_the_way(path: Path) -> InputError:
    return refusal(
        f"{path} is in the way, and kaligen did not write it as part of this output. "
        "Move it, or choose another place"
    )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make an error of the system name the output, not its hidden draft."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or FOLDER_STEM in str(error.filename)):
            error.filename = str(path)
        raise


def _encoded(content: Content) -> Content:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def _write(path: Path, content: Content) -> None:
    try:
        file = path.open("wb")
    except FileNotFoundError:
        path.parent.mkdir(parents=True)
        file = path.open("wb")
    with file:
        for part in [content] if isinstance(content, str | bytes) else content:
            file.write(cast(bytes, _encoded(part)))
