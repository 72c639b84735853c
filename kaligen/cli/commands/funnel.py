from typing import Any

import click

from kaligen.balance.funnel import DEFAULT_COUNT, GAME_LIMITS, funnel
from kaligen.cli import options
from kaligen.cli.flags import prepare_folder, print_result


@click.command("funnel")
@click.argument("pack")
@options.path("--audience", "FILE", "The players' skill and patience. [default: a built-in guess]")
@options.count(DEFAULT_COUNT)
@options.number(
    "--games",
    *GAME_LIMITS,
    "Bot games on each level, shared among the skills. [default: by the number of levels]",
)
@options.report_folder()
@options.question("seed set level jobs scheduler quick no-plots force json")
def command(as_json: bool, **given: Any) -> None:
    """Predict who finishes a pack, and where the rest leave.

    Sends a simulated audience through the levels of PACK in order. `calibrate` fits an
    audience to your players' results.

    \b
    Example:
      kaligen funnel levels/campaign --audience audience.yaml --out reports/funnel
    """
    prepare_folder(given.get("out"))
    result = funnel(**given)
    page = result.write()
    data = result.data | {"report": str(page)}
    print_result(as_json, data, lambda: [*result.summary(), f"Report: {page}"])
