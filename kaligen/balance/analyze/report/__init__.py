"""An analysis as a report, as a summary for the terminal, and as the files that go with them."""

from collections.abc import Iterator
from typing import Any

from kaligen import wording
from kaligen.balance.analyze.method import Analysis
from kaligen.balance.analyze.report import (
    farming,
    limits,
    losses,
    mechanics,
    scoring,
    squares,
    variety,
)
from kaligen.formats.syntax.csv_text import table_text
from kaligen.report.document import Block, Bullets, Finding, Report, Section, Table
from kaligen.report.warnings import warning_findings
from kaligen.store.result_kinds import ANALYSIS_TABLE


def analysis_report(analysis: Analysis, plots: bool) -> Report:
    parts = list(_parts(analysis, plots))
    return Report(
        f"Analysis of {analysis.request.source.name}",
        _sample(analysis),
        [*_overview(analysis), *(finding for findings, _ in parts for finding in findings)],
        [section for _, section in parts],
    )


def analysis_summary(analysis: Analysis) -> Iterator[Block]:
    yield _sample(analysis)
    yield from _overview(analysis)
    for findings, section in _parts(analysis, plots=False):
        yield from ("", section.title)
        for block in section.blocks:
            if isinstance(block, Table):
                yield Table(block.columns, block.rows)
            elif isinstance(block, Bullets) and section.title == losses.TITLE:
                yield block
        yield from findings


def analysis_rows(analysis: Analysis) -> list[dict[str, Any]]:
    """The rows of levels.csv. Scoring and farming write none, so their first table stands in."""
    if analysis.rows is None and analysis.scoring:
        return scoring.rows(analysis.scoring)
    if analysis.rows is None and analysis.farming:
        return farming.rows(analysis.farming)
    return list(analysis.level_rows())


def analysis_extras(analysis: Analysis, plots: bool) -> dict[str, str]:
    rows = list(analysis.level_rows())
    files = {ANALYSIS_TABLE: table_text(rows)} if rows else {}
    files |= losses.extras(analysis.losses) if analysis.losses else {}
    return files | (farming.extras(analysis.farming, plots) if analysis.farming else {})


def _parts(analysis: Analysis, plots: bool) -> Iterator[tuple[list[Finding], Section]]:
    player = analysis.request.player.name
    if weighed := analysis.mechanics:
        yield [*mechanics.findings(weighed, player)], mechanics.section(weighed, player)
    judged, farmed = analysis.scoring, analysis.farming
    if judged:
        # The proof is shown with farming. It needs no farmer, so without that part it goes here.
        proof = (
            iter(()) if farmed else scoring.proof_findings(judged.proof, advise=not judged.advice)
        )
        yield [*scoring.findings(judged), *proof], scoring.section(judged)
    if farmed:
        advice = judged and judged.advice
        proof = scoring.proof_findings(farmed.proof, advise=not (advice or farmed.settings))
        found = [*farming.findings(farmed, analysis.request.quick), *proof]
        if advice and farmed.cure and advice.settings != farmed.settings:
            found.append(Finding("The advice for the scoring covers farming too, so follow that."))
        yield found, farming.section(farmed, plots)
    if varied := analysis.variety:
        yield [*variety.findings(varied)], variety.section(varied, analysis)
    if placed := analysis.limits:
        found = [*limits.findings(placed, player, analysis.pays_spare_moves)]
        yield found, limits.section(placed, player)
    if lost := analysis.losses:
        yield [*losses.findings(lost, player)], losses.section(lost, analysis)
    if maps := analysis.squares:
        yield [*squares.findings(maps, analysis)], squares.section(maps)


def _sample(analysis: Analysis) -> str:
    request = analysis.request
    setting = f"{analysis.spawns} spawns, seed {request.seed}. Intervals are 95%."
    if analysis.rows is None:
        return f"With {setting}"
    levels = wording.counted(len(request.source), "level")
    return f"{levels}, {wording.counted(request.games, 'game')} on each; {setting}"


def _overview(analysis: Analysis) -> Iterator[Finding]:
    if outcome := analysis.outcome:
        yield Finding(
            f"{analysis.request.player.name} wins {wording.rate(outcome.win_rate)}, with a mean "
            f"score of {wording.number(outcome.score.value)} in "
            f"{wording.number(outcome.moves.value)} moves."
        )
    is_about_variants = any(it.where != analysis.request.source.name for it in analysis.warnings)
    yield from warning_findings(analysis.warnings, name_places=is_about_variants)
