"""A run from its plan to its folder."""

import shutil
from collections.abc import Callable
from pathlib import Path

from kaligen.errors import InputError, PlayerError
from kaligen.formats.output import write_file
from kaligen.progress import SILENT, Progress
from kaligen.simulate.archive import json_text
from kaligen.simulate.checkpoints import play_plan, read_checkpoint
from kaligen.simulate.folder import LEVELS, RunFolder, locked
from kaligen.simulate.level_rows import level_rows
from kaligen.simulate.manifest import (
    SUMMARY,
    edited_files,
    manifest_of,
    move_in,
    read_manifest,
    refuse_foreign,
)
from kaligen.simulate.request import RunRequest
from kaligen.simulate.results import Run
from kaligen.simulate.source_run import finish_source
from kaligen.simulate.stored_run import UNFINISHED, is_run, is_unfinished, load_run, save_run
from kaligen.simulate.summary import summary_of
from kaligen.simulate.tables import Tables
from kaligen.workers import Workers

ReportWriter = Callable[[Run, Path, bool], object]
"""Writes a run's report into a folder, with plots or without."""


def run_plan(
    plan: RunRequest,
    path: Path,
    write_report: ReportWriter,
    workers: Workers,
    progress: Progress = SILENT,
    *,
    plots: bool = True,
    force: bool = False,
    resume: bool = False,
) -> Run:
    with locked(path):
        folder = RunFolder(path, force=force)
        if resume and is_unfinished(path):
            folder.resume(plan)
            if folder.is_ready:
                folder.publish()
                return load_run(path)
        elif resume and is_run(path) and not force:
            folder.refuse_to_resume(folder.differences_from_finished(plan))
            folder.clear()
            progress.warn("that run had already finished")
            return load_run(path)
        else:
            folder.start(plan, plots=plots)
            if resume:
                progress.warn("there is no unfinished run to resume, so this one starts afresh")
        try:
            run = _play(plan, folder, workers, progress)
        except (InputError, PlayerError):
            if not folder.checkpoint.exists():
                folder.clear()
            raise
        progress.start("Writing the reports")
        save_run(run, folder.draft)
        _write_reports(run, folder.draft, write_report, plots)
        folder.seal()
        folder.publish()
        return run


def _play(plan: RunRequest, folder: RunFolder, workers: Workers, progress: Progress) -> Run:
    tallies, sizes, held = read_checkpoint(plan, folder.checkpoint)
    with Tables(plan.table, folder.draft, sizes, held) as tables:
        play_plan(plan, tallies, tables, folder.checkpoint, workers, progress)
        in_order = iter(tallies)
        sources = []
        for source in plan.sources:
            by_player = {player.name: next(in_order) for player in plan.players}
            sources.append(
                finish_source(plan, source, by_player, tables.replays, workers, progress)
            )
        tables.finish()
    return Run(**{**plan.settings, "sources": sources})


def _write_reports(run: Run, draft: Path, write_report: ReportWriter, plots: bool) -> None:
    write_file(draft / LEVELS, level_rows(run))
    write_file(draft / SUMMARY, json_text(summary_of(run)))
    write_report(run, draft, plots)


def rewrite_reports(path: Path, write_report: ReportWriter, *, plots: bool, force: bool) -> Run:
    """Write all that follows from a stored run's counts. Only edited files need `force`."""
    if not is_run(path):
        load_run(path)  # which says what is amiss
    with locked(path):
        run, ours = load_run(path), read_manifest(path)
        draft = path / UNFINISHED
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir()
            _write_reports(run, draft, write_report, plots)
            files = manifest_of(draft)
            # A file that is the same as ours is as good as ours, even with no manifest to say so.
            edited = edited_files(path, files)
            refuse_foreign(path, files, {**{n: "" for n in files if n not in edited}, **ours})
            if not force and (lost := edited_files(path, {name: ours[name] for name in edited})):
                raise InputError(f"{path / lost[0]} was edited. Use --force to replace it")
            move_in(draft, path, files, keep_others=True)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return run
