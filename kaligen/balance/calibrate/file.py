"""A live game's attempts and wins, summed from tables as analytics tools export them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from kaligen import wording
from kaligen.balance.calibrate.analytics.columns import find_columns
from kaligen.balance.calibrate.analytics.first_look import find_roles
from kaligen.balance.calibrate.analytics.frames import NamedFrame
from kaligen.balance.calibrate.analytics.left_out import LeftOut
from kaligen.balance.calibrate.analytics.level_names import LevelFinder
from kaligen.balance.calibrate.analytics.player_sums import PlayerSums, Sums
from kaligen.balance.calibrate.analytics.repeats import SeenEvents
from kaligen.balance.calibrate.analytics.rows import ATTEMPTS, ENDS, STARTS, WINS, Games, RowReader
from kaligen.caller import argument
from kaligen.formats.limits import MAX_LEVELS, MAX_PROBLEMS
from kaligen.formats.problems import FileError, FileProblem, printable, shown
from kaligen.formats.syntax.table_files import checked, open_table

_MOST_STRAY_WINS = 2

Table = Path | NamedFrame


def games_and_wins(sums: Sums) -> tuple[Sums, Sums]:
    """A game that was started and never ended counts, and so does one that was only ended."""
    return sums[:, ATTEMPTS] + np.maximum(sums[:, STARTS], sums[:, ENDS]), sums[:, WINS]


@dataclass
class Attempts:
    """The sums of one table or more, with a row for each level."""

    sums: Sums = field(default_factory=lambda: np.zeros((0, 4), np.int64))
    by_player: PlayerSums = field(default_factory=PlayerSums)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each file, the name of the column that was taken for each role."""
    left_out: LeftOut = field(default_factory=LeftOut)
    warnings: list[str] = field(default_factory=list)
    """The guesses that the user should check."""
    first_rows: dict[int, tuple[str, int, str]] = field(default_factory=dict)
    """The file and line of each level's first row, and the level's name there, for messages."""

    @property
    def unfinished(self) -> int:
        return int(np.maximum(self.sums[:, STARTS] - self.sums[:, ENDS], 0).sum())

    def add(self, file: str, games: Games) -> None:
        rows, levels, sums = games
        if (more := int(levels.max()) + 1 - len(self.sums)) > 0:
            self.sums = np.pad(self.sums, [(0, more), (0, 0)])
        np.add.at(self.sums, levels, sums)
        for level, row in np.transpose(np.unique(levels, return_index=True)).tolist():
            if level not in self.first_rows:
                name = rows.columns["level"][row].as_py()
                self.first_rows[level] = file, int(rows.lines[row]), name
        if "player" in rows.columns:
            self.by_player.add(rows.columns["player"], levels, sums, rows.columns.get("date"))


def read_attempts(
    tables: Path | Iterable[Table],
    columns: Mapping[str, str] | None = None,
    finder: LevelFinder | None = None,
    events: Collection[str] = (),
) -> Attempts:
    """Without `finder`, any name is a level, and they are numbered as they appear."""
    given = [tables] if isinstance(tables, Path) else tables
    distinct = {each.resolve() if isinstance(each, Path) else each: each for each in given}.values()
    try:
        return _balanced(_summed(distinct, columns or {}, finder, events))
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
    tables: Iterable[Table],
    columns: Mapping[str, str],
    finder: LevelFinder | None,
    events: Collection[str],
) -> Attempts:
    attempts, seen, check = Attempts(), SeenEvents(), partial(find_columns, given=columns)
    place, left_out = finder.place if finder else partial(_next_place, {}), attempts.left_out
    strays: dict[str, FileProblem] = {}
    for each in tables:
        table = open_table(each, check) if isinstance(each, Path) else checked(each.table(), check)
        roles = find_roles(table, columns, events, finder)
        attempts.columns[table.name] = roles.names
        attempts.warnings += (printable(f"{table.name}: {it}") for it in roles.warnings)
        reader = RowReader(table, roles, place, left_out, seen)
        for games in reader.games():
            attempts.add(table.name, games)
        if reader.unplaced > reader.placed:
            first, *others = list(reader.strays.values())[:MAX_PROBLEMS]
            share = (
                f"{reader.unplaced:,} of {wording.counted(reader.unplaced + reader.placed, 'row')}"
            )
            message = f"{first.message} ({share} have no level)"
            raise FileError([replace(first, message=message), *others])
        strays = reader.strays | strays
    if finder and (zero := finder.first_from_zero(strays, attempts.first_rows)):
        message = (
            f"found {zero}, but levels are numbered from 1. If the table counts from 0, add 1 to "
            f"its numbers. If {zero} is none of the levels, add {argument('level_by', 'number')}"
        )
        raise FileError([replace(strays[zero], message=message)])
    return attempts


def _balanced(attempts: Attempts) -> Attempts:
    attempts.by_player.merge()
    # One row may have a win and no attempt, as for a game begun before midnight.
    games, wins = games_and_wins(attempts.sums)
    if len(attempts.by_player.players):
        # On a level that few have reached, no other row makes up for such a win, so it is given
        # its attempt.
        stray = np.where(wins - games <= _MOST_STRAY_WINS, (wins - games).clip(0), 0)
        attempts.sums[:, ATTEMPTS] += stray
        games = games + stray
    message = "found {} in all for level {}; allowed: at most the {} attempts, and at least 0"
    if problems := [
        FileProblem(file, line, ("wins",), message.format(wins[level], shown(name), games[level]))
        for level, (file, line, name) in attempts.first_rows.items()
        if not 0 <= wins[level] <= games[level]
    ]:
        raise FileError(problems)
    return attempts


def _next_place(places: dict[str, int], name: str) -> int:
    if len(places) >= MAX_LEVELS:
        raise ValueError(f"more levels than the limit of {MAX_LEVELS:,}")
    return places.setdefault(name, len(places))
