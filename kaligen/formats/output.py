"""Writing without loss: under a temporary name first, and never over what differs."""

import filecmp
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from kaligen.errors import InputError
from kaligen.formats.file_names import safe_file_name
from kaligen.formats.problems import printable

Content = str | bytes | Iterable[str] | Iterable[bytes]
"""Text is written as UTF-8 with its newlines as they are. An iterable is streamed."""


def write_file(path: Path, content: Content, force: bool = False) -> None:
    """Write the whole file or nothing. Writing the same content again is not an error."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a device or a pipe, which a rename would destroy
        _write(path, content)
        return
    target = path.resolve()
    with _parents_of(target), _temporary(target.parent, path) as draft:
        _write(draft, content)
        if target.exists():
            if _same(draft, target):
                return
            if not force:
                raise refusal(f"{path} already exists and differs. Use --force to replace it")
            shutil.copymode(target, draft)
        draft.replace(target)


def write_folder(
    folder: Path,
    files: Mapping[str, Content] | Iterable[tuple[str, Content]],
    force: bool = False,
    ours: Callable[[Path], bool] | None = None,
    subfolders: Sequence[str] = (),
) -> None:
    """Write all of the files or none. Names are relative, with `/` for a subfolder.

    `ours` tells an earlier run's files from the user's. With it, a user's file is never replaced,
    and an earlier file that this run does not write again is removed by `force`. Such files are
    looked for beside those being written, and in `subfolders`.
    """
    check_writable(folder, folder=True)
    target = folder.resolve()
    existed = target.exists()
    with _parents_of(target), _temporary(target if existed else target.parent, folder) as draft:
        draft.mkdir()
        names = []
        for name, content in files.items() if isinstance(files, Mapping) else files:
            if "/" in name:
                _inside(draft, name).parent.mkdir(parents=True, exist_ok=True)
            _write(_inside(draft, name), content)
            names.append(name)
        if existed:
            left_over = (
                list(filter(ours, _others(folder, names, draft, subfolders))) if ours else []
            )
            _merge(draft, folder, names, left_over, force, ours)
        else:
            draft.rename(target)


def _merge(
    draft: Path,
    folder: Path,
    names: list[str],
    left_over: list[Path],
    force: bool,
    ours: Callable[[Path], bool] | None,
) -> None:
    changed = [name for name in names if not _same(draft / name, folder / name)]
    replaced = [folder / name for name in changed if os.path.lexists(folder / name)]
    for path in replaced:
        if path.is_dir() or (ours and not ours(path)):
            raise refusal(f"{path} is in the way, and kaligen did not write it. Move it")
    for parent in {(folder / name).parent for name in changed}:
        check_writable(parent, folder=True)
    if (replaced or left_over) and not force:
        example = (replaced or left_over)[0].name
        raise refusal(
            f"{folder} holds earlier output that differs, such as {example} "
            f"({len(replaced)} to replace, {len(left_over)} to remove). Use --force to replace it"
        )
    for path in left_over:
        path.unlink()
    for name in changed:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(folder / name)


def _others(folder: Path, names: list[str], draft: Path, subfolders: Sequence[str]) -> list[Path]:
    """The files beside those being written."""
    parents = {folder, *((folder / name).parent for name in names)}
    parents.update(folder / name for name in subfolders)
    beside = (path for parent in parents if parent.is_dir() for path in parent.iterdir())
    # The draft is asked, not the list, so that the file system decides whether case matters.
    return sorted(p for p in beside if p.is_file() and not (draft / p.relative_to(folder)).exists())


def check_writable(path: Path, *, folder: bool = False) -> None:
    """Refuse a place that cannot take the output. Call it before long work."""
    if path.exists() and path.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise refusal(f"{path} is a {found}, but the output is a {wanted}")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise refusal(f"cannot write {path}: {nearest} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise refusal(f"cannot write {path}: permission denied")


def refusal(message: str) -> InputError:
    return InputError(printable(message))


def _inside(folder: Path, name: str) -> Path:
    if name.startswith("/") or ".." in PurePosixPath(name).parts or re.search(r"[\\:]", name):
        raise ValueError(f"{name!r} is not a name inside the folder")
    return folder / name


def _same(first: Path, second: Path) -> bool:
    return second.is_file() and filecmp.cmp(first, second, shallow=False)


def _write(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        for part in [content] if isinstance(content, str | bytes) else content:
            file.write(part.encode("utf-8", "backslashreplace") if isinstance(part, str) else part)


@contextmanager
def _temporary(parent: Path, meant: Path) -> Iterator[Path]:
    # Not tempfile, whose files only their owner may read.
    path = parent / f".kaligen-{secrets.token_hex(6)}.tmp"
    try:
        yield path
    except OSError as error:
        if error.errno and (error.filename is None or path.name in str(error.filename)):
            error.filename = str(meant)
        raise
    finally:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


@contextmanager
def _parents_of(path: Path) -> Iterator[None]:
    """Make the folders above a path, and take them away again on failure."""
    made = [parent for parent in path.parents if not parent.exists()]
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        with suppress(OSError):
            for parent in made:
                parent.rmdir()
        raise


def next_numbered_folder(parent: Path, label: str = "") -> Path:
    """Make a new folder such as `0007` or `0007-label`, numbered after those already there."""
    check_writable(parent, folder=True)
    parent.mkdir(parents=True, exist_ok=True)
    matches = (re.match(r"([0-9]{4,9})(-|$)", path.name) for path in parent.iterdir())
    number = max((int(match[1]) for match in matches if match), default=0)
    ending = f"-{safe_file_name(label)}" if label else ""
    while True:
        number += 1
        with suppress(FileExistsError):  # another run took it
            (folder := parent / f"{number:04}{ending}").mkdir()
            return folder
