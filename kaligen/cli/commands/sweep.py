from typing import Any

import click

from kaligen.balance.sweep import COUNT_LIMITS, DEFAULT_COUNT, GAME_LIMITS, STEP_LIMITS, sweep
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result


@click.command("sweep")
@click.argument("source")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=LOW:HIGH",
    help="A setting and its range, or its choices as in score.chain=flat,multiply. "
    "Give it once for curves, twice for a heat map.",
)
@options.number(
    "--steps",
    *STEP_LIMITS,
    "Values of each setting. [default: 9, or every value of a short whole range]",
)
@click.option("--players", "--player", metavar="A,B", help="Who plays. [default: casual]")
@options.number(
    "--count",
    *COUNT_LIMITS,
    f"Levels of a profile at each point. [default: {DEFAULT_COUNT}; fewer with many --games]",
)
@options.number(
    "--games",
    *GAME_LIMITS,
    f"Games on each level. [default: 1, or {DEFAULT_COUNT} on a single level]",
)
@options.report_folder()
@options.question("seed set level jobs scheduler quick no-plots force json")
def command(as_json: bool, **given: Any) -> None:
    """Map one or two settings against the results.

    SOURCE is a profile, a level, or a pack with --level. Gives the win rate, score and game
    length at each point, and points out cliffs.

    \b
    Example:
      kaligen sweep normal --vary spawn.rate=1:5 --vary targets.count=1:5
      kaligen sweep boss.yaml --vary max_moves=20:60
    """
    prepare_folder(given.get("out"))
    result = sweep(**given)
    page = result.write()
    data = result.data | {"report": str(page)}
    print_result(as_json, data, lambda: [*result.summary(), f"Report: {page}"])
