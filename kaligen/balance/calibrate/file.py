"""A live game's attempts and wins, summed from tables as analytics tools export them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from kaligen.balance.calibrate.columns import CountColumn, choose_columns, is_start, read_outcome
from kaligen.balance.calibrate.dates import read_days
from kaligen.balance.calibrate.frames import NamedFrame
from kaligen.caller import argument
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import FileError, FileProblem, file_error, note, shown
from kaligen.formats.syntax.tables import OpenTable, RowBatch, cell_value, open_table
from kaligen.formats.values import Words
from kaligen.measure.intervals import Floats

MOST_PLAYERS = 20_000
MOST_PAIRS = 200_000
"""A pair is a player and a level. Beyond either limit, a fair sample of the players is kept."""

# These are the columns of `Sums`. Rows of totals give attempts, and events give starts and ends.
_ATTEMPTS, _STARTS, _ENDS, _WINS = range(4)
_MOST_REMEMBERED = 200_000
_NUMBERED_SHARE, _FEWEST_NUMBERED = 0.9, 20
_MOST_STRAY_WINS = 2
# Rows with no player count for their level, but must not pass for one tireless player.
_NOBODY = frozenset(("", "null", "NULL", "None", "nan", "NaN", "NA", "n/a", "N/A", "\\N"))

Sums = NDArray[np.int64]
Table = Path | NamedFrame


def games_and_wins(sums: Sums) -> tuple[Sums, Sums]:
    """A game that was started and never ended counts, and so does one that was only ended."""
    return sums[:, _ATTEMPTS] + np.maximum(sums[:, _STARTS], sums[:, _ENDS]), sums[:, _WINS]


class PlayerSums:
    """Sums for each pair of a player and a level, in bounded memory.

    A player is kept if the hash of their name is small enough, so the rows' order does not matter.
    """

    def __init__(self) -> None:
        self.players = np.empty(0, np.uint64)
        self.levels = np.empty(0, np.int64)
        self.sums = np.empty((0, 4), np.int64)
        self.days = np.empty((0, 2))
        self.one_in = 1
        self._waiting: list[tuple[NDArray[np.uint64], Sums, Sums, Floats]] = []

    def add(self, names: Sequence[str], levels: Sums, sums: Sums, days: Floats) -> None:
        from pandas.util import hash_array

        bare = np.array([name.strip() for name in names], object)
        players = hash_array(bare, categorize=False)
        kept = self._is_kept(players) & np.array([name not in _NOBODY for name in bare])
        self._waiting.append((players[kept], levels[kept], sums[kept], days[kept]))
        if sum(len(each[0]) for each in self._waiting) > MOST_PAIRS:
            self.merge()

    def merge(self) -> None:
        """Fold the waiting rows into the sums, and halve the sample until it fits the limits."""
        parts = zip((self.players, self.levels, self.sums, self.days), *self._waiting, strict=True)
        players, levels, sums, days = map(np.concatenate, parts)
        self._waiting = []
        if not len(players):
            return
        order = np.lexsort((levels, players))
        players, levels = players[order], levels[order]
        is_new = np.append(True, (players[1:] != players[:-1]) | (levels[1:] != levels[:-1]))
        sums = np.add.reduceat(sums[order], np.flatnonzero(is_new))
        days = np.fmax.reduceat(days[order], np.flatnonzero(is_new))
        players, levels = players[is_new], levels[is_new]
        while len(players) > MOST_PAIRS or len(np.unique(players)) > MOST_PLAYERS:
            self.one_in *= 2
            kept = self._is_kept(players)
            players, levels, sums, days = players[kept], levels[kept], sums[kept], days[kept]
        self.players, self.levels, self.sums, self.days = players, levels, sums, days

    def _is_kept(self, players: NDArray[np.uint64]) -> NDArray[np.bool_]:
        return players <= np.uint64((2**64 - 1) // self.one_in)


@dataclass
class Attempts:
    """The sums of one table or more. The `place` of `read_attempts` numbers the levels."""

    sums: Sums = field(default_factory=lambda: np.zeros((0, 4), np.int64))
    by_player: PlayerSums = field(default_factory=PlayerSums)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each file, the name of the column that was taken for each role."""
    blank: int = 0
    """How many events were left out for having no outcome."""
    first_rows: dict[int, tuple[str, int, str]] = field(default_factory=dict)
    """The file and line of each level's first row, and the level's name there, for messages."""

    @property
    def unfinished(self) -> int:
        return int(np.maximum(self.sums[:, _STARTS] - self.sums[:, _ENDS], 0).sum())


def read_attempts(
    tables: Path | Iterable[Table],
    columns: Mapping[str, str] | None = None,
    place: Callable[[str], int] | None = None,
) -> Attempts:
    """`place` gives a level's number from 0, or raises ValueError. By default any name will do."""
    given = [tables] if isinstance(tables, Path) else tables
    distinct = {each.resolve() if isinstance(each, Path) else each: each for each in given}.values()
    try:
        return _summed(distinct, columns or {}, place or partial(_next_place, {}))
    except FileError as error:
        frames = {each.name for each in distinct if isinstance(each, NamedFrame)}
        problems = [_by_row(each) if each.file in frames else each for each in error.problems]
        raise FileError(problems) from None


def _by_row(problem: FileProblem) -> FileProblem:
    """A DataFrame has rows where a file has lines, and `kaligen validate` cannot read it."""
    if problem.line is None:
        return problem
    return replace(problem, file=f"{problem.file}, row {problem.line}", line=None)


def _summed(
    tables: Iterable[Table], columns: Mapping[str, str], place: Callable[[str], int]
) -> Attempts:
    attempts, choose = Attempts(), partial(choose_columns, given=columns)
    for each in tables:
        problems: list[FileProblem] = []
        table = open_table(each, choose, problems) if isinstance(each, Path) else each.open(choose)
        attempts.columns[str(each)] = table.names
        _TableReader(str(each), table, place, problems).add_to(attempts)
    attempts.by_player.merge()
    # One row may have a win and no attempt, as for a game begun before midnight.
    games, wins = games_and_wins(attempts.sums)
    if len(attempts.by_player.players):
        # On a level that few have reached, no other row makes up for such a win, so it is given
        # its attempt.
        stray = np.where(wins - games <= _MOST_STRAY_WINS, (wins - games).clip(0), 0)
        attempts.sums[:, _ATTEMPTS] += stray
        games = games + stray
    message = "found {} in all for level {}; allowed: at most the {} attempts, and at least 0"
    if problems := [
        FileProblem(file, line, ("wins",), message.format(wins[level], shown(name), games[level]))
        for level, (file, line, name) in attempts.first_rows.items()
        if not 0 <= wins[level] <= games[level]
    ]:
        raise FileError(problems)
    return attempts


def _about_levels(batch: RowBatch, attempts: Attempts) -> RowBatch:
    """Drop the events that have neither a level nor an outcome, such as a session's start."""
    columns = batch.columns
    if "outcome" not in columns or all(map(cell_value, set(columns["level"]))):
        return batch
    pairs = zip(columns["level"], columns["outcome"], strict=True)
    kept = [bool(cell_value(level) or cell_value(outcome)) for level, outcome in pairs]
    attempts.blank += kept.count(False)
    cells = {role: list(compress(column, kept)) for role, column in columns.items()}
    return RowBatch(list(compress(batch.lines, kept)), cells)


def _next_place(places: dict[str, int], name: str) -> int:
    if len(places) >= MAX_LEVELS:
        raise ValueError(f"more levels than the limit of {MAX_LEVELS:,}")
    return places.setdefault(name, len(places))


class _Cells(dict[str, Any]):
    """The value of each cell's text. A column has few different texts, so each is read once."""

    def __init__(self, read: Callable[[str | None], Any]) -> None:
        self.read = read
        self.faulty: set[str] = set()

    def __missing__(self, text: str) -> Any:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return self.setdefault(text, self.read(cell_value(text)))


class _TableReader:
    def __init__(
        self, file: str, table: OpenTable, place: Callable[[str], int], problems: list[FileProblem]
    ) -> None:
        self._file, self._table, self._problems = file, table, problems
        self._counts: dict[str, CountColumn] = {
            role: CountColumn(table.delimiter, takes_flags=role == "wins")
            for role in ("attempts", "wins", "losses")
            if role in table.names
        }
        self._cells = {role: _Cells(column.read) for role, column in self._counts.items()}
        self._cells["level"] = _Cells(lambda text: place(Words().read(text)))
        self._cells["outcome"] = _Cells(read_outcome)
        self._cells["event"] = _Cells(is_start)
        self._totals = dict.fromkeys(self._counts, 0)
        self._ambiguous_lines: dict[str, int] = {}

    def add_to(self, attempts: Attempts) -> None:
        rows = 0
        for batch in self._table.batches:
            rows += len(batch.lines)
            batch = _about_levels(batch, attempts)
            if not batch.lines:
                continue
            roles = [role for role in batch.columns if role not in ("player", "date")]
            values = {role: self._values(batch, role) for role in roles}
            if not self._problems:
                self._add(batch, values, attempts)
        if self._problems:
            raise FileError(sorted(self._problems, key=lambda problem: problem.line or 0))
        if not rows:
            raise file_error(self._file, None, "the table has a header but no rows")
        self._refuse_ambiguous_thousands()

    def _values(self, batch: RowBatch, role: str) -> Sums:
        cells, texts = self._cells[role], batch.columns[role]
        try:
            return np.array(list(map(cells.__getitem__, texts)), np.int64)
        except ValueError:
            pass
        # Each faulty text is reported once, however many rows have it.
        for line, text in zip(batch.lines, texts, strict=True):
            if text not in cells and text not in cells.faulty:
                try:
                    cells[text]
                except ValueError as error:
                    cells.faulty.add(text)
                    column = (self._table.names[role],)
                    note(file_error(self._file, line, str(error), column), self._problems)
        return np.empty(0, np.int64)

    def _add(self, batch: RowBatch, values: dict[str, Sums], attempts: Attempts) -> None:
        levels = values["level"]
        sums = np.zeros((len(levels), 4), np.int64)
        if "outcome" in values:
            sums[:, _STARTS:] = values["outcome"]
            if "event" in values:
                sums[values["event"] > 0, _STARTS:] = read_outcome("start")
            attempts.blank += int((~sums.any(axis=1)).sum())
        elif "losses" not in values:
            self._refuse_numbered_games(batch, values)
            sums[:, _ATTEMPTS], sums[:, _WINS] = values["attempts"], values["wins"]
        elif "wins" in values:
            sums[:, _ATTEMPTS], sums[:, _WINS] = values["wins"] + values["losses"], values["wins"]
        else:
            sums[:, _ATTEMPTS] = values["attempts"]
            sums[:, _WINS] = values["attempts"] - values["losses"]
        if (more := int(levels.max()) + 1 - len(attempts.sums)) > 0:
            attempts.sums = np.pad(attempts.sums, [(0, more), (0, 0)])
        np.add.at(attempts.sums, levels, sums)
        for level, row in np.transpose(np.unique(levels, return_index=True)).tolist():
            first = self._file, batch.lines[row], batch.columns["level"][row].strip()
            attempts.first_rows.setdefault(level, first)
        if "player" in batch.columns:
            dates = pa.array(batch.columns.get("date", [""] * len(levels))).dictionary_encode()
            days = read_days(dates.dictionary)[dates.indices]
            attempts.by_player.add(batch.columns["player"], levels, sums, days)
        for role, column in self._counts.items():
            self._totals[role] += int(values[role].sum())
            if column.ambiguous and role not in self._ambiguous_lines:
                row = list(map(cell_value, batch.columns[role])).index(column.ambiguous)
                self._ambiguous_lines[role] = batch.lines[row]

    def _refuse_numbered_games(self, batch: RowBatch, values: dict[str, Sums]) -> None:
        """Where `attempts` counts 1, 2, 3 along a player's games, its sum is far too large."""
        if "player" not in batch.columns or values["wins"].max() > 1:
            return
        players = np.unique(batch.columns["player"], return_inverse=True)[1]
        order = np.lexsort((values["level"], players))
        pair, attempts = (players * MAX_LEVELS + values["level"])[order], values["attempts"][order]
        is_repeat = pair[1:] == pair[:-1]
        counts_on = is_repeat & (attempts[1:] == attempts[:-1] + 1)
        if counts_on.sum() >= max(_NUMBERED_SHARE * is_repeat.sum(), _FEWEST_NUMBERED):
            names = self._table.names
            advice = argument("columns", f"outcome={names['wins']}")
            message = (
                "it seems to number each player's games, not to total them. If each row is one "
                f"game, add {advice}"
            )
            raise file_error(self._file, None, message, (names["attempts"],))

    def _refuse_ambiguous_thousands(self) -> None:
        """1,000 is a thousand, unless the table would make as much sense with three decimals."""
        small = {
            role: total if self._counts[role].has_plain else total / 1000
            for role, total in self._totals.items()
        }
        adds_up = max(small.values(), default=0) <= small.get("attempts", np.inf)
        for role, line in self._ambiguous_lines.items():
            column, text = self._counts[role], str(self._counts[role].ambiguous)
            could_be_small = self._table.delimiter != "," and adds_up and not column.has_plain
            if column.has_decimals or could_be_small:
                message = (
                    f"found {text}, which is ambiguous: it could have thousands or decimals. "
                    f"Write {text[:-4]}000 or {text[:-4]}"
                )
                raise file_error(self._file, line, message, (self._table.names[role],))
