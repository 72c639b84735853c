"""A live game's analytics: a CSV of attempts and wins by level."""

from pathlib import Path

from kaligen.formats.problems import FileError, FileProblem
from kaligen.formats.table import Row, read_table
from kaligen.formats.values import Whole, Words

MAX_ATTEMPTS = 1_000_000_000

_COUNT = Whole(0, MAX_ATTEMPTS)


def read_attempts(path: Path) -> list[Row]:
    """Rows with the values `level`, `attempts` and `wins`."""
    rows = read_table(path, {"level": Words(), "attempts": _COUNT, "wins": _COUNT})
    message = "found {wins}; allowed: at most the {attempts} attempts"
    if problems := [
        FileProblem(str(path), line, ("wins",), message.format_map(values))
        for line, values in rows
        if values["wins"] > values["attempts"]
    ]:
        raise FileError(problems)
    return rows
