from typing import Any

import click

from kaligen.balance.compare import COUNT_LIMITS, DEFAULT_COUNT, DEFAULT_GAMES, GAME_LIMITS, compare
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--players", metavar="A,B", help="Who plays. [default: a stored run's, or novice,casual,greedy]"
)
@options.number(
    "--games",
    *GAME_LIMITS,
    f"Games per level and player. [default: {DEFAULT_GAMES['population']} on a profile, "
    f"{DEFAULT_GAMES['these_levels']} on levels]",
)
@options.number("--count", *COUNT_LIMITS, f"Levels from each profile. [default: {DEFAULT_COUNT}]")
@options.report_folder()
@options.question("seed set level quick no-plots force jobs scheduler json")
def command(as_json: bool, **given: Any) -> None:
    """Say what differs between two sources or stored runs, with intervals.

    A and B are each a profile, a level, a pack, a folder of these, or a folder that simulate wrote.

    \b
    Example:
      kaligen compare normal workshop.yaml
      kaligen compare reports/0001 reports/0002
    """
    prepare_folder(given.get("out"))
    result = compare(**given)
    page = result.write()
    print_result(as_json, result.data, lambda: [*result.summary(), f"Report: {page}"])
