"""A gate's result as a report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kaligen.balance.gate.claims import Cell, Look, Verdict
from kaligen.balance.gate.result import Accepted, GateResult
from kaligen.formats.gate import RATES
from kaligen.report import colours, document, plots, wording
from kaligen.report.document import Bullets, Code, Figure, Finding, Report, Section, Table, Tone
from kaligen.report.gate import sentences
from kaligen.report.gate.sentences import figure_name, subject
from kaligen.report.terminal import show
from kaligen.report.wording import counted
from kaligen.stats.intervals import Estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A comment on a pull request holds 65,536 characters.
MOST_FINDINGS = 25
MOST_ROWS = 150
_MOST_PLOTTED = 40

_HOW_TO_READ = (
    "The interval is of the change from the baseline (drift), of the gap to the source before "
    "(ordered), or of the figure itself (expect)."
)

_TONES: dict[Verdict, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "warning"}
_COLOURS = {"pass": colours.GOOD, "fail": colours.BAD, "inconclusive": colours.WARNING}


def gate_report(result: GateResult) -> Report:
    setup = result.setup
    spawns = {f"{each.name}: {_spawns(result, key)}" for key, each in setup.sources.items()}
    kinds = {text.rpartition(": ")[2] for text in spawns}
    dealing = next(iter(kinds)) if len(kinds) == 1 else wording.listed(sorted(spawns))
    return Report(
        f"Balance gate: {result.verdict}",
        f"{setup.gate.path.name}, seed {setup.seed}. Spawns: {dealing}. The players are bots.",
        [_headline(result), *_problems(result)],
        [
            Section("Figures", [*_tables(result), *_plot(result)]),
            Section("Changed since the baseline", [*_changes(result)]),
            Section("Notes", [*_notes(result)]),
        ],
    )


def print_gate(result: GateResult) -> None:
    """The verdict comes last, where the reader of a log looks first."""
    for table in _tables(result):
        show(table, "")
    for changes in _changes(result):
        show("Changed since the baseline:", changes, "")
    show(*_problems(result), *_notes(result), _headline(result))


def _spawns(result: GateResult, key: str) -> str:
    source = result.setup.sources[key]
    kinds = {source.profile.spawns} if source.profile else {level.spawns for level in source}
    return " and ".join(sorted(kinds))


def _headline(result: GateResult) -> Finding:
    return Finding(sentences.headline(result), _TONES[result.verdict])


def deciding(result: GateResult) -> list[Look]:
    """The looks behind a verdict other than a pass: drift first, then the worst."""
    looks = [look for look in result.looks if look.verdict == result.verdict != "pass"]
    return sorted(looks, key=lambda look: (look.claim.kind != "drift", _rank(look)))


def _rank(look: Look) -> tuple[bool, float]:
    return look.claim.figure != "win_rate", -look.excess / (look.claim.scale or 1)


def _problems(result: GateResult) -> Iterator[Finding]:
    figures = [sentences.sentence(result, look) for look in deciding(result)]
    faults = [
        text for each in result.inspections for text in sentences.fault_sentences(result, each)
    ]
    for texts in (figures, faults):
        yield from (Finding(text) for text in texts[:MOST_FINDINGS])
        if len(texts) > MOST_FINDINGS:
            yield Finding(f"And {len(texts) - MOST_FINDINGS:,} more, which --json lists.")


def _tables(result: GateResult) -> Iterator[Table]:
    whole = [look for look in result.looks if look.claim.level is None]
    if whole:
        columns = ["Check", "Source", "Player", "Figure", "Against", "Now", "Interval", "Allowed"]
        rows = [_row(result, look) for look in whole[:MOST_ROWS]]
        note = f"{_HOW_TO_READ} {_left_out(len(whole))}".strip()
        yield Table([*columns, "Games", "Verdict"], rows, note=note)
    if rows := list(_level_rows(result)):
        columns = ["Check", "Source", "Player", "Figure", "Levels", "Pass", "Fail", "Unsettled"]
        yield Table(columns, rows[:MOST_ROWS], "Level by level", _left_out(len(rows)))
    if result.accepted:
        columns = ["Source and player", "Figure", "Was", "Accepted", "Standard error", "Games"]
        rows = [_accepted_row(result, each) for each in result.accepted]
        yield Table(columns, rows, "Accepted")


def _left_out(rows: int) -> str:
    return f"And {rows - MOST_ROWS:,} more, which --json lists." if rows > MOST_ROWS else ""


def _row(result: GateResult, look: Look) -> list[str | document.Cell]:
    claim = look.claim
    verdict = "unsettled" if look.verdict == "inconclusive" else look.verdict
    return [
        claim.kind,
        result.source_name(claim.cell.source),
        claim.cell.player or "solver",
        figure_name(claim.figure),
        *sentences.values_text(look),
        sentences.interval_text(look),
        sentences.allowed_text(claim),
        wording.number(look.games),
        document.Cell(verdict, _TONES[look.verdict]),
    ]


def _level_rows(result: GateResult) -> Iterator[list[str | document.Cell]]:
    groups: dict[tuple[str, Cell, str], Counter[str]] = defaultdict(Counter)
    for look in result.looks:
        if look.claim.level is not None:
            groups[look.claim.kind, look.claim.cell, look.claim.figure][look.verdict] += 1
    for (kind, cell, figure), verdicts in groups.items():
        counts = [verdicts.total(), *(verdicts[verdict] for verdict in _TONES)]
        names = [kind, result.source_name(cell.source), str(cell.player), figure_name(figure)]
        yield [*names, *map(wording.number, counts)]


def _accepted_row(result: GateResult, each: Accepted) -> list[str | document.Cell]:
    is_rate = each.figure in RATES
    before, now = (
        wording.MISSING
        if value is None
        else sentences.value_text(each.figure, value, is_rate or None)
        for value in (each.before, each.value)
    )
    error = f"{100 * each.error:.2f} points" if is_rate else wording.number(each.error)
    name = subject(result, each.cell, each.level)
    return [name, figure_name(each.figure), before, now, error, wording.number(each.games)]


def _changes(result: GateResult) -> Iterator[Bullets]:
    lines = [
        f"{result.source_name(key)}: {line}"
        for key, changes in result.changes.items()
        for _, line in sentences.change_lines(changes)
    ]
    lines += [f"{key}: no longer in the gate" for key in result.dropped]
    shown = [*lines[:MOST_ROWS], _left_out(len(lines)), *sentences.code_lines(result)]
    if any(shown):
        yield Bullets([line for line in shown if line])


def _notes(result: GateResult) -> Iterator[str | Code]:
    setup = result.setup
    if played := sum(each.checked for each in result.inspections if each.topic == "solutions"):
        yield f"Played {counted(played, 'stored solution')} again."
    if result.verdict == "fail" and any(look.verdict == "inconclusive" for look in result.looks):
        yield "Figures near a limit were left unsettled, since the verdict was already clear."
    if result.updating:
        return
    drifts = [look for look in result.looks if look.claim.kind == "drift"]
    wanted = {
        "If the change is meant, accept it with:": [
            look.claim.cell.source for look in drifts if look.verdict == "fail"
        ],
        "The baseline's standard error is over a sixth of a tolerance. Record it again with:": [
            look.claim.cell.source for look in drifts if sentences.is_coarse(look.claim)
        ],
        "A new level has no figures of its own to be held to, until they are recorded with:": [
            key for key, changes in result.changes.items() if changes.added
        ],
    }
    for advice, keys in wanted.items():
        if keys:
            yield from (advice, Code(setup.update_command(*dict.fromkeys(keys))))


def _plot(result: GateResult) -> Iterator[Figure]:
    drifts = [each for each in result.looks if each.claim.kind == "drift" and each.claim.scale]
    shown = [each for each in drifts if each.claim.level is None or each.verdict != "pass"]
    shown = [each for each in shown if sentences.interval_text(each) != "unknown"]
    worst = sorted(shown, key=lambda each: -each.excess / each.claim.scale)[:_MOST_PLOTTED]
    if looks := [each for each in shown if any(each is other for other in worst)]:
        yield Figure(
            "drift",
            "Drift from the baseline",
            partial(_draw_drift, result, looks),
            "A figure passes when its whole interval is inside the shaded band, and fails when "
            "all of it is outside.",
            wide=True,
            height=plots.rows_height(len(looks)),
        )


def _draw_drift(result: GateResult, looks: Sequence[Look], axes: "Axes") -> None:
    axes.axvspan(-1, 1, color=colours.GOOD, alpha=0.1, linewidth=0)
    for series, (verdict, colour) in enumerate(_COLOURS.items()):
        rows = [row for row, look in enumerate(looks) if look.verdict == verdict]
        if rows:
            estimates = [_in_tolerances(looks[row]) for row in rows]
            plots.points(axes, rows, estimates, colour, verdict, along="x", series=series)
    plots.name_rows(axes, [""] * len(looks))
    labels = [
        f"{wording.shortened(subject(result, each.claim.cell, each.claim.level), 44)}: "
        f"{figure_name(each.claim.figure)}"
        for each in looks
    ]
    axes.set_yticks(range(len(looks)), labels)
    axes.set_xlabel("Change, in units of its tolerance")
    plots.legend(axes)


def _in_tolerances(look: Look) -> Estimate:
    assert look.estimate is not None
    ends = (look.estimate.value, look.estimate.low or 0, look.estimate.high or 0)
    value, low, high = (end / look.claim.scale for end in ends)
    return Estimate(value, low, high)
