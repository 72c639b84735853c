"""From the rows of a batch of games to their tally, in compiled code."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.engine.jit.compiler import entry, kernel
from kaligen.engine.level import MAX_SIDE, MAX_TARGETS, TARGET_SIZES
from kaligen.engine.records import LEVEL_RECORD, LevelRecords, Record
from kaligen.engine.state import STUCK, WON
from kaligen.figures import COLUMN_NAMES, NEAR_MISS_SQUARES, TOTALLED, TRACKED
from kaligen.measure.counts import DIGIT_BITS, NO_GAME, Counts, no_counts, no_moments
from kaligen.measure.histogram import Histogram
from kaligen.measure.losses import count_causes
from kaligen.measure.ranks import count_ranks
from kaligen.measure.stalls import stalled
from kaligen.measure.tally import CHAINS, HISTOGRAMS, Tally
from kaligen.players.games import GameRows, column_numbers

LOG_MOVES = "log_moves"
"""It can be tracked like a column: the logarithm of a game's moves, in units of LOG_UNIT."""
LOG_UNIT = 2.0**-40

_LOW_DIGIT = (1 << DIGIT_BITS) - 1
_MOST_SQUARES = MAX_TARGETS * max(TARGET_SIZES)
_TOTALLED_PLACES = np.array([COLUMN_NAMES.index(name) for name in TOTALLED])
_WIN_SCORES, _LOSS_SCORES, _WIN_MOVES, _STUCK_MOVES, _TIMEOUT_MOVES, _SQUARES_LEFT, _SPECIALS = (
    range(len(HISTOGRAMS))
)

Array = NDArray[Any]


def won(rows: GameRows) -> NDArray[np.bool_]:
    wins: NDArray[np.bool_] = rows["status"] == WON
    return wins


def count_games(
    rows: GameRows,
    records: LevelRecords | None = None,
    first_game: int = 0,
    tracked: Sequence[str] = (),
    ranks: Sequence[Sequence[int]] = (),
) -> Tally:
    """The tally of rows by [level, game], whose games are numbered from `first_game`.

    With the levels' `records` it also counts unfilled squares. `tracked` names further columns to
    count level by level, and `ranks` gives each level's thresholds.
    """
    rows = np.ascontiguousarray(rows)
    records = np.zeros(0, LEVEL_RECORD) if records is None else records
    counts = no_counts(len(rows))
    unfilled = np.zeros((len(records), _MOST_SQUARES), np.uint32)
    numbers = np.empty((len(HISTOGRAMS), rows.size), np.int64)
    sizes = np.zeros(len(HISTOGRAMS), np.int64)
    places = np.empty((_MOST_SQUARES, 2), np.uint8)  # Allocating in a kernel is slow to compile.
    squares = _count(rows, records, first_game, places, counts, unfilled, numbers, sizes)
    if counts["timeout"].any():
        counts["stalled"] = stalled(rows).sum(axis=1)
    counts["causes"] = count_causes(rows)
    tally = Tally(
        counts,
        {column: _moments(rows, column) for column in dict.fromkeys((*TRACKED, *tracked))},
        unfilled[:, :squares].reshape(len(rows), squares).copy(),
        _totals(rows),
        *(Histogram.of(row[:size]) for row, size in zip(numbers, sizes, strict=True)),
    )
    if any(ranks):
        tally.ranks = count_ranks(rows, ranks)
    return tally


def _moments(rows: GameRows, column: str) -> Counts:
    if column == LOG_MOVES:
        values = np.rint(np.log(np.maximum(rows["moves"], 1)) / LOG_UNIT)
    else:
        values = rows[column]
    moments = no_moments(len(rows))
    _count_moments(values.astype(np.int64, order="C"), moments)
    return moments


def _totals(rows: GameRows) -> Counter[str]:
    digits, chains = np.zeros((len(TOTALLED), 2), np.int64), np.zeros(len(CHAINS), np.int64)
    games = rows.ravel()
    _count_totals(games, column_numbers(games), _TOTALLED_PLACES, digits, chains)
    sums = [low + (high << DIGIT_BITS) for low, high in digits.tolist()] + chains.tolist()
    return Counter(dict(zip((*TOTALLED, *CHAINS), sums, strict=True)))


@entry
def _count(
    rows: Array,
    records: Array,
    first_game: int,
    places: Array,
    counts: Array,
    unfilled: Array,
    numbers: Array,
    sizes: Array,
) -> int:
    """Fill the last four arguments, and return the most target squares that a level has."""
    most_squares = 0
    for level in range(rows.shape[0]):
        squares = _list_target_squares(records[level], places) if len(records) else 0
        most_squares = max(most_squares, squares)
        sums = counts[level]
        sums.games += rows.shape[1]
        for game in range(rows.shape[1]):
            row = rows[level, game]
            _append(numbers, sizes, _SPECIALS, row.specials_used)
            if row.status == WON:
                _count_win(sums, row, first_game + game)
                _append(numbers, sizes, _WIN_SCORES, row.score)
                _append(numbers, sizes, _WIN_MOVES, row.moves)
                continue
            is_stuck = row.status == STUCK
            _count_loss(sums, row, first_game + game, is_stuck)
            _append(numbers, sizes, _LOSS_SCORES, row.score)
            _append(numbers, sizes, _STUCK_MOVES if is_stuck else _TIMEOUT_MOVES, row.moves)
            _append(numbers, sizes, _SQUARES_LEFT, row.squares_left)
            for n in range(squares):
                unfilled[level, n] += (row.unfilled[places[n, 0]] >> places[n, 1]) & 1
    return most_squares


@entry
def _count_moments(values: Array, moments: Array) -> None:
    for level in range(values.shape[0]):
        sums = moments[level]
        sums.count += values.shape[1]
        for game in range(values.shape[1]):
            value = values[level, game]
            sums.least, sums.most = min(sums.least, value), max(sums.most, value)
            _add_wide(sums.sum, 0, value)
            # Split into two digits, the value gives products that each fit 64 unsigned bits.
            size = np.uint64(abs(value))
            low, high = size & np.uint64(_LOW_DIGIT), size >> np.uint64(DIGIT_BITS)
            _add_wide(sums.squares, 0, low * low)
            if high:
                _add_wide(sums.squares, 1, np.uint64(2) * low * high)
                _add_wide(sums.squares, 2, high * high)


@entry
def _count_totals(rows: Array, numbers: Array, places: Array, digits: Array, chains: Array) -> None:
    for game in range(len(rows)):
        for total in range(len(places)):
            number = numbers[game, places[total]]
            digits[total, 0] += number & _LOW_DIGIT
            digits[total, 1] += number >> DIGIT_BITS
        for length in range(len(chains)):
            chains[length] += rows[game].chains[length]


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
def _count_win(sums: Record, row: Record, game: int) -> None:
    sums.won += 1
    sums.close_wins += row.close
    sums.tense_wins += row.tense
    sums.win_moves += row.moves
    _add_wide(sums.win_moves_squared, 0, row.moves * row.moves)
    _add_wide(sums.win_score, 0, row.score)
    if sums.best_win == NO_GAME or row.score > sums.best_win_score:
        sums.best_win = game
        sums.best_win_score = row.score


@kernel
def _count_loss(sums: Record, row: Record, game: int, is_stuck: bool) -> None:
    left = row.squares_left
    sums.stuck += is_stuck
    sums.timeout += not is_stuck
    sums.squares_left += left
    sums.near_misses += left <= NEAR_MISS_SQUARES
    sums.drag += row.drag
    _add_wide(sums.drag_squared, 0, np.int64(row.drag) * row.drag)
    if sums.closest_loss == NO_GAME or left < sums.closest_loss_squares:
        sums.closest_loss = game
        sums.closest_loss_squares = left


@kernel
def _add_wide(digits: Array, place: int, number: Any) -> None:
    digits[place] += np.int64(number) & _LOW_DIGIT
    digits[place + 1] += np.int64(number >> np.uint8(DIGIT_BITS))


@kernel
def _append(numbers: Array, sizes: Array, histogram: int, number: int) -> None:
    numbers[histogram, sizes[histogram]] = number
    sizes[histogram] += 1
