"""Which column of an analytics export is which, as far as their names tell."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kaligen.balance.calibrate.analytics.events import words_of
from kaligen.caller import argument
from kaligen.formats.problems import fold, nearest, refusal, shown, suggestion
from kaligen.formats.syntax.tables import Header, HeaderError
from kaligen.options import bad_argument, checked_texts

Columns = Mapping[str, str | None] | str | Iterable[str]
"""Column names by role, as a mapping or as texts such as `level=stage,wins=cleared`."""


def _counts_of(*nouns: str) -> list[str]:
    forms = ("{}", "num_{}", "n_{}", "total_{}", "{}_count", "number_of_{}", "level_{}")
    return [form.format(noun) for noun in nouns for form in forms]


EVENT_NAMES = ("event", "event_name", "event_type")
PROGRESSION = [f"progression_{zero}{part}" for part in "123" for zero in ("0", "")]
"""GameAnalytics names a level in up to three parts, such as a world and a level in it."""
VAGUE_EVENTS = ("type", "name", "action")
"""Names of a column of events that could as well hold a kind of level, or a player's name."""
VAGUE_COUNTS = ("n", "num", "total", "totals", "events", "rows", "freq", "frequency")
"""Names of a count that could as well be a score, or the number of a game."""

STATUSES = ("status", "progression_status")
USUAL_NAMES = {
    "level": [
        *("level", "level_name", "level_id", "level_number", "level_num", "level_no", "lvl"),
        *("level_index", "stage", "stage_name", "stage_id", "puzzle", "puzzle_id"),
        *PROGRESSION,
    ],
    "attempts": [*_counts_of("attempts", "tries", "plays", "starts", "games"), "attempt_count"],
    "wins": [
        *_counts_of("wins", "successes", "completes", "completions", "passes", "clears"),
        *("num_success", "n_success", "success_count", "win_count", "complete_count"),
        *("success", "won", "completed", "passed"),
    ],
    "losses": [*_counts_of("losses", "fails", "failures"), "num_fail", "fail_count", "lost"],
    "outcome": [
        *("success", "is_success", "won", "win", "is_win", "completed", "passed", "outcome"),
        *("result", *STATUSES, *EVENT_NAMES),
    ],
    "count": [
        *("count", "cnt", "counts", "count(*)", "count(1)", "count_star()", "f0_"),
        *("event_count", "events_count", "num_events", "n_events", "total_events", "row_count"),
        *("number_of_events", "total_count", "occurrences", *VAGUE_COUNTS),
    ],
    "event": [*EVENT_NAMES, *STATUSES, *VAGUE_EVENTS],
    "id": ["insert_id", "event_uuid", "event_id", "message_id", "uuid", "event_timestamp", "id"],
    "player": [
        *("player", "player_id", "user_id", "user", "uid", "user_pseudo_id", "account_id"),
        *("device_id", "install_id", "distinct_id", "player_name", "user_name"),
        *("amplitude_id", "anonymous_id", "installation_id"),
    ],
    "date": [
        *("event_timestamp", "timestamp", "event_time", "time", "client_ts", "ts", "datetime"),
        *("event_client_ts", "client_event_time", "event_date", "event_dt", "date", "dt", "day"),
        *("created_at", "last_seen", "last_played", "checkpoint"),
    ],
}
"""The names under which each role's column is looked for, with the most trusted first."""

_COUNTS = ("attempts", "wins", "losses")
_EXAMPLE = "level=NAME,attempts=NAME,wins=NAME,player=NAME"
_FIELD_ROLES = ("level", "outcome", "event", "id", "player", "date")
_COUNT_WORDS = frozenset(("count", "cnt", "total", "n", "num", "number", "sum", "of", "qty"))
_COUNTED = frozenset(("events", "rows", "records", "games", "plays", "attempts", "tries", "times"))
_COUNTED |= {"players", "users"}

Candidates = dict[str, list[str]]
"""For each role that a table has, the columns that could have it, with the most trusted first."""


def parse_columns(columns: Columns | None) -> dict[str, str]:
    """The name for each role. An empty name, as in `player=`, says that no column has the role."""
    given: dict[str, str] = {}
    keyword = argument("columns")
    for written, name in _roles_and_names(columns):
        if (role := fold(written)) not in USUAL_NAMES:
            allowed = ", ".join(USUAL_NAMES) + suggestion(role, USUAL_NAMES)
            raise bad_argument("columns", role, allowed)
        if role in given:
            raise refusal(f"{keyword}: {role} is given twice")
        given[role] = name.strip()
    names = [fold(name) for name in given.values() if name]
    if len(set(names)) < len(names):
        raise refusal(f"{keyword}: one column is given for two things")
    counts = [role for role in _COUNTS if given.get(role)]
    if (given.get("outcome") and set(counts) - {"attempts"}) or counts == list(_COUNTS):
        raise refusal(f"{keyword}: give either outcome, or two of attempts, wins and losses")
    return given


def _roles_and_names(columns: Columns | None) -> Iterator[tuple[str, str]]:
    if isinstance(columns, Mapping):
        yield from ((str(role), "" if it is None else str(it)) for role, it in columns.items())
        return
    for text in checked_texts("columns", columns):
        # A comma that no ROLE= follows is part of a column's name.
        for part in re.split(r",(?=[^,]*=)", text):
            role, equals, name = part.partition("=")
            if not equals:
                example = argument("columns", _EXAMPLE)
                raise refusal(f"{argument('columns')}: found {shown(part)}; write {example}")
            yield role, name


def find_columns(header: Header, given: Mapping[str, str]) -> Candidates:
    """A table needs `level`, and `outcome` or two counts. Otherwise this raises HeaderError."""
    found = _by_name(header, given)
    counts = sorted((role for role in _COUNTS if role in found), key=lambda it: it not in given)
    if counts == ["wins"] and "wins" in given:
        found["outcome"] = found["wins"]
    if len(counts) >= 2 and not given.get("outcome") and not given.get("count"):
        needed, optional = ["level", *sorted(counts[:2], key=_COUNTS.index)], []
    else:
        needed, optional = ["level", "outcome"], ["attempts", "count", "event", "id"]
    if missing := [role for role in needed if role not in found]:
        raise HeaderError(_missing(header, found, missing[0]), len(found))
    folded = list(map(fold, header.columns))
    for name in (found[role][0] for role in needed):
        if folded.count(fold(name)) > 1:
            raise HeaderError(f"{name}: duplicate column", len(USUAL_NAMES))
    optional += ["player", "date"] if "player" in found else []
    return {role: found[role] for role in (*needed, *optional) if role in found}


def _by_name(header: Header, given: Mapping[str, str]) -> Candidates:
    names, taken = [*header.columns, *header.fields], set(map(fold, given.values()))
    free = [name for name in dict.fromkeys(names) if fold(name) not in taken]
    # The level among a user's properties is the player's own.
    inner = [it for it in free if "." in it and not fold(it).startswith("userproperties")]
    plain = [it for it in free if "." not in it]
    is_flat = "." not in given.get("level", ".") or (
        "level" not in given and _called(plain, USUAL_NAMES["level"])
    )
    found = {}
    for role, usual in USUAL_NAMES.items():
        if role not in given:
            looks_inside = role == "level" or (role in _FIELD_ROLES and not is_flat)
            found[role] = _called([*plain, *inner] if looks_inside else plain, usual)
        elif given[role]:
            found[role] = [name for name in names if fold(name) == fold(given[role])][:1]
    for role, name in given.items():
        if name and not found[role]:
            # A field may first appear far down the table.
            if not header.locate(name):
                message = (
                    f"found no column {shown(name)}, for {role}{suggestion(name, names[:200])}"
                )
                raise HeaderError(message, sum(map(bool, found.values())))
            found[role] = [name]
    return {role: columns for role, columns in found.items() if columns}


def _called(names: Sequence[str], usual: Sequence[str]) -> list[str]:
    ranks = {fold(name): rank for rank, name in reversed(list(enumerate(usual)))}
    return sorted((it for it in names if bare(it) in ranks), key=lambda it: ranks[bare(it)])


def bare(name: str) -> str:
    """A name as it is compared: that of `properties.$insert_id` is `insertid`."""
    return fold(name.rpartition(".")[2]).removeprefix("$")


def is_among(name: str, usual: Iterable[str]) -> bool:
    return bare(name) in map(fold, usual)


def looks_like_count(name: str) -> bool:
    """True of `game_count` and `COUNT(user_id)`, but not of `move_count`."""
    words = set(words_of(name))
    if is_among(name, USUAL_NAMES["count"]) or re.match(r"(?i)count(a?\W|_?distinct)", name):
        return True
    counted = {f"{word.removesuffix('s')}s" for word in words - _COUNT_WORDS}
    is_plural = bool(words & (_COUNTED | _COUNT_WORDS - {"num", "number"}))
    return is_plural and counted <= _COUNTED


def _missing(header: Header, found: Candidates, role: str) -> str:
    if role == "outcome":
        role = "wins" if "attempts" in found else "attempts"
    used = {name for names in found.values() for name in names}
    others = [name for name in (*header.columns[:100], *header.fields[:100]) if name not in used]
    # Unity's EVENT_LEVEL is how deep an event is nested.
    others = [
        it for it in others if not is_among(it, ("event_level", "user_level", "player_level"))
    ]
    if near := nearest(role, [it for it in others if role in bare(it)] or others):
        advice = argument("columns", f"{role}={near}")
        hint = f"Is it the one named {shown(near)}? Then add {advice}"
    elif header.fields and role == "level":
        field = argument("columns", f"level={header.fields[0].partition('.')[0]}.NAME")
        hint = f"If it is a field that the first rows lack, name it as in {field}"
    else:
        hint = f"Name yours with {argument('columns', _EXAMPLE)}"
    needs = "level, attempts and wins, or level and each game's outcome"
    return f"found no column {role}; the header must name {needs}. {hint}"
