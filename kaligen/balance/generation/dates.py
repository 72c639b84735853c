"""The value of `--dates`, and the file names of daily puzzles."""

import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from pathlib import Path

from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal

_DATE = re.compile(r"\s*([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})\s*")


def parse_dates(text: str) -> list[date]:
    """Every date of `FROM:TO`, both ends included, or a single date."""
    try:
        ends = [_date(part) for part in text.split(":", 1)]
        days = (ends[-1] - ends[0]).days + 1
        if days < 1:
            raise ValueError(f"a range with its ends swapped: write {ends[1]}:{ends[0]}")
        if days > MAX_LEVELS:
            raise ValueError(f"more levels than the limit of {MAX_LEVELS:,}")
    except ValueError as error:
        raise refusal(f"--dates {text}: {error}") from None
    return [ends[0] + timedelta(days=day) for day in range(days)]


def of_other_dates(days: Sequence[date]) -> Callable[[str], bool]:
    """A test for the file of a daily puzzle outside these days. With no days, no file passes."""
    names = set(map(date.isoformat, days))
    return lambda file: (
        bool(names and _DATE.fullmatch(Path(file).stem)) and Path(file).stem not in names
    )


def _date(text: str) -> date:
    if not (match := _DATE.fullmatch(text)):
        raise ValueError("write FROM:TO with the year first, such as 2027-01-01:2027-01-31")
    try:
        return date(*map(int, match.groups()))
    except ValueError:
        raise ValueError(f"there is no such date as {text.strip()}") from None
