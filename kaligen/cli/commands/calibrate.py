from pathlib import Path
from typing import Literal

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.errors import AimNotMetError
from kaligen.formats.problems import refusal


@click.command("calibrate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--levels",
    "source",
    metavar="SOURCE",
    help="Each FILE is a CSV or Parquet table of attempts or events on the levels of this source.",
)
@click.option(
    "--columns",
    multiple=True,
    metavar="ROLE=NAME,...",
    help="A table's columns for level, attempts, wins, losses, outcome and player. "
    "[default: by their usual names]",
)
@click.option(
    "--level-by",
    type=click.Choice(["name", "number"], case_sensitive=False),
    help="How a table gives a level. [default: its name, or else its number]",
)
@options.count(100)
@options.number(
    "--games", 2, None, "Bot games for each level and skill. [default: by the amount of data]"
)
@options.path("--out", "DIR", "Also write a report with plots, and audience.yaml for funnel.")
@options.shared("seed no-plots jobs scheduler force json")
def command(
    flags: Flags,
    files: tuple[Path, ...],
    source: str | None,
    columns: tuple[str, ...],
    level_by: Literal["name", "number"] | None,
    count: int,
    games: int | None,
    out: Path | None,
) -> None:
    """Find the bot skill that matches people's results.

    If the data tells many players apart, it fits their spread of skill and their patience
    too. Exits with 1 if no skill fits.

    \b
    Example:
      kaligen calibrate replays
      kaligen calibrate analytics.csv --levels levels/campaign.jsonl
    """
    from kaligen.balance.calibrate import people
    from kaligen.balance.calibrate.columns import parse_columns
    from kaligen.balance.calibrate.method import calibrate
    from kaligen.balance.calibrate.report import calibration_report, players_table
    from kaligen.balance.calibrate.report.sentences import findings
    from kaligen.balance.calibrate.result import AUDIENCE_FILE, audience_file, calibration_data
    from kaligen.formats.recordings import load_recordings

    _check_kinds(files, has_levels=source is not None)
    if source is None and (columns or level_by):
        raise refusal("--columns and --level-by go with a table, which needs --levels SOURCE")
    named = parse_columns(columns)
    with flags.output() as output:
        folder = out and output.folder(out, "calibration")
        if folder:
            folder.refuse_in_the_way([AUDIENCE_FILE])
        if source is None:
            evidence = people.from_replays(load_recordings(files))
        else:
            evidence = people.from_tables(files, flags.sources([source], count), named, level_by)
        with flags.working() as (workers, progress):
            result = calibrate(evidence, workers, seed=flags.seed, games=games, progress=progress)
        data, extras = calibration_data(result), audience_file(result)
        if folder:
            flags.write_report(folder, data, calibration_report(result), extras)
    written = [f"The report is in {out}"] if out else []
    if out and extras:
        written.append(f"The audience for `kaligen funnel` is {out / AUDIENCE_FILE}")
    flags.print(data, lambda: [*findings(result), players_table(result), *written])
    if result.everyone.skill is None:
        raise SystemExit(AimNotMetError.exit_status)


def _check_kinds(files: tuple[Path, ...], has_levels: bool) -> None:
    from kaligen.formats.documents import SUFFIXES
    from kaligen.formats.syntax.tables import TABLE_SUFFIXES

    for file in files:
        suffix = file.suffix.lower()
        if not has_levels and suffix in TABLE_SUFFIXES:
            raise refusal(f"{file}: a table needs --levels SOURCE, for its levels")
        if has_levels and suffix not in TABLE_SUFFIXES and (suffix in SUFFIXES or file.is_dir()):
            message = "--levels goes with a CSV or Parquet file; replays carry their own levels"
            raise refusal(f"{file}: {message}")
