"""What the plots of a run have in common: their names, titles and rows."""

from collections.abc import Callable

from kaligen.report.document import Axes, Plot
from kaligen.report.plots import rows_height
from kaligen.simulate.report.tables import titled
from kaligen.simulate.results import Run, SourceRun
from kaligen.wording import shortened

MOST_ROWS = 40
LEAST_HEIGHT = 3.3

Draw = Callable[[Axes], None]


def source_plot(
    run: Run, source: SourceRun, name: str, title: str, draw: Draw, how: str, *, wide: bool = False
) -> Plot:
    # By number, since a source's name may differ from another's only in case.
    stem = name if len(run.sources) == 1 else f"{name}-{run.sources.index(source) + 1}"
    height = min(max(LEAST_HEIGHT, 1.2 + 0.45 * len(run.players)), 12)
    return Plot(stem, titled(run, source, title), draw, how, wide, height)


def rows_plot(run: Run, name: str, title: str, draw: Draw, how: str) -> Plot:
    """A plot with one row for each of `player_rows`."""
    rows, total = len(player_rows(run)), len(run.sources) * len(run.players)
    if rows < total:
        how += f" These are the first {rows} of {total:,} rows."
    return Plot(name, title, draw, how, len(run.sources) > 1, max(LEAST_HEIGHT, rows_height(rows)))


def player_rows(run: Run) -> list[tuple[SourceRun, str]]:
    return [(source, player) for source in run.sources for player in run.players][:MOST_ROWS]


def row_names(run: Run) -> list[str]:
    if len(run.sources) == 1:
        return [player for _, player in player_rows(run)]
    return [f"{shortened(it.name, 20)}, {shortened(name, 20)}" for it, name in player_rows(run)]
