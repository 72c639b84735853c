"""The two places that output can go to, a file and a folder, and what each may replace."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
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
    other_manifests,
    read_manifest,
    same_content,
)
from kaligen.store.recognition import PLOTS, is_recognised, is_signed
from kaligen.store.renewal import holds_same_data, is_renewal, keep_beside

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
        self.old_copies: Manifest = {}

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
                if not holds_same_data(self._target, self._new):
                    raise needs_force(f"{self.path} already exists and differs")
                copy = keep_beside(self._target, self.draft.new)
                self.old_copies = {copy.name: checksum(copy)}
            shutil.copymode(self._target, self._new)
        files = {name: checksum(self._new), **self.old_copies}
        return Replacement(files, [*files] * changed, [])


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
        self._is_amended = False
        self.files: Manifest = {}
        """Those written so far."""
        self.old_copies: Manifest = {}
        """Of the files that are renewed although no checksum shows them to be unedited."""

    def write(self, files: Mapping[str, Content]) -> None:
        """By their paths in the folder, with `/` for a subfolder."""
        for name, content in files.items():
            path, content = self.draft.new / inside(name), _encoded(content)
            with naming(self.path):
                _write(path, content)
                self.files[name] = checksum(content if isinstance(content, bytes) else path)

    def note(self, name: str, text: str | None) -> None:
        """Write a note of where the inputs were, if there is a `text`.

        Without force an earlier note stays, so that moving an input or the folder needs no force.
        """
        if (earlier := self.path / name).is_file() and not self.force:
            self.write({name: earlier.read_bytes()})
        elif text:
            self.write({name: text})

    def amend(self, name: str, content: Content) -> None:
        """Change a file that is there, whoever wrote it. The rest of the folder then stays."""
        if not self.force:
            raise needs_force(f"{self.path / name} already exists and differs")
        self.write({name: content})
        shutil.copymode(self.path / name, self.draft.new / name)
        self._is_amended = True

    def owns(self, name: str) -> bool:
        """Whether the file is earlier output of this kind."""
        return self._is_ours(name, self._listed_at_first)

    @cached_property
    def _listed_at_first(self) -> Manifest:
        return self.listed()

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
        if self._is_amended:  # a user's file does not become ours, and an edited one stays edited
            ours = {*self.files}.intersection(listed).difference(self.edited(self.files))
            amended = Replacement(self.files, [*self.files], [])
            return (
                self._with_manifest(amended, listed | {it: self.files[it] for it in ours})
                if ours
                else amended
            )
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
        if not self.force:
            self._renew(changed, removed, taken, listed)
        replacement = Replacement(
            self.files | self.old_copies, [*self.old_copies, *changed], removed
        )
        if not self.adds_manifest and not self.manifest.exists():
            return replacement
        spared = set(others) - set(removed)
        kept = {name: listed.get(name) or checksum(self.path / name) for name in spared}
        return self._with_manifest(replacement, kept | self.files)

    def _with_manifest(self, replacement: Replacement, listed: Manifest) -> Replacement:
        files, changed, removed = replacement
        manifest = self.draft.new / self.manifest.name
        _write(manifest, manifest_text(listed))
        if self.manifest.is_dir():
            raise in_the_way(self.manifest)
        changed += [manifest.name] * (not same_content(manifest, self.manifest))
        return Replacement(files | {manifest.name: checksum(manifest)}, changed, removed)

    def _is_ours(self, name: str, listed: Manifest) -> bool:
        if not (path := self.path / name).is_file():
            return False
        # Most of a run's files have no signature, so one that was edited still counts as the run's.
        if name in listed and (self.kind == "run" or matches(path, listed[name])):
            return True
        # Several kinds of output have a report.md, and each one's looks like the others'.
        claims = [other[name] for other in self._other_manifests if name in other]
        if any(name not in listed or matches(path, claim) for claim in claims):
            return False
        return (name in listed and is_signed(path)) or is_recognised(self.kind, self.path, name)

    @cached_property
    def _other_manifests(self) -> list[Manifest]:
        return other_manifests(self.manifest)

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

    def _renew(
        self, changed: list[str], removed: list[str], taken: set[str], listed: Manifest
    ) -> None:
        """Refuse, unless the data stays the same and no file is known to have been edited."""
        replaced = [name for name in changed if name in taken]
        outdated, same = [*replaced, *removed], taken.difference(changed)
        if not outdated:
            return
        edited = self.edited(outdated)
        if edited or not is_renewal(self.kind, self.path, self.draft.new, replaced, removed, same):
            example = f"{edited[0]}, which was edited" if edited else outdated[0]
            raise needs_force(
                f"{self.path} holds earlier output that differs, such as {example} "
                f"({len(replaced)} to replace, {len(removed)} to remove)"
            )
        for name in (name for name in outdated if name not in listed):
            copy = keep_beside(self.path / name, (self.draft.new / name).parent)
            self.old_copies[copy.relative_to(self.draft.new).as_posix()] = checksum(copy)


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
