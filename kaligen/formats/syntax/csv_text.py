"""Tables as CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_controls(text: str) -> str:
    """With control characters spelt out, since a table is also printed in terminals."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def _defused(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(value, str):
        return value
    return "'" * value.startswith(FORMULA_STARTS) + without_controls(value)


def csv_text(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """None becomes an empty cell."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_defused, row) for row in (header, *rows))
    return text.getvalue()


def table_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """CSV for rows that all have the same keys."""
    return csv_text(list(rows[0]), (map(_plain, row.values()) for row in rows))


def _plain(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return round(value, 6) if isinstance(value, float) else value
