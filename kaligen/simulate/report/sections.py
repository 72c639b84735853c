"""The order of a run's report."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from kaligen.report.document import Block, Bullets, LaterWidget, Report, Section, Table, Widget
from kaligen.report.feel import FEEL_TITLE, not_counted
from kaligen.report.files import Files, drawing, report_files
from kaligen.simulate.report import difficulty_plots, game_plots, tables
from kaligen.simulate.report.findings import MOST_SOURCES_IN_FULL, findings, headline
from kaligen.simulate.results import Run, SourceRun
from kaligen.store.recognition import PAGE
from kaligen.wording import listed

# The limit is in characters, nearly all of which take one byte.
LARGEST_PAGE = 9_500_000


def run_report(run: Run, page: bool, room: float = 1) -> Report:
    """Only a `page` has the table of levels, which gets this share of its usual `room`."""
    parts = {
        "Win rates": _win_rates(run),
        FEEL_TITLE: _feel(run),
        "Skill": _skill(run),
        "Levels": _levels(run, page, room),
        "Losses": _losses(run),
        "Scores": _scores(run),
        "Ranks": _each_source(run, tables.ranks, tables.level_ranks),
        "Moves and chains": _moves(run),
        "About this run": _about(run),
    }
    sections = [Section(title, list(_fitted(part))) for title, part in parts.items()]
    title = f"Simulation of {listed([source.name for source in run.sources], 4)}"
    return Report(title, headline(run), findings(run), sections)


def _fitted(blocks: Iterator[Block]) -> Iterator[Block]:
    for block in blocks:
        if not isinstance(block, Table):
            yield block
        elif block.rows:
            yield tables.capped(block)


def _each_source(run: Run, *makers: Callable[[Run, SourceRun], Block | None]) -> Iterator[Block]:
    """Blocks of one kind follow each other, so that sources can be compared."""
    for make in makers:
        for source in run.sources[:MOST_SOURCES_IN_FULL]:
            if block := make(run, source):
                yield block


def _win_rates(run: Run) -> Iterator[Block]:
    yield tables.results(run)
    yield difficulty_plots.endings(run)
    yield from _each_source(run, difficulty_plots.level_spread, difficulty_plots.pack_curve)
    yield from _each_source(run, tables.spikes)
    yield tables.verdicts(run)
    yield tables.reasons(run)


def _feel(run: Run) -> Iterator[Block]:
    yield tables.feel(run) if run.counts_feel else not_counted("this run")


def _skill(run: Run) -> Iterator[Block]:
    yield from _each_source(run, difficulty_plots.skill_curve, difficulty_plots.outcome_split)
    yield from _each_source(run, tables.skill, tables.luck)


def _levels(run: Run, page: bool, room: float) -> Iterator[Block]:
    if page:
        yield LaterWidget(lambda: _explorer(run, room))
    yield from _each_source(run, tables.hardest_and_easiest)


def _explorer(run: Run, room: float) -> Widget:
    """Imported only now, when the plots are already being drawn on other cores."""
    from kaligen.simulate.report.explorer import explorer

    return explorer(run, room)


def _losses(run: Run) -> Iterator[Block]:
    table = tables.losses(run)
    yield from _each_source(run, game_plots.survival, game_plots.squares_left)
    yield table if table.rows else "No game was lost."
    yield tables.loss_causes(run)


def _scores(run: Run) -> Iterator[Block]:
    yield from _each_source(run, game_plots.scores)
    yield game_plots.score_parts(run)
    yield tables.scores(run)
    yield tables.score_parts(run)


def _moves(run: Run) -> Iterator[Block]:
    yield from _each_source(run, game_plots.moves_to_win, game_plots.chain_lengths)
    yield tables.moves_to_win(run)
    yield tables.chains(run)
    yield tables.other_means(run)


def _about(run: Run) -> Iterator[Block]:
    lines = list(tables.about(run))
    if any(source.verdicts is None for source in run.sources):
        lines.append("The solver was skipped, so the levels have no verdicts.")
    if len(run.sources) > MOST_SOURCES_IN_FULL:
        lines.append(
            f"Only the first {MOST_SOURCES_IN_FULL} sources have plots and tables of their own."
        )
    yield Bullets(lines)
    yield tables.settings(run)


@contextmanager
def reporting(run: Run, plots: bool, jobs: int = 1) -> Iterator[Callable[[], Files]]:
    """Start on the plots, and give a function that makes the report's files.

    The run may get its boards, verdicts and replays in between, so no plot may show those.
    """
    if not plots:
        yield lambda: report_files(run_report(run, page=False), plots=False)
        return
    with drawing(run_report(run, page=False), jobs) as files_of:
        yield partial(_files_that_fit, run, files_of)


def _files_that_fit(run: Run, files_of: Callable[[Report], Files]) -> Files:
    # With many sources and players, the plots are so large that the table of levels must shrink.
    for room in (1, 0.4, 0.1):
        files = files_of(run_report(run, True, room))
        if len(files[PAGE]) < LARGEST_PAGE:
            break
    return files


def run_report_files(run: Run, plots: bool, jobs: int = 1) -> Files:
    with reporting(run, plots, jobs) as files:
        return files()
