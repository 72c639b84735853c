"""The page of a conformance kit, and what `kaligen conformance --check` tells a programmer."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import zip_longest
from pathlib import Path
from typing import Any

from kaligen.engine.game import Step
from kaligen.engine.notation import SPECIAL_TEXT, square_name
from kaligen.report.document import Block, Code, Finding
from kaligen.ship.conformance.comparison import LEGALITY, Divergence, Position, TraceCheck
from kaligen.ship.conformance.kit import Kit, WrittenKit, new_cases
from kaligen.store.recognition import SIGNATURE
from kaligen.wording import counted, listed, shortened

CASES_FILE, ILLEGAL_FILE, PAGE_FILE = "cases.jsonl", "illegal.jsonl", "README.md"

_MOST_IN_FULL = 3
_MOST_NAMED = 12
_WIDEST_BOARD = 40


def kit_page(kit: Kit) -> str:
    lines = [files(__package__).joinpath("guide.md").read_text(encoding="utf-8")]
    for file, cases in zip((CASES_FILE, ILLEGAL_FILE), kit, strict=True):
        lines += [f"## {file}", "", "| Case | Rule |", "|---|---|"]
        lines += [*(f"| `{case.level.name}` | {case.meta['rule']} |" for case in cases), ""]
    return "\n".join([*lines, f"{SIGNATURE} conformance.\n"])


def kit_summary(kit: WrittenKit, out: Path, *, with_games: bool) -> str:
    games = f", {kit.won:,} won and {counted(kit.lost, 'lost game')}," if with_games else ""
    return (
        f"Wrote {counted(kit.cases, 'case')}{games} and {counted(kit.illegal, 'illegal action')} "
        f"to {out}. {out / PAGE_FILE} says how to use them."
    )


def comparison_data(comparison: TraceCheck) -> dict[str, Any]:
    return {
        "passed": comparison.passed,
        "replays": comparison.replays,
        "positions": comparison.positions,
        "differences": list(map(_difference_data, comparison.differences)),
        "missing": comparison.missing,
        "missing_files": [f"{name}.jsonl" for name in comparison.unseen_files],
        "unchecked": sorted(comparison.unchecked),
    }


def comparison_blocks(comparison: TraceCheck) -> Iterator[Block]:
    differences, replays = comparison.differences, counted(comparison.replays, "replay")
    for difference in differences[:_MOST_IN_FULL]:
        yield from _in_full(difference)
    if differences:
        names = listed([each.replay.level.name for each in differences], _MOST_NAMED)
        advice = " One fault can fail many, so mend the first one first." * (len(differences) > 1)
        yield Finding(f"{len(differences):,} of {replays} differ: {names}.{advice}", "bad")
    else:
        agreed = f"Your engine agrees on {replays}, in {counted(comparison.positions, 'position')}."
        yield Finding(agreed, "good" if comparison.passed else "plain")
    if missing := comparison.missing:
        yield Finding(
            f"Left out or altered: {counted(len(missing), 'case')} of the kit, "
            f"{listed(missing, _MOST_NAMED)}. Give them all, from a kit that this release wrote, "
            "or pick some with --level.",
            "bad",
        )
    for name in comparison.unseen_files:
        advice = "Add it with --check, or pick cases with --level"
        yield Finding(f"Left out: all of the kit's {name}.jsonl. {advice}.", "bad")
    if comparison.is_without_kit:
        yield Finding("Not checked: the kit, since none of its cases was given.", "warning")
    if comparison.is_earlier_kit:
        names = listed(sorted(new_cases()), _MOST_NAMED)
        yield Finding(f"Not checked: {names}, which are new. Write the kit again.", "warning")
    if comparison.unchecked:
        fields = listed(sorted(comparison.unchecked), _MOST_NAMED)
        yield Finding(f"Not checked where your positions leave them out: {fields}.", "warning")


def _difference_data(found: Divergence) -> dict[str, Any]:
    return {
        "name": found.replay.level.name,
        "file": found.replay.written.file,
        "line": found.replay.written.line,
        "action": found.action,
        "move": found.replay.moves[found.action - 1] if found.action else None,
        "field": found.field,
        "rule": found.rule,
        "sections": _sections(found),
        "before": found.before,
        "expected": found.ours,
        "found": found.theirs,
    }


def _in_full(found: Divergence) -> Iterator[Block]:
    replay = found.replay
    when = f"action {found.action}, {replay.moves[found.action - 1]}" if found.action else "start"
    where = f"{replay.written.file}:{replay.written.line}"
    yield Finding(f"{where}: {replay.level.name}: {when}: {_what_differs(found)}", "bad")
    yield Code(_boards({"before": found.before, "kaligen": found.ours, "yours": found.theirs}))
    if found.step:
        yield f"In kaligen: {_what_happened(found.step)}."
    if found.rule:
        yield f"The case's rule: {found.rule}"
    yield f"In docs/rules.md, see: {'; '.join(_sections(found))}."
    yield ""


def _what_differs(found: Divergence) -> str:
    if found.ours is None:
        return f"your engine played it, but {found.refusal}."
    if found.theirs is None:
        return "it is legal, but your engine refused it, or its trace ends there."
    ours, theirs = found.ours[found.field], found.theirs[found.field]
    if found.field != "board":
        return f"{found.field} is {theirs}, and should be {ours}."
    if [*map(len, ours)] != [*map(len, theirs)]:
        return f"board should be {len(ours)} rows of {len(ours[0])} letters."
    return f"board differs on {listed(_differing_squares(ours, theirs), _MOST_NAMED)}."


def _differing_squares(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [
        square_name(row, column)
        for row, lines in enumerate(zip(ours, theirs, strict=False))
        for column, (one, other) in enumerate(zip(*lines, strict=False))
        if one != other
    ]


def _boards(positions: dict[str, Position | None]) -> str:
    """Draw the boards side by side, with the names of rows and columns."""
    columns = []
    for title, position in positions.items():
        if position and "board" in position:
            rows = [shortened(" ".join(row), _WIDEST_BOARD) for row in position["board"]]
            letters = " ".join("abcdefghijklmnop"[: len("".join(position["board"][:1]))])
            columns.append([title, letters, *rows])
    numbers = ["", "", *map(str, range(1, max(map(len, columns)) - 1))]
    widths = [max(map(len, column)) for column in (numbers, *columns)]
    return "\n".join(
        "    ".join(map(str.ljust, line, widths)).rstrip()
        for line in zip_longest(numbers, *columns, fillvalue="")
    )


def _what_happened(step: Step) -> str:
    landed = [f"{letter} on {square}" for square, letter in step.spawned.items()]
    events = {
        f"link {step.link} of a chain cleared": step.cleared,
        "the special move removed": step.removed,
        "there spawned": landed,
        "spawns cleared": step.spawn_cleared,
        "the score changed by": [f"{points:+} ({cause})" for cause, points in step.scored.items()],
    }
    told = [f"{what} {listed(items, _MOST_NAMED)}" for what, items in events.items() if items]
    quiet = ["the move cleared nothing"] if step.path and not step.cleared else []
    return "; ".join([*quiet, *told])


def _sections(found: Divergence) -> list[str]:
    """The parts of the rules that decide this field after this action."""
    step, moves = found.step, found.replay.moves
    is_special = found.action > 0 and moves[found.action - 1] == SPECIAL_TEXT
    action = "The special move" if is_special else "A move"
    spawning = ["Spawning"] if step and step.spawned else []
    if found.field == LEGALITY:
        return [action if found.before["status"] == "playing" else "The end"]
    if found.field == "legal_actions":
        return ["A move", "The special move", "The end"]
    if found.field == "status" or not step:
        return ["The end"]
    if found.field == "score":
        is_over = found.ours and found.ours["status"] != "playing"
        return [action, *(spawning if step.spawn_cleared else []), *(["The end"] * bool(is_over))]
    if found.field in ("moves", "specials"):
        return [action]
    if is_special:
        return [action, *spawning, "Chance"]
    return ["What clears", *(["Spawning", "Chance"] if found.replay.level.rules.spawn_rate else [])]
