"""Levels from a file, a pack or a folder."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from kaligen.engine.checks import KeyPath, level_problems, problems_of_each
from kaligen.engine.level import Level
from kaligen.formats.documents import folder_files, read_entries
from kaligen.formats.kinds import kind_of
from kaligen.formats.level_data import is_stale, understated_format
from kaligen.formats.level_model import LevelFile
from kaligen.formats.level_parsing import unchecked_level
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import FileError, FileProblem, file_error, fold, note, shown
from kaligen.formats.quoting import shell_command
from kaligen.formats.syntax.document import Document
from kaligen.formats.syntax.text import is_folder, name_from

BATCH = 512
"""Levels that the engine checks in one call."""


class LevelNames:
    """Keeps the names in one source unique. The very same level given twice counts once."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[Level, str, int | None]] = {}

    def is_new(self, level: Level, document: Document) -> bool:
        if level.name not in self._seen:
            if len(self._seen) >= MAX_LEVELS:
                raise document.error((), f"more levels than the limit of {MAX_LEVELS:,}")
            self._seen[level.name] = level, document.file, document.line
            return True
        first, file, line = self._seen[level.name]
        if first != level:
            place = f"{file}, line {line}" if line else file
            raise document.error(
                ("name",),
                f"two different levels have the name {shown(level.name)}; the other is in {place}. "
                "Each needs a name of its own",
            )
        return False


def load_levels(path: Path | str) -> list[Level]:
    """The sound levels of a file, a pack or a folder of these."""
    path = Path(path)
    names = LevelNames()
    levels: list[Level] = []
    for file in folder_files(path) if is_folder(path) else [path]:
        try:
            with _collector_paused():
                levels.extend(read_levels(file, names))
        except FileError:
            # A campaign's folder, say, also holds replays and a summary.
            if file == path or kind_of(file) in ("level", "profile", None):
                raise
    if not levels:
        raise file_error(
            path, None, "the folder holds no levels (.json, .yaml, .jsonl, .tmj or .tmx)"
        )
    return levels


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Levels hold no cycles, and searching them for some takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def level_from_data(data: Any, name: str = "level") -> Level:
    """The sound level that a mapping describes. `name` is for one that has none."""
    document = Document(data)
    level = unchecked_level(document, name)
    if error := unsound([level], [document])[0]:
        raise error
    return level


def read_levels(
    path: Path, names: LevelNames, problems: list[FileProblem] | None = None
) -> Iterator[Level]:
    """Raise at the first faulty level, or note all faults in `problems`, stale figures included."""

    def parsed() -> Iterator[tuple[Level, Document]]:
        for document, name in named_entries(path, problems):
            try:
                yield unchecked_level(document, name), document
            except FileError as error:
                note(error, problems)
                note(FileError(drawing_problems(document, document.data)), problems)

    entries = parsed()
    while batch := list(islice(entries, BATCH)):
        levels, documents = zip(*batch, strict=True)
        for (level, document), fault in zip(batch, unsound(levels, documents), strict=True):
            if fault:
                note(fault, problems)
            elif problems is not None and is_stale(level):
                note(FileError([_stale(level, document)]), problems)
            if problems is not None and not fault and (low := understated_format(level, document)):
                note(FileError([low]), problems)
            try:
                if names.is_new(level, document) and not fault:
                    yield level
            except FileError as error:
                note(error, problems)


def named_entries(
    path: Path, problems: list[FileProblem] | None = None
) -> Iterator[tuple[Document, str]]:
    """Each entry, with the name for a level that has none: the file's, numbered among several."""
    stem = name_from(path)
    entries = read_entries(path, problems)
    first = list(islice(entries, 2))
    for number, document in enumerate(chain(first, entries), 1):
        yield document, f"{stem}-{number:04}" if len(first) > 1 else stem


def unsound(
    levels: Sequence[Level], documents: Iterable[Document], under: KeyPath = ()
) -> list[FileError | None]:
    """What the engine finds wrong with each level. `under` leads to it in its document."""
    return [
        document.errors(((*under, *path), text) for path, text in found) if found else None
        for document, found in zip(documents, problems_of_each(levels), strict=True)
    ]


def drawing_problems(document: Document, data: Any, under: KeyPath = ()) -> list[FileProblem]:
    """What the engine finds in the board and targets of a level that has other faults too."""
    given = {fold(key): value for key, value in data.items()} if isinstance(data, dict) else {}
    for keys in (("board", "targets"), ("board",)):
        with suppress(ValueError):
            drawn: dict[str, Any] = {"targets": [], **{key: given.get(key) for key in keys}}
            found = level_problems(LevelFile.model_validate(drawn).level("level"))
            return [document.problem((*under, *at), text) for at, text in found if at[0] in keys]
    return []


def _stale(level: Level, document: Document) -> FileProblem:
    mend = shell_command(["kaligen", "pack", document.file, "--remeasure", "--out", document.file])
    message = f"stale: {shown(level.name)} has changed since it was measured. Run: {mend} --force"
    return document.problem(("measured",), message, failed_check=True)
