"""From the rows of a batch of games to their tally, in compiled code."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.compiler import entry, kernel
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS, TARGET_SIZES
from kaligen.engine.records import LevelRecords, Record
from kaligen.measure.counts import (
    CHAIN_LENGTHS,
    DIGIT_BITS,
    EVENTS,
    NO_GAME,
    SCORE_PARTS,
    no_counts,
)
from kaligen.measure.histogram import Histogram
from kaligen.measure.tally import HISTOGRAMS, Tally
from kaligen.players.games import STATUSES

_LOW_DIGIT = (1 << DIGIT_BITS) - 1
_MOST_SQUARES = MAX_TARGETS * max(TARGET_SIZES)
_TOTALS = (*SCORE_PARTS, *EVENTS, *(f"chains_{n}" for n in range(1, CHAIN_LENGTHS + 1)))
_FIRST_CHAIN = _TOTALS.index("chains_1")
_WIN_SCORES, _LOSS_SCORES, _WIN_MOVES, _STUCK_MOVES, _TIMEOUT_MOVES, _SQUARES_LEFT, _SPECIALS = (
    range(len(HISTOGRAMS))
)

Array = NDArray[Any]


def count_games(rows: NDArray[np.void], records: LevelRecords, first_game: int = 0) -> Tally:
    """The tally of GAME_ROW rows [level, game], played on `records` from `first_game` on."""
    counts = no_counts(len(rows))
    unfilled = np.zeros((len(rows), _MOST_SQUARES), np.uint32)
    totals = np.zeros((len(_TOTALS), 2), np.int64)
    numbers = np.empty((len(HISTOGRAMS), rows.size), np.int64)
    sizes = np.zeros(len(HISTOGRAMS), np.int64)
    endings = STATUSES.index("won"), STATUSES.index("stuck")
    squares = _count(rows, records, first_game, endings, counts, unfilled, totals, numbers, sizes)
    sums = (low + (high << DIGIT_BITS) for low, high in totals.tolist())
    return Tally(
        counts,
        unfilled[:, :squares].copy(),
        Counter(dict(zip(_TOTALS, sums, strict=True))),
        *(Histogram.of(row[:size]) for row, size in zip(numbers, sizes, strict=True)),
    )


@entry
def _count(
    rows: Array,
    records: Array,
    first_game: int,
    endings: tuple[int, int],
    counts: Array,
    unfilled: Array,
    totals: Array,
    numbers: Array,
    sizes: Array,
) -> int:
    """Fill the last five arguments, and return the most target squares that a level has."""
    won, stuck = endings
    places = np.empty((_MOST_SQUARES, 2), np.uint8)
    most_squares = 0
    for level in range(rows.shape[0]):
        squares = _list_target_squares(records[level], places)
        most_squares = max(most_squares, squares)
        sums = counts[level]
        for game in range(rows.shape[1]):
            row = rows[level, game]
            _count_game(sums, row)
            _add_totals(totals, row)
            _append(numbers, sizes, _SPECIALS, row.specials_used)
            if row.status == won:
                _count_win(sums, row, first_game + game)
                _append(numbers, sizes, _WIN_SCORES, row.score)
                _append(numbers, sizes, _WIN_MOVES, row.moves)
                continue
            is_stuck = row.status == stuck
            _count_loss(sums, row, first_game + game, is_stuck)
            _append(numbers, sizes, _LOSS_SCORES, row.score)
            _append(numbers, sizes, _STUCK_MOVES if is_stuck else _TIMEOUT_MOVES, row.moves)
            _append(numbers, sizes, _SQUARES_LEFT, row.squares_left)
            for n in range(squares):
                unfilled[level, n] += (row.unfilled[places[n, 0]] >> places[n, 1]) & 1
    return most_squares


@kernel
def _list_target_squares(record: Record, places: Array) -> int:
    squares = 0
    for row in range(MAX_SIDE):
        for column in range(MAX_SIDE):
            if record.asks[row, column]:
                places[squares, 0] = row
                places[squares, 1] = column
                squares += 1
    return squares


@kernel
def _count_game(sums: Record, row: Record) -> None:
    moves = np.int64(row.moves)
    sums.games += 1
    sums.moves += moves
    _add_wide(sums.moves_squared, 0, moves * moves)
    _add_wide(sums.score, 0, row.score)
    # With two digits of the score's size, each product below fits 64 unsigned bits.
    size = np.uint64(abs(row.score))
    low, high = size & np.uint64(_LOW_DIGIT), size >> np.uint64(DIGIT_BITS)
    _add_wide(sums.score_squared, 0, low * low)
    if high:
        _add_wide(sums.score_squared, 1, np.uint64(2) * low * high)
        _add_wide(sums.score_squared, 2, high * high)


@kernel
def _count_win(sums: Record, row: Record, game: int) -> None:
    sums.won += 1
    sums.win_moves += np.int64(row.moves)
    _add_wide(sums.win_score, 0, row.score)
    if sums.best_win == NO_GAME or row.score > sums.best_win_score:
        sums.best_win = game
        sums.best_win_score = row.score


@kernel
def _count_loss(sums: Record, row: Record, game: int, is_stuck: bool) -> None:
    left = np.int64(row.squares_left)
    sums.stuck += is_stuck
    sums.timeout += not is_stuck
    sums.squares_left += left
    if sums.closest_loss == NO_GAME or left < sums.closest_loss_squares:
        sums.closest_loss = game
        sums.closest_loss_squares = left


@kernel
def _add_totals(totals: Array, row: Record) -> None:
    points = (row.target_points, row.group_points, row.chain_bonus, row.move_cost)
    for part in range(len(points)):
        totals[part, 0] += points[part] & _LOW_DIGIT
        totals[part, 1] += points[part] >> DIGIT_BITS
    events = (
        np.int64(row.groups),
        np.int64(row.specials_earned),
        np.int64(row.specials_used),
        np.int64(row.embellishments_used),
        np.int64(row.knots_cleared),
        np.int64(row.unlocks),
    )
    for event in range(len(events)):
        totals[len(points) + event, 0] += events[event]
    for length in range(CHAIN_LENGTHS):
        totals[_FIRST_CHAIN + length, 0] += row.chains[length]


@kernel
def _add_wide(digits: Array, place: int, number: Any) -> None:
    digits[place] += np.int64(number) & _LOW_DIGIT
    digits[place + 1] += np.int64(number >> np.uint8(DIGIT_BITS))


@kernel
def _append(numbers: Array, sizes: Array, histogram: int, number: int) -> None:
    numbers[histogram, sizes[histogram]] = number
    sizes[histogram] += 1
