"""A run in the terminal, and what has changed since the last."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kaligen import wording
from kaligen.report.document import Block, Bullets, Cell, Table
from kaligen.simulate.report import findings, tables
from kaligen.simulate.report.level_findings import level_findings
from kaligen.simulate.results import ResultChange, Run, RunChanges
from kaligen.store.recognition import MARKDOWN, PAGE

MOST_SETTINGS = 12
_FIGURES = {"win_rate": "win rate", "mean_score": "score", "mean_moves": "moves"}


def run_summary(run: Run, folder: Path, changes: Sequence[RunChanges] = ()) -> Iterator[Block]:
    names = wording.listed([source.name for source in run.sources])
    results = tables.capped(tables.results(run, brief=True))
    yield from (f"{names}: {findings.headline(run)}", "", results, "")
    if run.counts_feel:
        yield from (tables.capped(tables.feel(run, brief=True)), "")
    for source in run.sources[: findings.MOST_SOURCES_IN_FULL]:
        if source.skill_curve:
            yield from (tables.skill(run, source), "")
        if ranks := tables.ranks(run, source):
            yield from (ranks, "")
    tellers = (
        level_findings,
        findings.meant_limits,
        findings.scores_below_zero,
        findings.splits,
        findings.precision,
        findings.run_warnings,
    )
    if sentences := [sentence for tell in tellers for sentence in tell(run)]:
        yield from sentences
        yield ""
    for each in changes:
        yield from (*_changes(each), "")
    yield f"Report: {folder / (PAGE if (folder / PAGE).exists() else MARKDOWN)}"


def _changes(changes: RunChanges) -> Iterator[Block]:
    since = f"since the last run of {changes.source} ({changes.earlier_folder})"
    moved = any(each.before.value != each.after.value for each in changes.results)
    if not changes.settings and not moved:
        yield f"Nothing has changed {since}."
        return
    yield f"Changed {since}:"
    lines = [f"{key}: {wording.edit(*values)}" for key, values in changes.settings.items()]
    if len(lines) > MOST_SETTINGS:
        lines[MOST_SETTINGS - 1 :] = [f"and {len(lines) - MOST_SETTINGS + 1:,} more settings"]
    yield Bullets(lines or ["no setting"])
    if moved:
        columns = ["Player", "Figure", "Before", "Now", "Change (95%)", ""]
        yield ""
        yield Table(columns, [_row(each) for each in changes.results])
    elif changes.results:
        yield "The results are the same."


def _row(result: ResultChange) -> list[str | Cell]:
    is_rate = result.figure == "win_rate"
    spell = wording.percent if is_rate else wording.number
    change = (wording.rate_change if is_rate else wording.mean_change)(result.change)
    if result.change.is_significant:
        words = ("easier", "harder") if is_rate else ("higher", "lower")
        verdict = Cell(words[result.change.value < 0], "warning")
    else:
        verdict = Cell("no interval" if result.change.low is None else "within noise")
    before, after = spell(result.before.value), spell(result.after.value)
    return [result.player, _FIGURES[result.figure], before, after, change, verdict]
