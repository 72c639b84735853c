"""`simulate --watch` in the terminal: a line more each time that the figures sharpen."""

import time
from collections.abc import Iterator
from typing import Any

from kaligen import wording
from kaligen.drawing.marks import Tone
from kaligen.drawing.text import board_text
from kaligen.formats.level_data import level_to_data
from kaligen.measure.intervals import Estimate
from kaligen.report.document import Block, Bullets, Finding
from kaligen.report.terminal import show, show_texts
from kaligen.report.warnings import warning_findings
from kaligen.simulate.watch_events import Event, Loaded, Refused, Searched, Sharpened, Unchanged

_GAMES_WIDTH = 9
_CELL_WIDTH = len("55.5% (54.5-56.5%) -10.5?")
_VERDICTS: dict[str, Tone] = {"solved": "good", "impossible": "bad", "unknown": "warning"}
# More games would not remove these warnings, so they are shown at once and not at the end.
_LASTING = ("no progress", "weaker player wins")


class WatchPrinter:
    def __init__(self) -> None:
        self._source_width = 0
        self._has_heading = False
        self._warned: set[tuple[str, str]] = set()

    def show(self, event: Event) -> None:
        clock = time.strftime("%H:%M:%S")
        match event:
            case Loaded():
                self._show_loaded(event, clock)
            case Unchanged():
                show(f"{clock} Saved, with no change to what is played.")
            case Refused():
                lines = f"{clock} Error: {event.message}".split("\n")
                show("", *(Finding(line, "bad") for line in lines), "Waiting for the next save.")
            case Sharpened():
                show(*self._figures(event))
            case Searched():
                show(*_verdicts(event))

    def _show_loaded(self, event: Loaded, clock: str) -> None:
        names = [source.name for source in event.subject.sources]
        self._source_width = max(map(len, names)) + 2 if len(names) > 1 else 0
        self._has_heading, self._warned = False, set()
        if event.is_first:
            show(f"{clock} Watching {wording.listed(names)}. Ctrl-C ends it.")
        else:
            edits = [f"{key}: {wording.edit(*values)}" for key, values in event.settings.items()]
            show("", f"{clock} Saved.", Bullets(edits))
        for level in event.boards:
            show("", level.name)
            show_texts([board_text(level)])
        show("")

    def _figures(self, event: Sharpened) -> Iterator[Block]:
        if not self._has_heading:
            self._has_heading = True
            since = ", and their change in points (? is within noise)" * bool(event.changes)
            yield f"Win rates with 95% intervals{since}:"
            yield self._line("", "Games", list(event.win_rates))
        cells = [
            wording.rate(rate) + _change(event.changes.get(player))
            for player, rate in event.win_rates.items()
        ]
        yield self._line(event.source, wording.number(event.games), cells)
        fresh = [
            warning
            for warning in event.warnings
            if (event.is_last or warning.kind in _LASTING)
            and (warning.kind, warning.where) not in self._warned
        ]
        self._warned |= {(warning.kind, warning.where) for warning in fresh}
        yield from warning_findings(fresh, name_places=bool(self._source_width))
        if event.is_last and event.changes:
            yield _conclusion(event)

    def _line(self, source: str, games: str, cells: list[str]) -> str:
        start = source.ljust(self._source_width) if self._source_width else ""
        row = "  ".join(cell.ljust(_CELL_WIDTH) for cell in cells)
        return f"{start}{games:>{_GAMES_WIDTH}}  {row}".rstrip()


def _change(change: Estimate | None) -> str:
    if change is None:
        return ""
    points = wording.signed(100 * change.value, 1 if change.value and change.reach < 0.02 else 0)
    return f" {points}{'' if change.is_significant or not change.value else '?'}"


def _conclusion(event: Sharpened) -> Finding:
    moved = [
        f"{'easier' if change.value > 0 else 'harder'} for {player}, {wording.rate_change(change)}"
        for player, change in event.changes.items()
        if change.is_significant
    ]
    if not moved:
        return Finding(f"No win rate on {event.source} has moved beyond noise.")
    return Finding(f"{event.source} is now {'; '.join(moved)}.")


def _verdicts(event: Searched) -> Iterator[Finding]:
    solutions = event.solutions
    if len(solutions) == 1:
        (only,) = solutions
        text = f"Verdict on {only.name}: {only.verdict}: {only.reason}."
        yield Finding(text, _VERDICTS[only.verdict])
        return
    solved = sum(each.verdict == "solved" for each in solutions)
    text = (
        f"Verdict on {event.source}: {solved:,} of {len(solutions):,} levels searched are solved."
    )
    yield Finding(text, "good" if solved == len(solutions) else "plain")
    for verdict in ("impossible", "unknown"):
        if names := [each.name for each in solutions if each.verdict == verdict]:
            yield Finding(f"{verdict.capitalize()}: {wording.listed(names)}.", _VERDICTS[verdict])


def event_data(event: Event) -> dict[str, Any]:
    """An event as data. `--json` prints one on each line."""
    match event:
        case Loaded():
            return {"event": "loaded", "boards": [*map(level_to_data, event.boards)]}
        case Unchanged():
            return {"event": "unchanged"}
        case Refused():
            return {"event": "error", "message": event.message}
        case Searched():
            verdicts = [
                {"level": each.name, "verdict": each.verdict, "reason": each.reason}
                for each in event.solutions
            ]
            return {"event": "verdicts", "source": event.source, "verdicts": verdicts}
        case Sharpened():
            results = [
                {"player": player, **rate.to_data("win_rate")}
                | (event.changes[player].to_data("change") if player in event.changes else {})
                for player, rate in event.win_rates.items()
            ]
            return {
                "event": "figures",
                "source": event.source,
                "games": event.games,
                "results": results,
                "warnings": [warning.to_data() for warning in event.warnings],
                "last": event.is_last,
            }
