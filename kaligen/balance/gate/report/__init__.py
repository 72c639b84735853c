"""A gate's result as a report."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from kaligen import wording
from kaligen.balance.gate.advice import commands_to_pass
from kaligen.balance.gate.claims import SHARES, ClaimResult, GateVerdict, Matchup, title_of
from kaligen.balance.gate.method import Accepted, Check
from kaligen.balance.gate.report import sentences
from kaligen.balance.gate.report.sentences import subject
from kaligen.drawing.marks import Tone
from kaligen.measure.intervals import Estimate
from kaligen.report import colours, plots
from kaligen.report.document import (
    Axes,
    Block,
    Bullets,
    Cell,
    Code,
    Finding,
    Plot,
    Report,
    Section,
    Table,
)
from kaligen.report.warnings import warning_findings
from kaligen.wording import counted

# These limits keep the report within the 65,536 characters of a comment on a pull request.
MOST_FINDINGS = 25
MOST_ROWS = 150
_MOST_PLOTTED = 40

_HOW_TO_READ = (
    "The interval is of the change from the baseline (drift), of the gap to the source before "
    "(ordered), or of the figure itself (expect, funnel)."
)

_TONES: dict[GateVerdict, Tone] = {"pass": "good", "fail": "bad", "inconclusive": "warning"}
_COLOURS = {"pass": colours.GOOD, "fail": colours.BAD, "inconclusive": colours.WARNING}


def gate_report(result: Check) -> Report:
    request = result.request
    sources = request.sources.values()
    modes = [each.spawns.replace("mixed", "fixed and fresh") for each in sources]
    named = {f"{each.name}: {mode}" for each, mode in zip(sources, modes, strict=True)}
    spawns = modes[0] if len(set(modes)) == 1 else wording.listed(sorted(named))
    return Report(
        f"Balance gate: {result.verdict}",
        f"{request.gate.path.name}, seed {request.seed}. Spawns: {spawns}. The players are bots.",
        [_headline(result), *_problems(result)],
        [
            Section("Figures", [*_tables(result), *_plot(result)]),
            Section("Changed since the baseline", [*_changes(result)]),
            Section("Notes", [*_notes(result)]),
        ],
    )


def gate_summary(result: Check) -> Iterator[Block]:
    """The verdict comes last, where the reader of a log looks first."""
    for table in _tables(result):
        yield from (table, "")
    for changes in _changes(result):
        yield from ("Changed since the baseline:", changes, "")
    yield from (*_problems(result), *_notes(result), _headline(result))


def _headline(result: Check) -> Finding:
    return Finding(sentences.headline(result), _TONES[result.verdict])


def _deciding(result: Check) -> list[ClaimResult]:
    """The results behind a verdict other than a pass: drift first, then the worst."""
    checks = [checked for checked in result.checks if checked.verdict == result.verdict != "pass"]
    return sorted(checks, key=lambda checked: (checked.claim.kind != "drift", _rank(checked)))


def _rank(checked: ClaimResult) -> tuple[bool, float]:
    return checked.claim.figure != "win_rate", -checked.severity


def _problems(result: Check) -> Iterator[Finding]:
    figures = [sentences.sentence(result, checked) for checked in _deciding(result)]
    faults = [
        text for each in result.inspections for text in sentences.fault_sentences(result, each)
    ]
    for texts in (figures, faults):
        yield from (Finding(text) for text in texts[:MOST_FINDINGS])
        if len(texts) > MOST_FINDINGS:
            yield Finding(f"And {len(texts) - MOST_FINDINGS:,} more, which --json lists.")
    yield from warning_findings(result.warnings)


def _tables(result: Check) -> Iterator[Table]:
    whole = [checked for checked in result.checks if not _is_one_of_many(checked)]
    if whole:
        columns = ["Check", "Source", "Player", "Figure", "Against", "Now", "Interval", "Allowed"]
        rows = [_row(result, checked) for checked in whole[:MOST_ROWS]]
        note = f"{_HOW_TO_READ} {_left_out(len(whole))}".strip()
        yield Table([*columns, "Games", "Verdict"], rows, note=note)
    if rows := list(_level_rows(result)):
        columns = ["Check", "Source", "Player", "Figure", "Levels", "Pass", "Fail", "Unsettled"]
        yield Table(columns, rows[:MOST_ROWS], "Level by level", _left_out(len(rows)))
    if result.accepted:
        columns = ["Source and player", "Figure", "Was", "Accepted", "Standard error", "Games"]
        rows = [_accepted_row(result, each) for each in result.accepted]
        yield Table(columns, rows, "Accepted")


def _is_one_of_many(checked: ClaimResult) -> bool:
    """Whether every level of a pack has such a claim. The table counts those, and lists none."""
    claim = checked.claim
    return claim.on_every_level if claim.kind == "funnel" else claim.level is not None


def _left_out(rows: int) -> str:
    return f"And {rows - MOST_ROWS:,} more, which --json lists." if rows > MOST_ROWS else ""


def _row(result: Check, checked: ClaimResult) -> list[str | Cell]:
    claim = checked.claim
    level = result.level_name(claim.matchup.source, claim.level)
    verdict = "unsettled" if checked.verdict == "inconclusive" else checked.verdict
    return [
        claim.kind,
        result.source_name(claim.matchup.source),
        claim.matchup.player or "solver",
        f"{title_of(claim.figure)} {level}" if level else title_of(claim.figure),
        *sentences.values_text(checked),
        sentences.interval_text(checked),
        sentences.allowed_text(claim),
        wording.number(checked.games),
        Cell(verdict, _TONES[checked.verdict]),
    ]


def _level_rows(result: Check) -> Iterator[list[str | Cell]]:
    groups: dict[tuple[str, Matchup, str], Counter[str]] = defaultdict(Counter)
    for checked in result.checks:
        claim = checked.claim
        if _is_one_of_many(checked):
            groups[claim.kind, claim.matchup, claim.figure][checked.verdict] += 1
    for (kind, matchup, figure), verdicts in groups.items():
        counts = [verdicts.total(), *(verdicts[verdict] for verdict in _TONES)]
        names = [
            kind,
            result.source_name(matchup.source),
            str(matchup.player),
            title_of(figure),
        ]
        yield [*names, *map(wording.number, counts)]


def _accepted_row(result: Check, each: Accepted) -> list[str | Cell]:
    is_rate = each.figure in SHARES
    before, now = (
        wording.MISSING
        if value is None
        else sentences.value_text(each.figure, value, is_rate or None)
        for value in (each.before, each.value)
    )
    error = f"{100 * each.error:.2f} points" if is_rate else wording.number(each.error)
    name = subject(result, each.matchup, each.level)
    return [name, title_of(each.figure), before, now, error, wording.number(each.games)]


def _changes(result: Check) -> Iterator[Bullets]:
    lines = [
        f"{result.source_name(key)}: {line}"
        for key, changes in result.changes.items()
        for _, line in sentences.change_lines(changes)
    ]
    lines += [f"{key}: no longer in the gate" for key in result.dropped]
    shown = [*lines[:MOST_ROWS], _left_out(len(lines)), *sentences.code_lines(result)]
    if any(shown):
        yield Bullets([line for line in shown if line])


def _notes(result: Check) -> Iterator[str | Code]:
    request = result.request
    if played := sum(each.checked for each in result.inspections if each.topic == "solutions"):
        yield f"Played {counted(played, 'stored solution')} again."
    if result.verdict == "fail" and any(
        checked.verdict == "inconclusive" for checked in result.checks
    ):
        yield "Figures near a limit were left unsettled, since the verdict was already clear."
    yield from result.assumptions
    yield from sentences.advice(result)
    if commands := commands_to_pass(result):
        how = "with" if len(commands) == 1 else "with these, in order"
        yield from (f"If the change is meant, accept it {how}:", Code("\n".join(commands)))
    if result.updating:
        return
    drifts = [checked.claim for checked in result.checks if checked.claim.kind == "drift"]
    wanted = {
        "The baseline's standard error is over a sixth of a tolerance. Record it again with:": [
            claim.matchup.source for claim in drifts if claim.is_coarse
        ],
        "A new level has no figures of its own to be held to, until they are recorded with:": [
            key for key, changes in result.changes.items() if changes.added and not commands
        ],
    }
    for advice, keys in wanted.items():
        if keys:
            yield from (advice, Code(request.update_command(*dict.fromkeys(keys))))


def _plot(result: Check) -> Iterator[Plot]:
    drifts = [each for each in result.checks if each.claim.kind == "drift" and each.claim.scale]
    shown = [each for each in drifts if each.claim.level is None or each.verdict != "pass"]
    shown = [each for each in shown if sentences.interval_text(each) != "unknown"]
    worst = sorted(shown, key=lambda each: -each.severity)[:_MOST_PLOTTED]
    if checks := [each for each in shown if any(each is other for other in worst)]:
        yield Plot(
            "drift",
            "Drift from the baseline",
            partial(_draw_drift, result, checks),
            "A figure passes when its whole interval is inside the shaded band, and fails when "
            "all of it is outside.",
            wide=True,
            height=plots.rows_height(len(checks)),
        )


def _draw_drift(result: Check, checks: Sequence[ClaimResult], axes: Axes) -> None:
    axes.axvspan(-1, 1, color=colours.GOOD, alpha=0.1, linewidth=0)
    for series, (verdict, colour) in enumerate(_COLOURS.items()):
        rows = [row for row, checked in enumerate(checks) if checked.verdict == verdict]
        if rows:
            estimates = [_in_tolerances(checks[row]) for row in rows]
            plots.points(axes, rows, estimates, colour, verdict, along="x", series=series)
    plots.name_rows(axes, [""] * len(checks))
    labels = [
        f"{wording.shortened(subject(result, each.claim.matchup, each.claim.level), 44)}: "
        f"{title_of(each.claim.figure)}"
        for each in checks
    ]
    axes.set_yticks(range(len(checks)), labels)
    axes.set_xlabel("Change, in units of its tolerance")
    plots.legend(axes)


def _in_tolerances(checked: ClaimResult) -> Estimate:
    assert checked.estimate is not None
    ends = (checked.estimate.value, checked.estimate.low or 0, checked.estimate.high or 0)
    value, low, high = (end / checked.claim.scale for end in ends)
    return Estimate(value, low, high)
