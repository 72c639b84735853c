from typing import Any

import click

from kaligen.balance.calibrate import DEFAULT_COUNT, GAME_LIMITS, calibrate
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result
from kaligen.errors import AimNotMetError


@click.command("calibrate")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--levels",
    metavar="SOURCE",
    help="Each FILE is a table of attempts or events on the levels of this source. Of replays, "
    "only those on its present levels count.",
)
@click.option(
    "--columns",
    multiple=True,
    metavar="ROLE=NAME,...",
    help="A table's columns for level, attempts, wins, losses, outcome, count, event, id, player "
    "and date. COLUMN.KEY is a field in a column of JSON. [default: by their usual names]",
)
@click.option(
    "--events",
    multiple=True,
    metavar="NAME,...",
    help="The events of a table that start and end a game. [default: by their names]",
)
@click.option(
    "--level-by",
    type=click.Choice(["name", "number"], case_sensitive=False),
    help="How a table gives a level. [default: its name, or else its number]",
)
@options.count(DEFAULT_COUNT)
@options.number(
    "--games", *GAME_LIMITS, "Bot games for each level and skill. [default: by the amount of data]"
)
@options.path("--out", "DIR", "Also write a report with plots, and audience.yaml for funnel.")
@options.question("seed no-plots jobs scheduler force json")
def command(as_json: bool, **given: Any) -> None:
    """Find the bot skill that matches people's results.

    If the data tells many players apart, it fits their spread of skill and their patience
    too. For a playtest, it shows what the testers made of each level. Exits with 1 if no
    skill fits.

    \b
    Example:
      kaligen calibrate results/ --out playtest
      kaligen calibrate analytics.csv --levels levels/campaign.jsonl
    """
    from kaligen.store.result_kinds import AUDIENCE_FILE

    if out := given.get("out"):
        prepare_folder(out)
    result, written = calibrate(**given), []
    if out:
        result.write()
        written.append(f"The report is in {out}")
        if result.audience:
            written.append(f"The audience for `kaligen funnel` is {out / AUDIENCE_FILE}")
    print_result(as_json, result.data, lambda: [*result.summary(), *written])
    if not result.audience:
        raise SystemExit(AimNotMetError.exit_status)
