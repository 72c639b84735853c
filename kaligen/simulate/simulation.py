"""`kaligen simulate` from its arguments to its stored run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kaligen.options import Options
from kaligen.simulate.arguments import RunArguments
from kaligen.simulate.history import Summary, changes_since, last_runs, unfinished_run
from kaligen.simulate.report.sections import reporting
from kaligen.simulate.results import Run, RunChanges
from kaligen.simulate.runner import carry_out
from kaligen.simulate.sizing import sized
from kaligen.simulate.summary import summary_of


class Simulation(NamedTuple):
    run: Run
    folder: Path
    summary: Summary
    changes: list[RunChanges]
    """What differs from the last run of each source."""


def simulate(
    arguments: RunArguments,
    options: Options,
    out: Path | None,
    resume: bool,
    on_folder: Callable[[Path], None],
) -> Simulation:
    """Size the run, find its folder, play it and store it.

    `on_folder` is told the folder before the run starts, so that one that stops can be resumed.
    """
    request = arguments.request(options)
    with options.working() as (workers, progress), options.output() as output:
        if request.precision:
            keep_games, keep_count = arguments.games is not None, arguments.count is not None
            request = sized(
                request, workers, progress, keep_games=keep_games, keep_count=keep_count
            )
        folder = out or (resume and unfinished_run(request)) or output.numbered()
        on_folder(folder)
        earlier = last_runs(request, folder)
        report = partial(reporting, jobs=options.plot_jobs)
        run = carry_out(
            request, output, folder, report, workers, progress, plots=options.plots, resume=resume
        )
    summary = summary_of(run)
    return Simulation(run, folder, summary, changes_since(earlier, summary))
