"""A live game's attempts and wins by level: a CSV as a spreadsheet or analytics tool exports it."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from kaligen.formats.csv_text import FORMULA_STARTS
from kaligen.formats.limits import MAX_LEVELS, MAX_PROBLEMS
from kaligen.formats.problems import FileError, FileProblem, file_error, fold, nearest, shown
from kaligen.formats.text import read_text
from kaligen.formats.values import Value, Whole, Words

_COUNT = Whole(0, 1_000_000_000)
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50


class CsvRow(NamedTuple):
    line: int
    values: dict[str, Any]


def read_table(path: Path | str, columns: Mapping[str, Value]) -> list[CsvRow]:
    """The named columns, each read as its type: `{"level": Words(), "wins": Whole()}`.

    The header is the first row that names them all, and it settles the delimiter.
    """
    file = str(path)
    text = read_text(Path(path))
    if not text.strip():
        raise file_error(file, 1, "the file is empty")
    if text.count("\n") > MAX_LEVELS + _MOST_TITLE_ROWS:
        raise file_error(file, None, f"more rows than the limit of {MAX_LEVELS:,}")
    header, records = _from_header(text, file, columns)
    places = {name: header.index(fold(name)) for name in columns}
    rows: list[CsvRow] = []
    problems: list[FileProblem] = []
    for line, cells in records:
        if cells[0].startswith("#") and not any(cells[1:]):
            continue
        if list(map(fold, cells)) == header:  # two exports, joined
            continue
        if any(cells[len(header) :]):
            message = f"found {len(cells)} cells under a header of {len(header)}"
            problems.append(FileProblem(file, line, (), message))
            continue
        rows.append(CsvRow(line, {}))
        for name, place in places.items():
            try:
                rows[-1].values[name] = columns[name].read(_cell(cells, place))
            except ValueError as error:
                problems.append(FileProblem(file, line, (name,), str(error)))
        if len(problems) >= MAX_PROBLEMS:
            break
    if problems:
        raise FileError(problems)
    if not rows:
        raise file_error(file, None, "the table has a header but no rows")
    return rows


def _cell(cells: list[str], place: int) -> str | None:
    """Without the apostrophe that kept a spreadsheet from running it."""
    text = cells[place] if place < len(cells) else ""
    return (text[1:] if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS) else text) or None


def _from_header(
    text: str, file: str, columns: Mapping[str, Value]
) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """The folded header, and the records after it."""
    wanted = set(map(fold, columns))
    best: tuple[int, int, list[str]] = (-1, 1, [])
    for delimiter in _DELIMITERS:
        records = _records(text, file, delimiter)
        try:
            for line, cells in islice(records, _MOST_TITLE_ROWS):
                header = list(map(fold, cells))
                if wanted <= set(header):
                    if twice := [name for name in columns if header.count(fold(name)) > 1]:
                        raise file_error(file, line, "duplicate column", (twice[0],))
                    return header, records
                if (matches := len(wanted & set(header))) > best[0]:
                    best = matches, line, cells
        except _UnreadableRowError:
            continue
    _, line, cells = best
    missing = next(name for name in columns if fold(name) not in map(fold, cells))
    near = nearest(missing, [cell for cell in cells[:100] if fold(cell) not in wanted])
    hint = f". Is it the one named {shown(near)}?" if near else ""
    message = f"found no column {missing}; the header must name {', '.join(columns)}{hint}"
    raise file_error(file, line, message)


class _UnreadableRowError(FileError):
    pass


def _records(text: str, file: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        problem = FileProblem(file, line, (), f"not valid CSV: {error}")
        raise _UnreadableRowError([problem]) from None


def read_attempts(path: Path) -> list[CsvRow]:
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
