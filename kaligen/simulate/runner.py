"""A run from its request to its folder."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from kaligen.errors import InputError, PlayerError
from kaligen.measure.tally import Tally
from kaligen.progress import SILENT, Progress
from kaligen.simulate.checkpoints import play_remaining, read_checkpoint
from kaligen.simulate.folder import LEVELS, RunFolder
from kaligen.simulate.level_rows import level_rows
from kaligen.simulate.request import RunRequest
from kaligen.simulate.results import Run
from kaligen.simulate.source_paths import record_paths
from kaligen.simulate.source_run import finish_source, measured_source
from kaligen.simulate.stored_run import is_run, is_unfinished, load_run, save_run
from kaligen.simulate.summary import summary_of
from kaligen.simulate.tables import Tables
from kaligen.store.manifest import matches
from kaligen.store.output import Output
from kaligen.store.own_json import json_text
from kaligen.store.places import Content, needs_force
from kaligen.store.result_kinds import SUMMARY
from kaligen.workers import Workers

ReportFiles = Callable[[Run, bool], Mapping[str, Content]]
"""Gives the files of a run's report, with plots or without."""
Reporting = Callable[[Run, bool], AbstractContextManager[Callable[[], Mapping[str, Content]]]]
"""Starts on the report of a measured run, and gives its files once the run is finished."""


def carry_out(
    request: RunRequest,
    output: Output,
    path: Path,
    report: Reporting,
    workers: Workers,
    progress: Progress = SILENT,
    *,
    plots: bool = True,
    resume: bool = False,
) -> Run:
    folder = RunFolder(output, path)
    path = folder.path
    if is_unfinished(path) and (resume or not output.force):
        folder.refuse_another_run(request, resuming=resume)
        if not resume:
            progress.warn("this run was stopped earlier, and goes on from there")
        folder.resume(request)
        if folder.is_ready:
            folder.publish()
            return load_run(path)
    elif resume and is_run(path) and not output.force:
        folder.refuse_another_run(request, resuming=True)
        folder.clear()
        progress.warn("that run had already finished")
        return load_run(path)
    else:
        folder.start(request, plots=plots)
        if resume:
            progress.warn("there is no unfinished run to resume, so this one starts afresh")
    with ExitStack() as reporting:
        try:
            tallies, sizes, held = read_checkpoint(request, folder.checkpoint)
            with Tables(request.table, folder.draft, sizes, held) as tables:
                play_remaining(request, tallies, tables, folder.checkpoint, workers, progress)
                run = _measured_run(request, tallies, workers, progress)
                # Finishing leaves cores idle, so the plots are drawn meanwhile.
                report_files = reporting.enter_context(report(run, plots))
                for source, result in zip(request.sources, run.sources, strict=True):
                    finish_source(request, source, result, tables.replays, workers, progress)
                tables.finish()
        except (InputError, PlayerError):
            if not folder.checkpoint.exists():
                folder.clear()
            raise
        if not tables.replays.size:
            tables.replays.path.unlink()  # an empty file is not one of replays
        progress.start("Writing the reports")
        save_run(run, folder.draft)
        folder.place.write({**_data_files(run), **report_files()})
    record_paths(folder.place, request)
    folder.seal()
    folder.publish()
    return run


def _measured_run(
    request: RunRequest, tallies: Iterable[Tally], workers: Workers, progress: Progress
) -> Run:
    in_order, sources = iter(tallies), []
    for source in request.sources:
        by_player = {player.name: next(in_order) for player in request.players}
        sources.append(measured_source(request, source, by_player, workers, progress))
    return Run(**{**request.settings, "sources": sources})


def _data_files(run: Run) -> dict[str, Content]:
    return {LEVELS: level_rows(run), SUMMARY.data_file: json_text(summary_of(run))}


def rewrite_reports(path: Path, report: ReportFiles, *, plots: bool, force: bool) -> Run:
    """Write all that follows from a stored run's counts. Only edited files need `force`."""
    if not is_run(path):
        load_run(path)  # This raises an error that says what is wrong.
    with Output(force=True) as output:
        folder = output.folder(path, "run", spares=lambda _: True)
        run = load_run(path)
        folder.write({**_data_files(run), **report(run, plots)})
        for name in () if force else folder.edited(folder.files):
            if not matches(path / name, folder.files[name]):
                raise needs_force(f"{path / name} was edited")
    return run
