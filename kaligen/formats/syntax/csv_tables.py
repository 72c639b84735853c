"""A CSV file as a table. Arrow parses it, a block of whole rows at a time."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kaligen.formats.limits import MAX_DOCUMENT_BYTES
from kaligen.formats.problems import FileError, FileProblem, file_error, note, shown
from kaligen.formats.syntax.tables import (
    SAMPLE_ROWS,
    Header,
    HeaderCheck,
    HeaderError,
    Lines,
    Table,
    flags,
)
from kaligen.formats.syntax.text import read_blocks

_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50
_QUOTED = r'"(?:[^"]++|"")*+"'
_COMMENT_OR_BLANK = "^[\\s\\pZ]*(#|```|$)"


def open_csv(path: Path, check: HeaderCheck) -> Table:
    """Try each delimiter until a row has the wanted columns. That row is the header."""
    text = next(read_blocks(path), "")
    if not text.strip():
        raise file_error(path, 1, "the file is empty")
    best: tuple[int, int, str] = (-1, 1, "found no header")
    for delimiter in _DELIMITERS:
        rows = list(islice(_first_rows(text, delimiter), SAMPLE_ROWS))
        nested = [(line, cells) for line, _, cells in rows if re.search(r"[{[]", "".join(cells))]
        for line, last_line, cells in rows[:_MOST_TITLE_ROWS]:
            sample = (row for at, row in nested if at > line and len(row) == len(cells))
            header = Header.of([cell.strip() for cell in cells], sample)
            try:
                check(header)
            except HeaderError as error:
                best = max(best, (error.matches, line, str(error)), key=lambda it: it[0])
            else:
                file = _CsvFile(path, delimiter, header.columns, last_line)
                return Table(str(path), header, delimiter, file.read)
    raise file_error(path, *best[1:])


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[int, int, list[str]]]:
    """The rows that are not blank, each with its first and last line. Their lengths may differ."""
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    with suppress(csv.Error):  # the text may be valid with another delimiter
        for cells in reader:
            if "".join(cells).strip():
                yield line, reader.line_num, cells
            line = reader.line_num + 1


@dataclass(frozen=True)
class _CsvFile:
    path: Path
    delimiter: str
    columns: Sequence[str]
    header_end: int

    def read(
        self, places: Sequence[int], problems: list[FileProblem]
    ) -> Iterator[tuple[Lines, list[pa.Array]]]:
        for text, lines in self._blocks():
            rows = self._rows(text, lines, problems)
            rows = rows.filter(self._holds_data(rows))
            yield rows["line"].to_numpy(), [rows[place].combine_chunks() for place in places]

    def _blocks(self) -> Iterator[tuple[str, Lines]]:
        """Whole rows below the header, with the line of each."""
        line, rest, opened = self.header_end + 1, "", 0
        for number, block in enumerate(read_blocks(self.path)):
            text = rest + (block if number else "".join(block.split("\n", line - 1)[line - 1 :]))
            text += "" if text.endswith("\n") else "\n"
            end, inner = len(text), list[int]()
            if '"' in text and not self._is_simple(text):
                if ' "' in text:  # Arrow sees a quote only at the very start of a cell.
                    text = re.sub(f"(?<![^{self.delimiter}\n]) *+({_QUOTED})", r"\1", text)
                end, inner, opened = self._whole_rows(text, line)
            lines = np.arange(line, line := line + text.count("\n", 0, end))
            if len(rest := text[end:]) > MAX_DOCUMENT_BYTES:
                break
            if end:
                yield text[:end], lines[~np.isin(lines, inner)]
        if rest:
            raise self._unclosed(opened, rest.split("\n")[opened - line])

    def _is_simple(self, text: str) -> bool:
        """Whether each quoted cell is on one line, with nothing round it. Arrow tells it fast."""
        ends = f"{self.delimiter}\n"
        rows = f'^(?:(?:"(?:[^"\n]|"")*"| *(?:[^" {ends}][^{ends}]*)?)[{ends}])*$'
        return bool(pc.match_substring_regex(pa.scalar(text.encode("utf-8")), rows).as_py())

    def _whole_rows(self, text: str, line: int) -> tuple[int, list[int], int]:
        """Where they end, the lines that begin inside a cell, and the line of a quote left open.

        Arrow takes all that follows an open quote for one cell, and does not say so.
        """
        plain = f"[^{self.delimiter}\n]"
        one_line = re.compile(f'(?:[^"]++|(?<={plain})"|"(?:[^"\n]++|"")*+")*+')
        inner: list[int] = []
        at = row = 0
        while (start := _end(one_line, text, at)) < len(text):
            first = text.rfind("\n", 0, start) + 1
            row = first if first > at else row
            line += text.count("\n", at, start)
            if not (at := _end(re.compile(_QUOTED), text, start)):
                return row, inner, line
            spanned = text[first : text.index("\n", at)].split("\n")
            # A second stray quote seems to close the first.
            is_closed = text[at : text.index("\n", at)].lstrip(" ")[:1] in ("", self.delimiter)
            opening, *widths = (each.count(self.delimiter) + 1 for each in spanned if each)
            are_rows = opening >= len(self.columns) and {*widths} == {len(self.columns)}
            if not is_closed or (are_rows and spanned[-1][0] != '"'):
                raise self._unclosed(line, spanned[0])
            inner += range(line + 1, (line := line + len(spanned) - 1) + 1)
        return len(text), inner, 0

    def _unclosed(self, line: int, text: str) -> FileError:
        cell = text[text.rfind(f'{self.delimiter}"') + 1 :].removeprefix('"')
        message = f"the quote before {shown(cell)} is not closed, so later rows would be lost"
        return file_error(self.path, line, f"{message}. Close it, or remove it")

    def _rows(self, text: str, lines: Lines, problems: list[FileProblem]) -> pa.Table:
        """Arrow reads rows of one length, so those of each other length are read on their own."""
        others: dict[int, dict[int, str]] = defaultdict(dict)

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            others[row.actual_columns][row.number - 1] = row.text
            return "skip"

        width = len(self.columns)
        rows = self._parsed(text, width, set_aside)
        usual = np.delete(lines, [number for each in others.values() for number in each])
        parts = [rows.append_column("line", pa.array(usual))]
        for length, texts in others.items():
            part, own = self._parsed("\n".join(texts.values()), length), lines[list(texts)]
            fits = _are_blank(part, range(width, length))
            for line in own[~fits].tolist():
                message = f"found {length} cells under a header of {width}"
                note(file_error(self.path, line, message), problems)
            cells = [*part.columns, *[pa.repeat("", len(part))] * (width - length)][:width]
            parts.append(pa.table([*cells, own], parts[0].column_names).filter(fits))
        return pa.concat_tables(parts).sort_by("line") if others else parts[0]

    def _parsed(
        self, text: str, width: int, other_length: Callable[..., str] | None = None
    ) -> pa.Table:
        data, names = text.encode("utf-8"), list(map(str, range(width)))
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=other_length,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )

    def _holds_data(self, rows: pa.Table) -> pa.Array:
        """Not so for blank rows, comments, and the second header of two exports that are joined."""
        idle = flags(pc.match_substring_regex(rows[0], _COMMENT_OR_BLANK)).copy()
        idle[idle] = _are_blank(rows.filter(idle), range(1, len(self.columns)))
        alike = np.flatnonzero(~idle)
        for place, name in enumerate(map(str.lower, self.columns)):
            if len(alike):
                letters = (
                    f"\\x{{{ord(letter):x}}}" for letter in re.sub(r"[-_\s]", "", name)[:200]
                )
                pattern = r"[-_\s]*".join(["(?i)^", *letters, "$"])
                alike = alike[flags(pc.match_substring_regex(rows[place].take(alike), pattern))]
        idle[alike] = True
        return pa.array(~idle)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else 0


def _are_blank(rows: pa.Table, places: range) -> np.ndarray:
    blank = np.ones(len(rows), bool)
    for place in places if len(rows) else ():
        blank &= flags(pc.equal(pc.utf8_trim_whitespace(rows[place]), ""))
    return blank
