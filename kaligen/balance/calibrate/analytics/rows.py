"""One table's rows as games: which of them count, and what each adds to its level."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kaligen.balance.calibrate.analytics.cells import (
    BLANK,
    NULLS,
    START,
    CountColumn,
    outcome_of,
    read_outcome,
)
from kaligen.balance.calibrate.analytics.first_look import Roles
from kaligen.balance.calibrate.analytics.left_out import LeftOut, count_names
from kaligen.balance.calibrate.analytics.level_names import UnknownLevelError
from kaligen.balance.calibrate.analytics.player_sums import Sums
from kaligen.balance.calibrate.analytics.repeats import SeenEvents
from kaligen.formats.problems import FileError, FileProblem, file_error, note
from kaligen.formats.syntax.tables import RowBatch, Table, cell_value, flags, mapped
from kaligen.formats.values import Words

# These are the columns of `Sums`. Rows of totals give attempts, and events give starts and ends.
ATTEMPTS, STARTS, ENDS, WINS = range(4)
_MOST_REMEMBERED = 200_000
_MOST_UNKNOWN = 2000
_NO_LEVEL, _UNKNOWN, _FAULTY = -1, -2, -3


class Games(NamedTuple):
    rows: RowBatch
    levels: Sums
    sums: Sums


class RowReader:
    def __init__(
        self,
        table: Table,
        roles: Roles,
        place: Callable[[str], int],
        left_out: LeftOut,
        seen: SeenEvents,
    ) -> None:
        self._table, self._names, self._events = table, roles.names, roles.events
        self._place, self._left_out, self._seen = place, left_out, seen
        self._counts: dict[str, CountColumn] = {
            role: CountColumn(table.delimiter, takes_flags=role == "wins")
            for role in ("attempts", "wins", "losses", "count")
            if role in self._names
        }
        readers = {role: column.read for role, column in self._counts.items()}
        self._readers: dict[str, Callable[[str | None], Any]] = {
            role: lru_cache(_MOST_REMEMBERED)(read)
            for role, read in (readers | {"outcome": read_outcome, "level": self._level}).items()
        }
        self._problems: list[FileProblem] = []
        self._faulty: set[tuple[str, str]] = set()
        self._totals = dict.fromkeys(self._counts, 0)
        self._ambiguous_lines: dict[str, int] = {}
        self._unknown: dict[str | None, str] = {}
        self._scope: str | None = None
        self.strays: dict[str, FileProblem] = {}
        """For each cell that means no level, what to say if too many rows are such."""
        self.placed = self.unplaced = 0

    def games(self) -> Iterator[Games]:
        rows = 0
        for batch in self._table.batches(self._names, self._problems):
            rows += len(batch)
            batch = self._once(self._own_events(self._about_something(batch)))
            batch, levels = self._on_levels(batch)
            if len(batch):
                sums = self._event_sums(batch) if "outcome" in self._names else self._sums(batch)
                if not self._problems:
                    yield Games(batch, levels, sums)
        if self._problems:
            raise FileError(sorted(self._problems, key=lambda problem: problem.line or 0))
        if not rows:
            raise file_error(self._table.name, None, "the table has a header but no rows")
        self._refuse_ambiguous_thousands()

    def _about_something(self, batch: RowBatch) -> RowBatch:
        """Without events that have neither a level nor an outcome, such as a session's start."""
        if "outcome" not in self._names:
            return batch
        level, outcome = (flags(pc.equal(batch.columns[it], "")) for it in ("level", "outcome"))
        self._left_out.no_outcome += int((level & outcome).sum())
        return batch.where(~(level & outcome))

    def _own_events(self, batch: RowBatch) -> RowBatch:
        if self._events is None:
            return batch
        names = batch.columns.get("event", batch.columns["outcome"])
        own = flags(pc.is_in(names, pa.array(list(self._events), pa.string())))
        count_names(self._left_out.own_events, _counted(names.filter(own)))
        count_names(self._left_out.other_events, _counted(names.filter(~own)))
        return batch.where(own)

    def _once(self, batch: RowBatch) -> RowBatch:
        if "id" not in self._names or not len(batch):
            return batch
        if self._scope is None:
            # Each file may number its rows from 1, and then only a player tells them apart.
            is_local = "player" not in self._names and batch.columns["id"][0].as_py().isdigit()
            self._scope = ascii(self._table.name) if is_local else ""
        new = self._seen.are_new(batch, self._scope)
        self._left_out.repeated += int((~new).sum())
        return batch.where(new)

    def _level(self, text: str | None) -> int:
        try:
            return self._place(Words().read(text))
        except ValueError as error:
            if text is not None and not isinstance(error, UnknownLevelError):
                raise
            if len(self._unknown) < _MOST_UNKNOWN:
                self._unknown[text] = str(error)
            return _NO_LEVEL if text is None or text in NULLS else _UNKNOWN

    def _on_levels(self, batch: RowBatch) -> tuple[RowBatch, Sums]:
        levels = self._values(batch, "level", _FAULTY)
        self._left_out.no_level += int((levels == _NO_LEVEL).sum())
        texts = batch.columns["level"]
        count_names(self._left_out.unknown_levels, _counted(texts.filter(levels == _UNKNOWN)))
        for text in texts.filter(levels < 0).unique().to_pylist():
            if text not in self.strays and (message := self._unknown.get(cell_value(text))):
                self.strays[text] = self._problem(batch, "level", text, message)
        self.placed += int((levels >= 0).sum())
        self.unplaced += int((levels < 0).sum())
        kept = (levels >= 0) | (levels == _FAULTY)
        return batch.where(kept), levels[kept]

    def _values(self, batch: RowBatch, role: str, faulty: object = 0) -> NDArray[Any]:
        def value(text: str) -> object:
            try:
                return self._readers[role](cell_value(text))
            except ValueError as error:
                # Each faulty text is reported once, however many rows have it.
                if (role, text) not in self._faulty:
                    self._faulty.add((role, text))
                    note(FileError([self._problem(batch, role, text, str(error))]), self._problems)
                return faulty

        values = mapped(batch.columns[role], value).astype(np.int64)
        if column := self._counts.get(role):
            self._totals[role] += int(values.sum())
            if column.ambiguous and role not in self._ambiguous_lines:
                self._ambiguous_lines[role] = _line(batch, role, column.ambiguous)
        return values

    def _problem(self, batch: RowBatch, role: str, text: str, message: str) -> FileProblem:
        return FileProblem(
            self._table.name, _line(batch, role, text), (self._names[role],), message
        )

    def _sums(self, batch: RowBatch) -> Sums:
        sums = np.zeros((len(batch), 4), np.int64)
        attempts, wins, losses = (
            self._values(batch, role) if role in self._names else 0
            for role in ("attempts", "wins", "losses")
        )
        sums[:, ATTEMPTS] = attempts if "attempts" in self._names else wins + losses
        sums[:, WINS] = wins if "wins" in self._names else attempts - losses
        return sums

    def _event_sums(self, batch: RowBatch) -> Sums:
        sums = np.zeros((len(batch), 4), np.int64)
        sums[:, STARTS:] = self._outcomes(batch)
        has_outcome = sums.sum(axis=1) > 0
        self._left_out.no_outcome += int((~has_outcome).sum())
        if "attempts" in self._names:
            stated = has_outcome & ~flags(pc.is_in(batch.columns["attempts"], pa.array(NULLS)))
            attempts = self._values(batch.where(stated), "attempts")
            # Only the last of them can be a win.
            sums[stated, STARTS:WINS] *= attempts[:, None]
        if "count" in self._names:
            sums[has_outcome] *= self._values(batch.where(has_outcome), "count")[:, None]
        return sums

    def _outcomes(self, batch: RowBatch) -> Sums:
        """An event's name says that it is a start, and stands in for a blank outcome."""
        columns, outcomes = batch.columns, np.zeros((len(batch), 3), np.int64)
        if self._events is not None:
            outcomes[:] = mapped(columns.get("event", columns["outcome"]), self._events.__getitem__)
        if "status" in columns:
            outcomes[mapped(columns["status"], lambda it: outcome_of(it) == START)] = START
        is_open = outcomes[:, 0] == 0 if "event" in columns else outcomes.sum(axis=1) == 0
        if is_open.any():
            is_name = self._events is not None and "event" not in columns
            stated = (
                mapped(columns["outcome"].filter(is_open), lambda it: outcome_of(it) or BLANK)
                if is_name
                else self._values(batch.where(is_open), "outcome", BLANK)
            )
            outcomes[is_open] = np.where(
                stated.any(axis=1, keepdims=True), stated, outcomes[is_open]
            )
        return outcomes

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
                raise file_error(self._table.name, line, message, (self._names[role],))


def _line(batch: RowBatch, role: str, text: str) -> int:
    return int(batch.lines[pc.index(batch.columns[role], text).as_py()])


def _counted(texts: pa.Array) -> dict[str, int]:
    return {each["values"]: each["counts"] for each in texts.value_counts().to_pylist()}
