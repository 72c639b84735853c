"""Which column of an analytics export is which, and what its cells mean."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from kaligen.caller import argument
from kaligen.formats.problems import fold, nearest, refusal, shown, suggestion
from kaligen.formats.syntax.tables import HeaderError
from kaligen.formats.values import Whole
from kaligen.options import bad_argument, checked_texts

Columns = Mapping[str, str | None] | str | Iterable[str]
"""Column names by role, as a mapping or as texts such as `level=stage,wins=cleared`."""


def _counts_of(*nouns: str) -> list[str]:
    forms = ("{}", "num_{}", "n_{}", "total_{}", "{}_count", "number_of_{}", "level_{}")
    return [form.format(noun) for noun in nouns for form in forms]


_EVENT_NAMES = ("status", "progression_status", "event", "event_name", "event_type")
USUAL_NAMES = {
    "level": [
        *("level", "level_name", "level_id", "level_number", "level_num", "level_no", "lvl"),
        *("stage", "stage_name", "stage_id", "puzzle", "puzzle_id", "progression_01"),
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
        *("result", *_EVENT_NAMES),
    ],
    "player": [
        *("player", "player_id", "user_id", "user", "uid", "user_pseudo_id", "account_id"),
        *("device_id", "install_id", "distinct_id", "player_name", "user_name"),
    ],
    "date": [
        *("event_timestamp", "timestamp", "event_time", "time", "client_ts", "ts", "datetime"),
        *("event_date", "date", "dt", "day", "created_at", "last_seen", "last_played"),
    ],
}
"""The names under which each role's column is looked for, with the most trusted first."""

_COUNTS = ("attempts", "wins", "losses")
_EXAMPLE = "level=NAME,attempts=NAME,wins=NAME,player=NAME"

# Each outcome is what it adds to the starts, the ends and the wins.
_START, _LOSS, _WIN, _BLANK = (1, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 0)
_YES, _NO = ("true", "yes", "y", "t"), ("false", "no", "n", "f")
_OUTCOMES = {
    **dict.fromkeys(("start", "started", "begin"), _START),
    **dict.fromkeys(("complete", "completed", "win", "won", "success", "pass", "passed"), _WIN),
    **dict.fromkeys(("clear", "cleared", "victory", "1", "1.0", *_YES), _WIN),
    **dict.fromkeys(("fail", "failed", "failure", "lose", "lost", "loss", "defeat"), _LOSS),
    **dict.fromkeys(("quit", "abandon", "abandoned", "stuck", "timeout", "0", "0.0", *_NO), _LOSS),
}
_COUNT = Whole(0, 1_000_000_000)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.'\u2019])[0-9]{3}(\1[0-9]{3})*")
_THREE_DECIMALS = re.compile(r"(0|[0-9]{4,})[,.]000")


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
    if (given.get("outcome") and counts) or counts == list(_COUNTS):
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


def choose_columns(header: Sequence[str], given: Mapping[str, str]) -> dict[str, int]:
    """Where each role's column is: `level`, `outcome` or two counts, and any `player`."""
    folded, taken = list(map(fold, header)), set(map(fold, given.values()))
    places = {}
    for role, usual in USUAL_NAMES.items():
        free = (name for name in map(fold, usual) if name not in taken)
        names = [fold(given[role])] if role in given else free
        if found := next((name for name in names if name and name in folded), None):
            places[role] = folded.index(found)
    for role, name in given.items():
        if name and role not in places:
            hint = suggestion(name, header[:100])
            raise HeaderError(f"found no column {shown(name)}, for {role}{hint}", len(places))
    counts = sorted((role for role in _COUNTS if role in places), key=lambda it: it not in given)
    if counts == ["wins"] and "wins" in given:
        places["outcome"] = places["wins"]
    # Beside an outcome, `attempts` could be a row's total or the number of its game.
    is_clear = "outcome" in given or "attempts" not in places
    if len(counts) >= 2 and not given.get("outcome"):
        roles = ["level", *sorted(counts[:2], key=_COUNTS.index)]
    else:
        roles = ["level", "outcome"] if "outcome" in places and is_clear else []
    if not roles or "level" not in places:
        raise HeaderError(_missing(header, places, bool(roles)), len(places))
    if "level" not in given and folded[places["level"]] == fold("progression_01"):
        _refuse_part_of_a_name(header, folded)
    # An export may give each start a success of 0, and say in another column that it is a start.
    events = (folded.index(name) for name in map(fold, _EVENT_NAMES) if name in folded)
    others = [place for place in events if place not in places.values()]
    if "outcome" in roles and others:
        roles, places["event"] = [*roles, "event"], others[0]
    for role in roles:
        if folded.count(folded[places[role]]) > 1:
            raise HeaderError(f"{header[places[role]]}: duplicate column", len(USUAL_NAMES))
    optional = ("player", "date") if "player" in places else ()
    return {role: places[role] for role in (*roles, *optional) if role in places}


def _refuse_part_of_a_name(header: Sequence[str], folded: Sequence[str]) -> None:
    if (second := fold("progression_02")) in folded:
        name = header[folded.index(second)]
        message = f"with {name}, the first part may be a world. Say which is the level"
        raise HeaderError(f"{message}: {argument('columns', 'level=NAME')}", len(USUAL_NAMES))


def _missing(header: Sequence[str], places: Mapping[str, int], has_results: bool) -> str:
    wanted = ("level",) if has_results else ("level", "attempts", "wins")
    missing = next(role for role in wanted if role not in places)
    others = [name for place, name in enumerate(header[:100]) if place not in places.values()]
    if missing == "wins" and "outcome" in places:
        advice = argument("columns", f"outcome={header[places['outcome']]}")
        hint = f". If each row is one game, add {advice}"
    elif near := nearest(missing, others):
        advice = argument("columns", f"{missing}={near}")
        hint = f". Is it the one named {shown(near)}? Then add {advice}"
    else:
        hint = f". Name yours with {argument('columns', _EXAMPLE)}"
    needs = "level, attempts and wins, or level and each game's outcome"
    return f"found no column {missing}; the header must name {needs}{hint}"


def read_outcome(text: str | None) -> tuple[int, int, int]:
    """What one event adds to the starts, the ends and the wins."""
    if text is None:
        return _BLANK
    if outcome := _OUTCOMES.get(fold(text).removeprefix("level")):
        return outcome
    raise ValueError(
        f"found {shown(text)}; allowed: true or false, 1 or 0, or Start, Fail or Complete. "
        "A table of totals needs a column of attempts"
    )


def is_start(event: str | None) -> bool:
    return _OUTCOMES.get(fold(event or "").removeprefix("level")) == _START


class CountColumn:
    """Reads a column of whole numbers, in which 1,200 can only be twelve hundred.

    1,000 could also be 1 with three decimals. So the reader notes the first such cell, and whether
    other cells have decimals, for a decision once the whole column is read.
    """

    def __init__(self, delimiter: str | None, *, takes_flags: bool = False) -> None:
        # These marks may group thousands. Where commas part the cells, a point marks decimals.
        # A table with no delimiter, such as Parquet, stores numbers and so has no such marks.
        self._marks = {None: "", ",": ",'\u2019"}.get(delimiter, ",.'\u2019")
        self._flags = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0) if takes_flags else {}
        self.ambiguous: str | None = None
        self.has_decimals = self.has_plain = False

    def read(self, text: str | None) -> int:
        cell = text or ""
        if cell.lower() in self._flags:
            return self._flags[cell.lower()]
        grouped = _GROUPED.fullmatch(cell)
        if grouped and grouped[1] in self._marks:
            text = cell.replace(grouped[1], "")
        elif not self._marks and cell.endswith(".000"):
            text = cell.removesuffix(".000")
        if text != cell and self._marks and re.fullmatch(r"[0-9]+[,.]000", cell):
            self.ambiguous = self.ambiguous or cell
        elif _THREE_DECIMALS.fullmatch(cell):
            self.has_decimals = True
        else:
            self.has_plain = True
        return int(_COUNT.read(text))
