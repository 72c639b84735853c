"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _defused(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """None becomes an empty cell."""
    lines = []
    for row in (header, *rows):
        line = io.StringIO()
        # Before Python 3.13 a cell is quoted only for the characters of the terminator.
        csv.writer(line, lineterminator="\r\n").writerow(map(_defused, row))
        lines.append(line.getvalue()[:-2] + "\n")
    return "".join(lines)


def table_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """CSV for rows that all have the same keys."""
    return csv_text(list(rows[0]), (map(_plain, row.values()) for row in rows))


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return round(value, 6) if isinstance(value, float) else value
