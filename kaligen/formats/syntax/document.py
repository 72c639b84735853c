"""Plain data from a file, which can still say on which line each value stood."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from os import PathLike, fspath
from typing import Any

from kaligen.engine.checks import KeyPath
from kaligen.formats.limits import MAX_PROBLEMS
from kaligen.formats.problems import MISSING, FileError, FileProblem, fold
from kaligen.formats.syntax.json_text import places
from kaligen.formats.syntax.yaml_text import Items, Keys


@dataclass(slots=True)
class Document:
    """One top-level value of a file. `text` is its JSON, if it came from JSON."""

    data: Any
    file: str = ""
    line: int | None = None
    text: str | None = None
    _lines: dict[KeyPath, int] | None = field(default=None, repr=False)

    def problem(self, path: KeyPath, message: str, *, failed_check: bool = False) -> FileProblem:
        return FileProblem(self.file, self.line_of(path), path, message, failed_check)

    def error(self, path: KeyPath, message: str) -> FileError:
        return FileError([self.problem(path, message)])

    def errors(self, faults: Iterable[tuple[KeyPath, str]]) -> FileError:
        problems = [self.problem(*fault) for fault in islice(faults, MAX_PROBLEMS)]
        # A key is mostly missing because it is misspelt, and that is the message to lead with.
        return FileError(sorted(problems, key=lambda p: (p.message == MISSING, p.line or 0)))

    def line_of(self, path: KeyPath) -> int | None:
        """The line of the value at `path`, or of the nearest thing above it that was written."""
        if self.line is None:
            return None
        line, value = self.line, self.data
        written: KeyPath = ()
        while path and (step := _step(value, path)):
            key, used = step
            written, path = (*written, key), path[used:]
            if isinstance(value, Keys | Items):
                line = value.lines[key]
            elif self.text and "\n" in self.text:
                line = self._json_lines(self.text, self.line).get(written, line)
            value = value[key]
        if path and isinstance(path[0], int) and isinstance(value, str) and self.text is None:
            return line + 1 + path[0] if value.endswith("\n") else line  # a row of a block
        return line

    def _json_lines(self, text: str, first: int) -> dict[KeyPath, int]:
        if self._lines is None:
            self._lines = {path: first + offset for path, offset in places(text)}
        return self._lines


def _step(value: Any, path: KeyPath) -> tuple[Any, int] | None:
    """The key, as it was written, that leads along `path`, and how many steps it covers."""
    first = path[0]
    if isinstance(value, list):
        return (first, 1) if isinstance(first, int) and first < len(value) else None
    if not isinstance(value, dict):
        return None
    if first in value:
        return first, 1
    for used in range(len(path), 0, -1):
        wanted = fold(".".join(map(str, path[:used])))
        for key in value:
            if fold(key) == wanted:
                return key, used
    return None


def leaves(data: Mapping[str, Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each value of nested mappings, with the keys that lead to it."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from (((str(key), *path), leaf) for path, leaf in leaves(value))
        else:
            yield (str(key),), value


def plain_data(value: Any) -> Any:
    """A Python value as a file would give it, with no tuples, paths or NumPy types."""
    if isinstance(value, Mapping):
        return {str(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    if isinstance(value, PathLike):
        return fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
