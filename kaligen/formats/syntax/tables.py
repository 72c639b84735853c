"""Some columns of a CSV or Parquet table of any length, as text, a batch of rows at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from kaligen.formats.problems import FileError, FileProblem, file_error, fold, note
from kaligen.formats.syntax.csv_text import FORMULA_STARTS
from kaligen.formats.syntax.text import is_file, missing_file, read_blocks

PARQUET_SUFFIXES = (".parquet", ".pq")
TABLE_SUFFIXES = (".csv", ".tsv", *PARQUET_SUFFIXES)

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50
_BATCH_ROWS = 20_000
_MOST_KNOWN = 100_000

Chooser = Callable[[Sequence[str]], dict[str, int]]
"""Gives the place in a header of each column that is wanted, or raises HeaderError."""


class HeaderError(ValueError):
    """This row is not the header. If no row is, the error with most `matches` is reported."""

    def __init__(self, message: str, matches: int) -> None:
        super().__init__(message)
        self.matches = matches


class RowBatch(NamedTuple):
    lines: Sequence[int]
    """The line on which each row starts. For Parquet, the row's number."""
    columns: dict[str, list[str]]


class OpenTable(NamedTuple):
    names: dict[str, str]
    """Each wanted column's name in the file."""
    delimiter: str | None
    batches: Iterator[RowBatch]


def open_table(path: Path, choose: Chooser, problems: list[FileProblem]) -> OpenTable:
    """Rows of the wrong length are left out, and added to `problems`."""
    if _is_parquet(path):
        return _open_parquet(path, choose)
    blocks = read_blocks(path)
    start = next(blocks, "")
    if not start.strip():
        raise file_error(path, 1, "the file is empty")
    delimiter, line, header, places = _find_header(start, path, choose)
    lines = chain.from_iterable(map(io.StringIO, chain([start], blocks)))
    records = (each for each in _records(lines, path, delimiter) if each[0] > line)
    names = {name: header[place] for name, place in places.items()}
    return OpenTable(names, delimiter, _batches(records, header, places, path, problems))


def cell_value(cell: str) -> str | None:
    """A cell's text, or None if it is empty. An apostrophe that guards a formula is dropped."""
    text = cell.strip()
    return (text[1:] if text[:1] == "'" and text[1:].startswith(FORMULA_STARTS) else text) or None


def _find_header(
    text: str, path: Path, choose: Chooser
) -> tuple[str, int, list[str], dict[str, int]]:
    """Try each delimiter until a row has the wanted columns. That row is the header."""
    best: tuple[int, int, str] = (-1, 1, "found no header")
    for delimiter in _DELIMITERS:
        records = _records(io.StringIO(text), path, delimiter)
        filled = ((line, cells) for line, cells in records if "".join(cells).strip())
        try:
            for line, cells in islice(filled, _MOST_TITLE_ROWS):
                header = [cell.strip() for cell in cells]
                try:
                    return delimiter, line, header, choose(header)
                except HeaderError as error:
                    if error.matches > best[0]:
                        best = error.matches, line, str(error)
        except FileError:  # the text may be valid CSV with another delimiter
            continue
    raise file_error(path, *best[1:])


def _records(lines: Iterable[str], path: Path, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise file_error(path, line, f"not valid CSV: {error}") from None


def _batches(
    records: Iterator[tuple[int, list[str]]],
    header: list[str],
    places: dict[str, int],
    path: Path,
    problems: list[FileProblem],
) -> Iterator[RowBatch]:
    width, key, folded = len(header), next(iter(places.values())), list(map(fold, header))
    # For speed, a full row skips the checks below if an accepted row had the same key cell.
    known: set[str] = set()
    while True:
        lines, rows, seen = [], [], 0
        for line, cells in islice(records, _BATCH_ROWS):
            seen += 1
            if len(cells) != width or cells[key] not in known:
                bare = [cell.strip() for cell in cells]
                if not any(bare) or (bare[0].startswith(("#", "```")) and not any(bare[1:])):
                    continue
                if fold(bare[0]) == folded[0] and list(map(fold, bare)) == folded:
                    continue  # two exports, joined
                if any(bare[width:]):
                    message = f"found {len(cells)} cells under a header of {width}"
                    note(file_error(path, line, message), problems)
                    continue
                cells += [""] * (width - len(cells))
                is_plain = fold(cells[key]) not in ("", folded[key]) and "#" not in cells[key]
                if is_plain and len(known) < _MOST_KNOWN:
                    known.add(cells[key])
            lines.append(line)
            rows.append(cells)
        if rows:
            yield RowBatch(lines, {name: [row[at] for row in rows] for name, at in places.items()})
        if not seen:
            return


def _is_parquet(path: Path) -> bool:
    if path.suffix.lower() in PARQUET_SUFFIXES:
        return True
    if not is_file(path):
        return False
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15"


def _open_parquet(path: Path, choose: Chooser) -> OpenTable:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def damaged(error: Exception) -> FileError:
        return file_error(path, None, f"not a Parquet table that can be read: {error}")

    if path.is_dir():
        raise file_error(path, None, "found a folder; give the Parquet files in it")
    if not is_file(path):
        raise missing_file(path)
    try:
        header = pq.read_schema(path).names
        names = {name: header[place] for name, place in choose(header).items()}
    except HeaderError as error:
        raise file_error(path, None, str(error)) from None
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None

    def texts(column: Any) -> list[str]:
        try:
            cells: list[str] = column.cast(pa.string()).fill_null("").to_pylist()
        except pa.ArrowException:  # such as an id of raw bytes
            return ["" if each is None else str(each) for each in column.to_pylist()]
        return cells

    def batches() -> Iterator[RowBatch]:
        done = 0
        try:
            with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
                for batch in file.iter_batches(_BATCH_ROWS, columns=sorted({*names.values()})):
                    rows = range(done + 1, (done := done + len(batch)) + 1)
                    yield RowBatch(rows, {role: texts(batch[name]) for role, name in names.items()})
        except (pa.ArrowException, OSError, KeyError) as error:
            raise damaged(error) from None

    return OpenTable(names, None, batches())
