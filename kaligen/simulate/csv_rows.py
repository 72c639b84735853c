"""Rows of games as CSV text.

A game can take less time to play than pandas or Arrow take to print its row. So a kernel prints
the numbers, and the csv module quotes the names, once a level.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.jit.compiler import entry, kernel
from kaligen.figures import COLUMN_NAMES
from kaligen.formats.syntax.csv_text import csv_text
from kaligen.measure.counting import Array
from kaligen.players.games import STATUSES

GAMES_HEADER = ("source", "level", "player", "game", "seed", "status", *COLUMN_NAMES)
HEADER = csv_text(GAMES_HEADER, []).encode()
_COMMA, _NEWLINE, _MINUS, _ZERO = b",\n-0"
_LONGEST_NUMBER = len(f"{-(2**63)},")


def csv_cells(*cells: str) -> str:
    """The start of a row: the cells, each with the comma that follows it."""
    return csv_text([*cells, ""], [])[:-1]


def encode_csv(
    rows: NDArray[np.void], source: str, names: Sequence[str], player: str, first_game: int
) -> NDArray[np.uint8]:
    labels, label_ends = _joined([csv_cells(source, name, player) for name in names])
    statuses, status_ends = _joined([csv_cells(status) for status in STATUSES])
    numbers = np.empty((2 + len(COLUMN_NAMES), *rows.shape), np.int64)
    for column, name in zip(numbers, ("seed", "status", *COLUMN_NAMES), strict=True):
        column[:] = rows[name]
    # This is room for the worst case. Memory that is never written to costs nothing.
    room = rows.shape[1] * len(labels) + rows.size * len(GAMES_HEADER) * _LONGEST_NUMBER
    text = np.empty(room, np.uint8)
    end = _print_rows(numbers, first_game, labels, label_ends, statuses, status_ends, text)
    return text[:end]


def _joined(words: list[str]) -> tuple[Array, Array]:
    encoded = [word.encode("utf-8", "backslashreplace") for word in words]
    return np.frombuffer(b"".join(encoded), np.uint8), np.cumsum([0, *map(len, encoded)])


@entry
def _print_rows(
    numbers: Array,
    first_game: int,
    labels: Array,
    label_ends: Array,
    statuses: Array,
    status_ends: Array,
    text: Array,
) -> int:
    end = 0
    for level in range(numbers.shape[1]):
        for game in range(numbers.shape[2]):
            end = _print_word(text, end, labels, label_ends, level)
            end = _print_number(text, end, first_game + game)
            end = _print_number(text, end, numbers[0, level, game])
            end = _print_word(text, end, statuses, status_ends, numbers[1, level, game])
            for column in range(2, numbers.shape[0]):
                end = _print_number(text, end, numbers[column, level, game])
            text[end - 1] = _NEWLINE
    return end


@kernel
def _print_word(text: Array, end: int, words: Array, word_ends: Array, word: int) -> int:
    for index in range(word_ends[word], word_ends[word + 1]):
        text[end] = words[index]
        end += 1
    return end


@kernel
def _print_number(text: Array, end: int, number: int) -> int:
    if number < 0:
        text[end] = _MINUS
        end += 1
    ten = np.uint64(10)
    size = rest = np.uint64(abs(number))
    while rest >= ten:
        rest //= ten
        end += 1
    place = end
    while True:
        text[place] = np.uint64(_ZERO) + size % ten
        size //= ten
        place -= 1
        if not size:
            break
    text[end + 1] = _COMMA
    return end + 2
