from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import AimNotMetError, InputError

_TABLE_SUFFIXES = (".csv", ".tsv")


@click.command("calibrate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--levels",
    "source",
    metavar="SOURCE",
    help="Each FILE is a CSV of level, attempts and wins, on the levels of this source.",
)
@options.count(100)
@click.option(
    "--games",
    type=click.IntRange(min=2),
    metavar="N",
    help="Bot games for each level and skill. [default: by the amount of data]",
)
@options.seed
@click.option("--out", type=options.PATH, metavar="DIR", help="Also write a report with plots.")
@options.no_plots
@options.jobs
@options.scheduler
@options.force
@options.as_json
def command(
    files: tuple[Path, ...],
    source: str | None,
    count: int,
    games: int | None,
    seed: Seed,
    out: Path | None,
    no_plots: bool,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Find the bot skill that matches people's results.

    Exits with 1 if no skill fits.

    \b
    Example:
      kaligen calibrate replays
      kaligen calibrate analytics.csv --levels levels/campaign.jsonl
    """
    from kaligen.balance.calibrate import calibrate, people
    from kaligen.formats.json_text import json_page
    from kaligen.formats.output import check_writable
    from kaligen.generate.sources import load_sources
    from kaligen.play.recordings import load_recordings
    from kaligen.report import calibrate as views
    from kaligen.report import terminal
    from kaligen.report.files import write_report
    from kaligen.workers import open_workers

    if out:
        check_writable(out, folder=True)
    _check_kinds(files, has_levels=source is not None)
    if source is None:
        evidence = people.from_replays(load_recordings(files))
    else:
        sources = load_sources([source], count=count, seed=seed, warn=console.warn)
        levels = [level for each in sources for level in each]
        evidence = people.from_tables(files, levels)
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        calibration = calibrate(evidence, workers, seed=seed, games=games, progress=progress)
    data = views.calibration_data(calibration)
    if out:
        report, beside = (
            views.calibration_report(calibration),
            {"calibration.json": json_page(data)},
        )
        write_report(report, out, plots=not no_plots, force=force, beside=beside)
    if as_json:
        console.print_json(data)
    else:
        terminal.show(*views.findings(calibration), views.players_table(calibration))
        if out:
            terminal.show(f"The report is in {out}")
    if calibration.everyone.skill is None:
        raise SystemExit(AimNotMetError.exit_status)


def _check_kinds(files: tuple[Path, ...], has_levels: bool) -> None:
    from kaligen.formats.documents import SUFFIXES
    from kaligen.formats.problems import printable

    for file in files:
        suffix = file.suffix.lower()
        if not has_levels and suffix in _TABLE_SUFFIXES:
            raise InputError(printable(f"{file}: a table needs --levels SOURCE, for its levels"))
        if has_levels and (suffix in SUFFIXES or file.is_dir()):
            message = "--levels goes with a CSV table; replays carry their own levels"
            raise InputError(printable(f"{file}: {message}"))
