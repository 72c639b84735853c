from typing import Any

import click

from kaligen.balance.analyze import (
    COUNT_LIMITS,
    DEFAULT_GAMES_A_LEVEL,
    DEFAULT_TOTAL_GAMES,
    GAME_LIMITS,
    PARTS,
    analyze,
)
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result


@click.command("analyze")
@click.argument("source")
@options.player
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(PARTS, case_sensitive=False),
    help="Only that part. Repeatable.",
)
@click.option(
    "--percentiles",
    metavar="A,B",
    help="Of the player's winning scores, at which ranks start. [default: 25,50,90]",
)
@options.number(
    "--count",
    *COUNT_LIMITS,
    f"Levels from a profile. [default: {DEFAULT_TOTAL_GAMES // DEFAULT_GAMES_A_LEVEL}; "
    "fewer with many --games]",
)
@options.number(
    "--games",
    *GAME_LIMITS,
    f"Games on each level. [default: enough for {DEFAULT_TOTAL_GAMES} in all]",
)
@options.report_folder()
@options.question("seed set level jobs scheduler quick no-plots force json")
def command(as_json: bool, **given: Any) -> None:
    """Judge the scoring, weigh each mechanic, and say why games are lost.

    Also shows how varied the levels are, where move limits and ranks could go, and what each
    knot, piece and target of a level is worth.

    \b
    Examples:
      kaligen analyze boss.yaml --only losses --only squares
      kaligen analyze normal --player casual --percentiles 25,50,90
    """
    prepare_folder(given.get("out"))
    result = analyze(**given)
    page = result.write()
    data = result.data | {"report": str(page)}
    print_result(as_json, data, lambda: [*result.summary(), "", f"Report: {page}"])
