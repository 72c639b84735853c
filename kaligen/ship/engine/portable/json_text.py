"""Reading JSON in place, since a game written in C may have no reader and we may not allocate.

Text ends with a zero byte, which nothing here steps over. A value is known by where it starts.
`value_end` checks the syntax, and the other functions are for text that it has accepted.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.jit.compiler import outlined
from kaligen.engine.jit.slots import on_stack

Text: TypeAlias = Any
"""A pointer to bytes."""

QUOTE, OBJECT, LIST, _COLON, _COMMA, _BACKSLASH, _SLASH = b'"{[:,\\/'
_MINUS, _PLUS, _POINT, ZERO, NINE, _EXPONENT, _SPACE = b"-+.09e "
LOWER_CASE = 32
"""The bit that a small letter has and its capital lacks."""
# A closing bracket's code is this much above its opening one's.
_CLOSING = 2
_DEEPEST = 256

_PLACES = 12
FRACTION_UNIT = 10**_PLACES
_POWERS = 10 ** np.arange(_PLACES + 1, dtype=np.int64)
_FAR_EXPONENT = 1_000_000


def word_table(words: Sequence[str]) -> NDArray[np.uint8]:
    """A row for each word, filled up with at least one zero."""
    size = max(map(len, words)) + 1
    return np.array([list(word.encode("ascii").ljust(size, b"\0")) for word in words], np.uint8)


_LITERALS = word_table(("true", "false", "null"))


@outlined
def skip_space(text: Text, at: int) -> int:
    while text[at] == _SPACE or 9 <= text[at] <= 13:
        at += 1
    return at


@outlined
def word_end(text: Text, at: int, word: Any) -> int:
    """Where a row of a `word_table` ends if the text has it at `at`, and otherwise `at`."""
    end = at
    for index in range(len(word)):
        if not word[index]:
            break
        # Some writers escape a slash.
        end += text[end] == _BACKSLASH and text[end + 1] == _SLASH
        if text[end] != word[index]:
            return at
        end += 1
    return end


@outlined
def is_word(text: Text, at: int, word: Any) -> bool:
    """Whether the value is that string."""
    end = word_end(text, at + 1, word)
    return bool(text[at] == QUOTE and end > at + 1 and text[end] == QUOTE)


@outlined
def _digits_end(text: Text, at: int) -> int:
    while ZERO <= text[at] <= NINE:
        at += 1
    return at


@outlined
def read_number(text: Text, at: int) -> tuple[int, int, int]:
    """Where a number ends, its whole part, and the rest in units of 1 / FRACTION_UNIT.

    It ends at `at` if it is no number. A huge number reads as one that is merely too large.
    """
    first = at + (text[at] == _MINUS)
    point = last = _digits_end(text, first)
    if text[point] == _POINT:
        last = _digits_end(text, point + 1)
    if point == first or last == point + 1:
        return at, 0, 0
    end, exponent = last, 0
    if text[last] | LOWER_CASE == _EXPONENT:
        start = last + 1 + ((text[last + 1] == _MINUS) | (text[last + 1] == _PLUS))
        end = _digits_end(text, start)
        if end == start:
            return at, 0, 0
        for index in range(start, end):
            exponent = min(10 * exponent + text[index] - ZERO, _FAR_EXPONENT)
        if text[last + 1] == _MINUS:
            exponent = -exponent
    whole = fraction = 0
    for index in range(first, last):
        place = exponent + point - index - (index < point)
        digit = 0 if index == point else text[index] - ZERO
        if place >= 0:
            whole = min(whole + digit * _POWERS[min(place, _PLACES)], FRACTION_UNIT)
        elif place >= -_PLACES:
            fraction += digit * _POWERS[_PLACES + place]
        elif digit:
            fraction |= 1  # It is too small to hold, but the number is not whole.
    sign = -1 if first > at else 1
    return end, sign * whole, sign * fraction


@outlined
def _scalar_end(text: Text, at: int) -> int:
    """Where a string, a number or a literal ends, or `at` if there is none."""
    if text[at] == QUOTE:
        end = at + 1
        while text[end] != QUOTE:
            end += text[end] == _BACKSLASH
            if text[end] < _SPACE:
                return at
            end += 1
        return end + 1
    end = read_number(text, at)[0]
    for index in range(len(_LITERALS)):
        end = max(end, word_end(text, at, _LITERALS[index]))
    return end


@outlined
def value_end(text: Text, at: int) -> int:
    """The place after a value and any space, or `~place` for the place of a fault in it."""
    openers, depth = on_stack(0, _DEEPEST), 0
    while True:
        if depth and openers[depth - 1] == OBJECT:
            colon = skip_space(text, _scalar_end(text, at))
            if text[at] != QUOTE or text[colon] != _COLON:
                return ~at
            at = skip_space(text, colon + 1)
        if (text[at] == OBJECT or text[at] == LIST) and depth < _DEEPEST:
            openers[depth], depth = text[at], depth + 1
            at = first_item(text, at)
            if text[at] != openers[depth - 1] + _CLOSING:
                continue
        else:
            end = _scalar_end(text, at)
            if end == at:
                return ~at
            at = skip_space(text, end)
        while depth and text[at] == openers[depth - 1] + _CLOSING:
            depth, at = depth - 1, skip_space(text, at + 1)
        if not depth:
            return at
        if text[at] != _COMMA:
            return ~at
        at = skip_space(text, at + 1)


@outlined
def first_item(text: Text, at: int) -> int:
    """The first value of a list, or the first key of an object."""
    return skip_space(text, at + 1)


@outlined
def next_item(text: Text, at: int) -> int:
    """What follows a key or a value: its value, the next item, or the closing bracket."""
    end = value_end(text, at)
    return skip_space(text, end + 1) if text[end] == _COMMA or text[end] == _COLON else end


@outlined
def is_item(text: Text, at: int) -> bool:
    return bool(text[at] != OBJECT + _CLOSING and text[at] != LIST + _CLOSING)
