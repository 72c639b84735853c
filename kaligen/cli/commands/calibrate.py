from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.errors import AimNotMetError
from kaligen.formats.problems import refusal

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
@options.number(
    "--games", 2, None, "Bot games for each level and skill. [default: by the amount of data]"
)
@options.path("--out", "DIR", "Also write a report with plots.")
@options.shared("seed no-plots jobs scheduler force json")
def command(
    flags: Flags,
    files: tuple[Path, ...],
    source: str | None,
    count: int,
    games: int | None,
    out: Path | None,
) -> None:
    """Find the bot skill that matches people's results.

    Exits with 1 if no skill fits.

    \b
    Example:
      kaligen calibrate replays
      kaligen calibrate analytics.csv --levels levels/campaign.jsonl
    """
    from kaligen.balance.calibrate import calibrate, people
    from kaligen.play.recordings import load_recordings
    from kaligen.report import calibrate as views

    _check_kinds(files, has_levels=source is not None)
    with flags.output() as output:
        folder = out and output.folder(out, "calibration")
        if source is None:
            evidence = people.from_replays(load_recordings(files))
        else:
            levels = [level for each in flags.sources([source], count) for level in each]
            evidence = people.from_tables(files, levels)
        with flags.working() as (workers, progress):
            result = calibrate(evidence, workers, seed=flags.seed, games=games, progress=progress)
        data = views.calibration_data(result)
        if folder:
            flags.write_report(folder, data, views.calibration_report(result))
    written = [f"The report is in {out}"] if out else []
    flags.print(data, lambda: [*views.findings(result), views.players_table(result), *written])
    if result.everyone.skill is None:
        raise SystemExit(AimNotMetError.exit_status)


def _check_kinds(files: tuple[Path, ...], has_levels: bool) -> None:
    from kaligen.formats.documents import SUFFIXES

    for file in files:
        suffix = file.suffix.lower()
        if not has_levels and suffix in _TABLE_SUFFIXES:
            raise refusal(f"{file}: a table needs --levels SOURCE, for its levels")
        if has_levels and (suffix in SUFFIXES or file.is_dir()):
            message = "--levels goes with a CSV table; replays carry their own levels"
            raise refusal(f"{file}: {message}")
