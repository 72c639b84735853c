"""Squares and actions as text: `c3`, `c3-e5` and `special`."""

import re
import reprlib
from functools import lru_cache

from kaligen.errors import InputError, InvalidActionError

SPECIAL_TEXT = "special"

Place = tuple[int, int]
"""A row and a column, counting from 0."""

_SQUARE = r"\s*([a-z])0*([1-9][0-9]?)\s*"
_SQUARE_PATTERN = re.compile(_SQUARE, re.ASCII | re.IGNORECASE)
# Word processors turn a hyphen into a dash.
_MOVE_PATTERN = re.compile(f"{_SQUARE}[-\u2013\u2014]{_SQUARE}", re.ASCII | re.IGNORECASE)


@lru_cache(maxsize=1024)
def square_name(row: int, column: int) -> str:
    return f"{chr(ord('a') + column)}{row + 1}"


def places_around(row: int, column: int) -> set[Place]:
    """The places one step away. Some may lie off the board."""
    return {(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)}


def parse_square(text: str) -> Place:
    match = _SQUARE_PATTERN.fullmatch(text) if isinstance(text, str) else None
    if not match:
        raise InputError(
            f"{reprlib.repr(text)} is not a square: write a column letter and a row number, as c3"
        )
    return _place(*match.groups())


def parse_action(text: str) -> tuple[Place, Place] | None:
    """The source and destination of a move, or None for the special move."""
    if isinstance(text, str):
        if text.strip().lower() == SPECIAL_TEXT:
            return None
        if match := _MOVE_PATTERN.fullmatch(text):
            return _place(*match.group(1, 2)), _place(*match.group(3, 4))
    raise InvalidActionError(
        f"{reprlib.repr(text)} is not an action: write a move as c3-e5, or {SPECIAL_TEXT}"
    )


def action_name(move: tuple[Place, Place] | None) -> str:
    return "-".join(square_name(*place) for place in move) if move else SPECIAL_TEXT


def _place(letter: str, number: str) -> Place:
    return int(number) - 1, ord(letter.lower()) - ord("a")
