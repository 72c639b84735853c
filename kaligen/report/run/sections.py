"""The order of a run's report."""

from collections.abc import Callable, Iterator

from kaligen.report.document import Block, Bullets, Figure, Report, Section, Table
from kaligen.report.run import difficulty_plots, game_plots, tables
from kaligen.report.run.findings import findings, headline
from kaligen.report.wording import listed
from kaligen.simulate.run import Run, SourceRun

MOST_SOURCES_PLOTTED = 6


def run_report(run: Run, page: bool) -> Report:
    """Without a `page`, the table of levels is not built, since only the page can show it."""
    parts = {
        "Win rates": _win_rates(run),
        "Skill": _skill(run),
        "Levels": _levels(run, page),
        "Losses": _losses(run),
        "Scores": _scores(run),
        "Moves and chains": _moves(run),
        "About this run": _about(run, page),
    }
    sections = [Section(title, list(filter(_has_content, part))) for title, part in parts.items()]
    title = f"Simulation of {listed([source.name for source in run.sources], 4)}"
    return Report(title, headline(run), findings(run), sections)


def _has_content(block: Block) -> bool:
    return not isinstance(block, Table) or bool(block.rows)


def _each_source(run: Run, *makers: Callable[[Run, SourceRun], Figure | None]) -> Iterator[Figure]:
    """Plots of one kind follow each other, so that sources can be compared."""
    for make in makers:
        for source in run.sources[:MOST_SOURCES_PLOTTED]:
            if figure := make(run, source):
                yield figure


def _win_rates(run: Run) -> Iterator[Block]:
    yield tables.results(run)
    yield difficulty_plots.endings(run)
    yield from _each_source(run, difficulty_plots.level_spread, difficulty_plots.pack_curve)
    yield from (tables.spikes(run, source) for source in run.sources)
    yield tables.verdicts(run)
    yield tables.reasons(run)


def _skill(run: Run) -> Iterator[Block]:
    yield from _each_source(run, difficulty_plots.skill_curve, difficulty_plots.outcome_split)
    yield from (tables.skill(run, source) for source in run.sources)


def _levels(run: Run, page: bool) -> Iterator[Block]:
    if page:
        from kaligen.report.run.explorer import explorer

        yield explorer(run)
    yield from (tables.hardest_and_easiest(run, source) for source in run.sources)


def _losses(run: Run) -> Iterator[Block]:
    table = tables.losses(run)
    yield from _each_source(run, game_plots.survival, game_plots.squares_left)
    yield table if table.rows else "No game was lost."


def _scores(run: Run) -> Iterator[Block]:
    yield from _each_source(run, game_plots.scores)
    yield game_plots.score_parts(run)
    yield tables.scores(run)
    yield tables.score_parts(run)


def _moves(run: Run) -> Iterator[Block]:
    yield from _each_source(run, game_plots.moves_to_win, game_plots.chain_lengths)
    yield tables.moves_to_win(run)
    yield tables.chains(run)


def _about(run: Run, page: bool) -> Iterator[Block]:
    lines = list(tables.about(run))
    if any(source.verdicts is None for source in run.sources):
        lines.append("The solver was skipped, so the levels have no verdicts.")
    if page and len(run.sources) > MOST_SOURCES_PLOTTED:
        lines.append(f"Only the first {MOST_SOURCES_PLOTTED} sources have plots of their own.")
    yield Bullets(lines)
    yield tables.settings(run)
