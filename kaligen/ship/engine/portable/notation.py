"""Squares and actions to and from text, spelt as `engine/notation.py` accepts them."""

from typing import Any

from kaligen.engine.jit.compiler import outlined
from kaligen.engine.level import MAX_SIDE
from kaligen.engine.notation import SPECIAL_TEXT
from kaligen.engine.setup import SPECIAL_CODE, SQUARE_CODES
from kaligen.ship.engine.portable.json_text import LOWER_CASE, NINE, ZERO, Text, skip_space

MALFORMED, OUTSIDE = -2, -3
"""In place of a code: the text is no square or action, or one that lies beyond the board."""

_FIRST_LETTER, _LAST_LETTER, _HYPHEN = b"az-"
_SPECIAL = tuple(SPECIAL_TEXT.encode())
# The en dash in UTF-8. The em dash's last byte is one higher.
_DASH = tuple("\u2013".encode())


@outlined
def read_square(text: Text, at: int, width: int, height: int) -> tuple[int, int]:
    """A square's code, and the place after it and any space."""
    at = skip_space(text, at)
    letter, number = text[at] | LOWER_CASE, 0
    if not _FIRST_LETTER <= letter <= _LAST_LETTER:
        return MALFORMED, at
    at += 1
    while ZERO <= text[at] <= NINE and number < 10:
        number, at = 10 * number + text[at] - ZERO, at + 1
    if not number:
        return MALFORMED, at
    row, column = number - 1, letter - _FIRST_LETTER
    code = row * MAX_SIDE + column if row < height and column < width else OUTSIDE
    return code, skip_space(text, at)


@outlined
def read_action(text: Text, width: int, height: int) -> int:
    start, length = skip_space(text, 0), 0
    while length < len(_SPECIAL) and text[start + length] | LOWER_CASE == _SPECIAL[length]:
        length += 1
    if length == len(_SPECIAL):
        return MALFORMED if text[skip_space(text, start + length)] else SPECIAL_CODE
    source, at = read_square(text, start, width, height)
    if text[at] == _DASH[0] and text[at + 1] == _DASH[1] and 0 <= text[at + 2] - _DASH[2] <= 1:
        at += 2
    elif text[at] != _HYPHEN:
        return MALFORMED
    destination, at = read_square(text, at + 1, width, height)
    if source == MALFORMED or destination == MALFORMED or text[at]:
        return MALFORMED
    return OUTSIDE if min(source, destination) < 0 else source * SQUARE_CODES + destination


@outlined
def write_square(name: Any, at: int, code: int) -> int:
    """Gives the place of the closing zero."""
    number = code // MAX_SIDE + 1
    name[at], name[at + 1] = _FIRST_LETTER + code % MAX_SIDE, ZERO + number // 10
    at += 2 + (number >= 10)
    name[at - 1], name[at] = ZERO + number % 10, 0
    return at


@outlined
def write_action(name: Any, code: int) -> None:
    if code == SPECIAL_CODE:
        for index in range(len(_SPECIAL)):
            name[index], name[index + 1] = _SPECIAL[index], 0
    else:
        at = write_square(name, 0, code // SQUARE_CODES)
        name[at] = _HYPHEN
        write_square(name, at + 1, code % SQUARE_CODES)
