"""What is wrong with a file, and where, in words."""

import difflib
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kaligen.engine.checks import KeyPath
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_NESTING, MAX_PROBLEMS

MISSING = "this key is required, and is missing"
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING}"

_LONGEST_QUOTE = 60
_LOCAL_DATE = re.compile(r"([0-9]{1,4})[-./] ?([0-9]{1,2})[-./] ?([0-9]{1,4})(?:[ T][0-9:. APM]+)?")
_SEPARATORS = re.compile(r"[-_\s]+")


@dataclass(frozen=True)
class FileProblem:
    """One fault. `failed_check` marks a readable file whose stored figures are wrong."""

    file: str
    line: int | None
    path: KeyPath
    message: str
    failed_check: bool = False

    @property
    def key(self) -> str:
        """Such as `targets[2].at`. Items count from 1, as lines do."""
        parts = (f"[{p + 1}]" if isinstance(p, int) else f".{_short(p)}" for p in self.path)
        return "".join(parts).removeprefix(".")

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line and self.file else self.file
        return printable(": ".join(filter(None, (place, self.key, self.message))))


class FileError(InputError):
    """Its message is the first problem; `validate` lists them all."""

    def __init__(self, problems: Sequence[FileProblem]) -> None:
        super().__init__(problems)
        self.problems = list(problems)

    def __str__(self) -> str:
        first, *others = self.problems
        if not others:
            return str(first)
        hint = "; `kaligen validate` lists them all" if first.line else ""
        return f"{first} (and {len(others)} more{hint})"


class ItemError(ValueError):
    """Raised by a value's reader for one item of a list."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


def note(error: FileError, problems: list[FileProblem] | None) -> None:
    """Add to the list that `validate` keeps, while it has room. Without a list, raise."""
    if problems is None or (error.problems and len(problems) >= MAX_PROBLEMS):
        raise error
    problems.extend(error.problems)


def file_error(file: object, line: int | None, message: str, path: KeyPath = ()) -> FileError:
    return FileError([FileProblem(str(file), line, path, message)])


def refusal(message: str) -> InputError:
    return InputError(printable(message))


def printable(text: str) -> str:
    """With control characters spelt out, so that a user's text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object) -> str:
    """A value as a message quotes it."""
    if value is None:
        return "nothing"
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        if len(value) > 4 or any(isinstance(item, list | tuple) for item in value):
            return f"a list of {len(value)}"
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, bool):
        return json.dumps(value)
    if type(value) is str:
        return f'"{_short(value)}"'
    return _short(str(value))


def _short(text: str) -> str:
    # Half of a surrogate pair cannot be encoded, and pydantic encodes every message.
    text = text[: 2 * _LONGEST_QUOTE].encode("utf-8", "backslashreplace").decode("utf-8")
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 3]}..."


def fold(word: str) -> str:
    """What is left of a key or a named value once letter case and separators are ignored."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFKC", word)).lower()


def nearest(
    word: str, known: Iterable[str], likeness: float = 0.6, *, partly: bool = True
) -> str | None:
    folded = {fold(name): name for name in known}
    wanted = fold(word)[:_LONGEST_QUOTE]
    matches = difflib.get_close_matches(wanted, folded, n=1, cutoff=likeness)
    if partly and not matches and len(wanted) > 2:
        matches = [name for name in folded if wanted in name]
    return folded[matches[0]] if matches else None


def suggestion(word: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """A sentence to end a message with, or nothing when no known word is near."""
    known = list(known)
    if dated := _names_of_date(word, known):
        return (
            f". Did you mean {' or '.join(dated[:2])}? A spreadsheet rewrites a name that looks "
            "like a date, unless its column is text"
        )
    match = nearest(word, known, likeness)
    return f". Did you mean {match}?" if match else ""


def _names_of_date(word: str, known: Sequence[str]) -> list[str]:
    """The daily puzzles that a date such as 1/31/2027 could stand for, in any country's order."""
    if not (match := _LOCAL_DATE.fullmatch(word.strip().strip('"'))):
        return []
    a, b, c = map(int, match.groups())
    orders = ((c, a, b), (c, b, a), (a, b, c))
    dates = tuple(f"{2000 + y % 100}-{month:02}-{day:02}" for y, month, day in orders)
    return [name for name in known if name.endswith(dates)]
