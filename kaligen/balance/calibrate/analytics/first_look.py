"""A first look at a table's cells, for what the names of its columns leave open."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kaligen import wording
from kaligen.balance.calibrate.analytics.cells import (
    BLANK,
    LOSS,
    NULLS,
    START,
    WIN,
    Outcome,
    is_somebody,
    outcome_of,
)
from kaligen.balance.calibrate.analytics.columns import (
    EVENT_NAMES,
    STATUSES,
    USUAL_NAMES,
    VAGUE_COUNTS,
    VAGUE_EVENTS,
    find_columns,
    is_among,
    looks_like_count,
)
from kaligen.balance.calibrate.analytics.events import (
    is_game,
    is_other,
    named_outcome,
    own_events,
    retries,
)
from kaligen.balance.calibrate.analytics.level_choice import choose_level
from kaligen.balance.calibrate.analytics.level_names import LevelFinder
from kaligen.balance.calibrate.analytics.repeats import CONTENT, row_hashes
from kaligen.caller import argument
from kaligen.formats.problems import file_error, fold, shown, suggestion
from kaligen.formats.syntax.tables import RowBatch, Table, flags, mapped

_HEAD_ROWS = 100_000
_MOST_GROUPS = 200_000
_NEARLY_ALL = 0.95
_NUMBERED_SHARE = 0.9
_DAYS = ("date", "day", "dt", "event_date", "event_dt", "checkpoint")


@dataclass
class Roles:
    names: dict[str, str]
    """The column for each role."""
    events: dict[str, Outcome] | None = None
    """The events that count, each with what its name tells. None if no column names events."""
    warnings: list[str] = field(default_factory=list)


def find_roles(
    table: Table, given: Mapping[str, str], events: Collection[str], finder: LevelFinder | None
) -> Roles:
    return _FirstLook(table, given).roles(events, finder)


class _FirstLook:
    def __init__(self, table: Table, given: Mapping[str, str]) -> None:
        self._table, self._given = table, given
        self._found = find_columns(table.header, given)
        self._names = {role: names[0] for role, names in self._found.items()}
        self._roles = Roles(self._names)
        self._numbering: str | None = None

    def roles(self, events: Collection[str], finder: LevelFinder | None) -> Roles:
        found, names = self._found, self._names
        if len(found["level"]) > 1:
            groups = self._groups(found["level"])
            names["level"], doubt = choose_level(self._table.name, found["level"], groups, finder)
            self._roles.warnings += filter(None, [doubt])
        if len(found.get("player", ())) > 1:
            names["player"] = self._fullest(found["player"])
        if "outcome" in names:
            self._settle_events(events)
            self._settle_id()
            self._settle_attempts()
            self._settle_count()
        elif "player" in names and "attempts" in names and "wins" in names:
            self._refuse_numbered_games()
        if events and self._roles.events is None:
            message = f"{argument('events')} needs a column of events' names, and their outcomes"
            raise file_error(self._table.name, None, message)
        return self._roles

    def _groups(self, names: Sequence[str], most_rows: float = np.inf) -> Counter[tuple[str, ...]]:
        """How many rows have each combination of cells."""
        groups: Counter[tuple[str, ...]] = Counter()
        keys = list(map(str, range(len(names))))
        for batch in self._table.batches(dict(zip(keys, names, strict=True))):
            grouped = pa.table(batch.columns).group_by(keys, use_threads=False)
            counted = grouped.aggregate([([], "count_all")]).select([*keys, "count_all"])
            for *cells, rows in zip(*counted.to_pydict().values(), strict=True):
                groups[tuple(cells)] += rows
            if len(groups) > _MOST_GROUPS or groups.total() >= most_rows:
                break
        return groups

    @cached_property
    def _head(self) -> RowBatch:
        """The first rows, with each role's column under the role, and each id under its name."""
        wanted = self._names | {f"id {name}": name for name in self._found.get("id", ())}
        if "count" in wanted or "attempts" in wanted or "player" not in wanted:
            others = [it for it in self._table.header.columns[:50] if it not in wanted.values()]
            wanted |= {f"other {name}": name for name in others}
        batches, rows = [], 0
        for batch in self._table.batches(wanted):
            batches.append(batch)
            if (rows := rows + len(batch)) >= _HEAD_ROWS:
                break
        empty = pa.array([], pa.string())
        cells = {k: pa.concat_arrays([empty, *(it.columns[k] for it in batches)]) for k in wanted}
        return RowBatch(np.arange(rows), cells)

    def _fullest(self, names: Sequence[str]) -> str:
        """Firebase's `user_id` is blank until a player signs in, and `user_pseudo_id` never is."""
        filled: Counter[str] = Counter()
        some: dict[str, set[str]] = defaultdict(set)
        rows = 0
        for batch in self._table.batches({name: name for name in names}):
            for name, column in batch.columns.items():
                players = column.filter(is_somebody(column))
                filled[name] += len(players)
                if len(some[name]) < 2:
                    some[name].update(players.unique()[:2].to_pylist())
            rows += len(batch)
            if filled[names[0]] == rows >= _HEAD_ROWS and len(some[names[0]]) > 1:
                break
        names = [name for name in names if len(some[name]) > 1] or names
        most = max(filled[name] for name in names)
        return next(name for name in names if filled[name] >= _NEARLY_ALL * most)

    def _settle_events(self, chosen: Collection[str]) -> None:
        names = self._names
        others = [it for it in self._found.get("event", ()) if it != names["outcome"]]
        others = [it for it in others if chosen or "event" in self._given or self._names_events(it)]
        names.pop("event", None)
        is_named = is_among(names["outcome"], EVENT_NAMES)
        if others and (not is_named or "event" in self._given):
            names["event"] = others[0]
            # An export may give each start a success of 0, and say in a status that it is a start.
            if statuses := [it for it in others[1:] if is_among(it, STATUSES)]:
                names["status"] = statuses[0]
        elif not is_named and not chosen:
            return
        outcomes: dict[str, set[Outcome]] = defaultdict(set)
        for *event, cell in self._groups([names[it] for it in ("event", "outcome") if it in names]):
            name = event[0] if event else cell
            told, stated = named_outcome(name), outcome_of(cell) or BLANK
            outcomes[name].add(told if told == START or stated == BLANK else stated)
        wanted = set(map(fold, chosen))
        own = {it for it in outcomes if fold(it) in wanted} if chosen else own_events(outcomes)
        column = names.get("event", names["outcome"])
        if outcomes and not own:
            found = wording.listed([shown(name) for name in sorted(outcomes)])
            advice = f"Name those that start and end a game with {argument('events', 'NAME,...')}"
            if chosen:
                advice = f"None is in {argument('events')}{suggestion(min(chosen), outcomes)}"
            raise file_error(
                self._table.name, None, f"found the events {found}. {advice}", (column,)
            )
        self._roles.events = {name: named_outcome(name) for name in own}
        winning = sorted(name for name in own if name and WIN in outcomes[name])
        if len(winning) > 1 and not chosen and not is_among(column, STATUSES):
            self._roles.warnings.append(
                f"each of {wording.listed(list(map(shown, winning)))} is counted as a game. If "
                f"one game sends several, choose with {argument('events', 'NAME,...')}"
            )

        if not chosen and not any(LOSS in outcomes[name] for name in own):
            self._doubt_losses(outcomes, own)

    def _names_events(self, column: str) -> bool:
        """A `type` does if it has both a level's events and others, such as adverts."""
        if not is_among(column, VAGUE_EVENTS):
            return True
        found = [name for (name,) in self._groups([column], _HEAD_ROWS)]
        return any(map(is_other, found)) and any(map(is_game, found))

    def _doubt_losses(self, outcomes: Mapping[str, set[Outcome]], own: set[str]) -> None:
        """With no event for a loss, the starts alone tell how many games there were."""
        if again := retries(outcomes.keys() - own):
            advice = argument("events", ",".join([*sorted(own - {""}), *again]))
            self._roles.warnings.append(
                f"{shown(again[0])} is left out. If it starts a game by itself, add {advice}"
            )
        elif own and not any(START in outcomes[name] for name in own):
            self._roles.warnings.append(
                "no event starts or loses a game, so every game counts as won. Export those too"
            )

    def _settle_id(self) -> None:
        ids = (it for it in self._found.get("id", ()) if "id" in self._given or self._is_id(it))
        if name := next(ids, None):
            self._names["id"] = name
        else:
            self._names.pop("id", None)

    def _is_id(self, name: str) -> bool:
        """An `event_id` may as well be the kind of event, as it is in GameAnalytics."""
        key = f"id {name}"
        rows = self._head.where(is_somebody(self._head.columns[key]))
        ids = rows.columns[key]
        if is_among(name, USUAL_NAMES["date"]):
            # Firebase gives no id, but no player does a thing twice in one microsecond.
            is_exact = pc.match_substring_regex(ids, "^[0-9]{16}$")
            is_round = pc.ends_with(ids, "000000")
            if "player" not in self._names or not flags(is_exact).all() or flags(is_round).all():
                return False
        elif flags(pc.match_substring_regex(ids, "(?i)^(start|fail|complete):")).any():
            return False
        distinct, events = len(ids.unique()), len(np.unique(row_hashes(rows, (key, *CONTENT))))
        # A bare `id` that never repeats is a database's number for the row, not worth remembering.
        if is_among(name, ["id"]) and (distinct == len(rows) or "count" in self._names):
            return False
        return distinct > len(rows) / 4 and distinct >= _NEARLY_ALL * events

    def _settle_attempts(self) -> None:
        """Beside an outcome, `attempts` may be a player's total, a game's number or a count."""
        names, given = self._names, self._given
        if "attempts" not in names or "attempts" in given:
            return
        column = names["attempts"]
        if "player" in names and self._numbers_games():
            self._numbering = names.pop("attempts")
        elif "outcome" in given or "wins" in given or "count" in given:
            del names["attempts"]
        elif "count" in names or ("player" in names and re.search("(?i)attempt|tries", column)):
            return
        elif self._is_split_by_outcome():
            names["count"] = names.pop("attempts")
        elif "player" not in names and len(self._head):
            outcome = f"outcome={names['outcome']}"
            message = (
                f"it could mean three things. If each row is one game, add "
                f"{argument('columns', outcome)}. If it is so many games that all ended that way, "
                f"add {argument('columns', f'count={column}')}. If only the last of them did, "
                f"add {argument('columns', f'attempts={column}')}"
            )
            raise file_error(self._table.name, None, message, (column,))

    def _settle_count(self) -> None:
        names = self._names
        if "count" in self._given:
            return
        if "count" in names and names["count"] in self._found.get("count", ()):
            is_vague = is_among(names["count"], VAGUE_COUNTS)
            if "id" in names or (is_vague and not self._is_grouped()):
                del names["count"]
        used = [*names.values(), self._numbering]
        unused = [
            it for it in self._table.header.columns if it not in used and looks_like_count(it)
        ]
        if "count" in names or "attempts" in names:
            return
        if unused := unused or self._beside_groups():
            is_total = "player" in names and is_among(unused[0], USUAL_NAMES["attempts"])
            advice = argument("columns", f"{'attempts' if is_total else 'count'}={unused[0]}")
            self._roles.warnings.append(
                f"each row is counted once. If {shown(unused[0])} says how many games it stands "
                f"for, add {advice}"
            )

    def _beside_groups(self) -> list[str]:
        """The columns of numbers, under any name, if no level has the same outcome twice."""
        head = self._head
        if "player" in self._names or len(np.unique(row_hashes(head, CONTENT))) < len(head):
            return []
        return [
            key.removeprefix("other ")
            for key, column in head.columns.items()
            if key.startswith("other ") and pc.all(pc.utf8_is_digit(column)).as_py()
        ]

    def _is_grouped(self) -> bool:
        """Whether no two rows are about the same thing, as after GROUP BY."""
        head, keys = self._head, list(CONTENT)
        for key, column in head.columns.items():
            # What is grouped by is a day or a word, such as a country. A measure is a number.
            is_day = is_among(self._names.get(key, key.removeprefix("other ")), _DAYS)
            is_word = not flags(pc.match_substring_regex(column, "^[0-9]")).any()
            keys += [key] if is_day or (key.startswith("other ") and is_word) else []
        return len(np.unique(row_hashes(head, keys))) == len(head)

    def _numbers_games(self, fewest: int = 1) -> bool:
        """Whether `attempts` counts 1, 2, 3 along a player's games, and so is no total."""
        rows = self._head
        if "outcome" in self._names and self._has_starts() and not self._is_grouped():
            return True
        is_number = pc.match_substring_regex(rows.columns["attempts"], r"^\d{1,9}(\.0)?$")
        if not len(rows := rows.where(flags(is_number))):
            return False
        pairs = row_hashes(rows, ("player", "level"))
        numbers = rows.columns["attempts"].cast(pa.float64()).to_numpy()
        outcomes = rows.columns.get("outcome", rows.columns.get("wins"))
        won = mapped(outcomes, lambda it: WIN in (outcome_of(it), named_outcome(it)))
        for order in (np.argsort(pairs, kind="stable"), np.lexsort((numbers, pairs))):
            is_same = pairs[order[:-1]] == pairs[order[1:]]
            earlier, later = order[:-1][is_same], order[1:][is_same]
            # After a win the numbers may start again.
            steps = (numbers[later] - numbers[earlier])[~won[earlier]]
            if (steps == 1).sum() >= max(_NUMBERED_SHARE * len(steps), fewest):
                return True
        # The first rows of a long table in no order have gaps, but still no number twice.
        return len(self._head) >= _HEAD_ROWS and len(steps) >= 100 and (steps == 0).mean() < 0.02

    def _has_starts(self) -> bool:
        columns = (it for role, it in self._head.columns.items() if role in ("event", "outcome"))
        return any(
            named_outcome(name) == START for it in columns for name in it.unique().to_pylist()
        )

    def _is_split_by_outcome(self) -> bool:
        """Whether rows are groups, and some differ by their outcome alone."""
        pairs = np.unique(row_hashes(self._head, ("player", "level")))
        return len(pairs) < len(self._head) and self._is_grouped()

    def _refuse_numbered_games(self) -> None:
        wins = self._head.columns["wins"].unique().to_pylist()
        if all(it not in NULLS and outcome_of(it) for it in wins) and self._numbers_games(20):
            advice = argument("columns", f"outcome={self._names['wins']}")
            message = (
                "it seems to number each player's games, not to total them. If each row is one "
                f"game, add {advice}"
            )
            raise file_error(self._table.name, None, message, (self._names["attempts"],))
