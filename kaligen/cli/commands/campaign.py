from typing import Any

import click

from kaligen.cli import options
from kaligen.cli.flags import print_result
from kaligen.errors import AimNotMetError
from kaligen.formats.problems import printable


@click.command()
@click.argument("plan", metavar="PLAN", type=options.PATH)
@options.path(
    "--out",
    "DIR",
    "The campaign's folder. Levels there that still fit are kept. [default: levels/PLAN]",
)
@click.option(
    "--redo",
    multiple=True,
    metavar="N",
    help="Find another level for that slot, for slots 3:5, or for all. Repeatable.",
)
@click.option(
    "--remeasure",
    is_flag=True,
    help="After an edit by hand: keep every level as it is, and bring the other files up to date.",
)
@click.option(
    "--mend",
    is_flag=True,
    help="Ease the frozen levels that break the plan's funnel, each by the least change.",
)
@options.own_seed("Any number or text, for the levels still to be found. [default: the plan's]")
@options.question("set no-plots jobs scheduler force json")
def command(as_json: bool, **given: Any) -> None:
    """Write an ordered pack that follows a difficulty curve.

    Every level is proved solvable, and carries its par, win rate and rank thresholds. If a slot
    cannot be filled, the rest go to levels.partial.jsonl and the exit status is 1.

    \b
    Example:
      kaligen campaign configs/campaign.yaml --out levels/campaign
      kaligen campaign configs/campaign.yaml --out levels/campaign --redo 17
    """
    from kaligen.balance.campaign.request import campaign_request

    request = campaign_request(**given)
    from kaligen.balance.campaign.result import write_campaign

    result, page = write_campaign(request)
    pack = result.pack_name and str(request.out / result.pack_name)
    written = f"Wrote {pack or request.out} ({result.changes}), with {page.name} beside it."
    data = {"out": str(request.out), "pack": pack} | result.data
    print_result(as_json, data, lambda: [*result.summary(), written])
    if result.shortfall:
        rest = f" The other levels are in {pack}, and a rerun keeps them" if pack else ""
        raise AimNotMetError(printable(f"{result.shortfall}{rest}"))
    if result.missed_funnel:
        raise AimNotMetError(f"{result.missed_funnel}. The levels were written all the same")
