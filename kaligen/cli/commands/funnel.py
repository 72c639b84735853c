from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.formats.problems import refusal


@click.command("funnel")
@click.argument("pack")
@options.path("--audience", "FILE", "The players' skill and patience. [default: a built-in guess]")
@options.count(30)
@options.number(
    "--games",
    1,
    10_000_000,
    "Bot games on each level, shared among the skills. [default: by the number of levels]",
)
@options.report_folder()
@options.shared("seed set level jobs scheduler quick no-plots force json")
def command(
    flags: Flags, pack: str, audience: Path | None, count: int, games: int | None, out: Path | None
) -> None:
    """Predict who finishes a pack, and where the rest leave.

    Sends a simulated audience through the levels of PACK in order. `calibrate` fits an
    audience to your players' results.

    \b
    Example:
      kaligen funnel levels/campaign --audience audience.yaml --out reports/funnel
    """
    from kaligen.balance.funnel.file import load_audience

    people = load_audience(audience)
    source, *others = flags.sources([pack], count)
    if others:
        raise refusal(f"{pack} holds {len(others) + 1} sources; give one pack or folder of levels")

    from kaligen.balance.funnel.method import FunnelRequest, funnel
    from kaligen.balance.funnel.report import TABLE, funnel_report, funnel_summary
    from kaligen.balance.sources import named_by_folder
    from kaligen.formats.syntax.csv_text import table_text
    from kaligen.store.results import result_folder

    source = named_by_folder(source)
    request = FunnelRequest(source, people, flags.seed, games, quick=flags.quick)
    with flags.output() as output:
        folder = result_folder(output, out, "funnel", source.name, request.to_data())
        folder.refuse_in_the_way([TABLE])
        with flags.working() as (workers, progress):
            result = funnel(request, workers, progress)
        data = result.to_data()
        table = {TABLE: table_text(data["levels"])}
        page = flags.write_report(folder, data, funnel_report(result), table)
    flags.print(data | {"report": str(page)}, lambda: [*funnel_summary(result), f"Report: {page}"])
