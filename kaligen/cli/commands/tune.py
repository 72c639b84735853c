from typing import Any

import click

from kaligen.balance.tune import (
    COUNT_LIMITS,
    DEFAULT_COUNT,
    DEFAULT_VARY,
    EDIT_LIMITS,
    tune,
)
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result
from kaligen.errors import AimNotMetError


@click.command("tune")
@click.argument("source")
@options.player
@options.path(
    "--audience", "FILE", "Aim at these players' win rate, with the level's offset, not at a bot's."
)
@click.option(
    "--expect",
    multiple=True,
    metavar="[PLAYER:]FIGURE=LOW:HIGH",
    help="A band for a figure, such as near_miss_rate=0.6:1 or greedy:win_rate=0:0.9. Repeatable.",
)
@click.option(
    "--win-rate", metavar="W", help="Short for --expect win_rate=W, such as 0.6 or 0.5:0.7."
)
@click.option("--moves", metavar="M", help="Short for --expect mean_moves=M, such as 30 or 25:35.")
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=LOW:HIGH",
    help="A setting that may change, and its limits or choices. Repeatable. "
    f"[default without --edits: {DEFAULT_VARY}]",
)
@options.number("--edits", *EDIT_LIMITS, "Change at most that many squares of a level's board.")
@click.option(
    "--keep",
    multiple=True,
    metavar="WHAT",
    help="What --edits must leave: targets, knots, pieces, symmetry, or squares such as c3:e5. "
    "Repeatable.",
)
@options.path("--out", "FILE", "The new profile or level.", required=True)
@options.report_folder("--report")
@options.number(
    "--count",
    *COUNT_LIMITS,
    f"Fresh games that confirm the result; the search scales with it. [default: {DEFAULT_COUNT}]",
)
@options.question("seed set level jobs scheduler quick no-plots force json")
def command(as_json: bool, **given: Any) -> None:
    """Write the nearest profile or level that meets an aim.

    SOURCE is a profile, a level, or a pack with --level. If the aim cannot be met, --out is not
    written: it says what can be reached, and exits 1.

    \b
    Example:
      kaligen tune normal --player casual --win-rate 0.5 --vary spawn.rate=1:5 --out even.yaml
      kaligen tune normal --expect mean_drag=0:9 --vary max_moves=15:60 --out brisk.yaml
      kaligen tune boss.yaml --win-rate 0.35 --edits 5 --keep targets --out boss2.yaml
    """
    prepare_folder(given.get("report"))
    result = tune(**given)
    page, out = result.write(), given["out"]
    kind = "level" if result.level else "profile"
    lines = [f"{kind.title()}: {out}" if result.met else f"No {kind} was written."]
    if result.closest_file:
        lines.append(f"The closest: {page.with_name(result.closest_file)}")
    data = result.data | {"out": str(out) if result.met else None, "report": str(page)}
    print_result(as_json, data, lambda: [*result.summary(), *lines, f"Report: {page}"])
    if not result.met:
        click.get_current_context().exit(AimNotMetError.exit_status)
