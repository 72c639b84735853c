from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.formats.limits import MAX_LEVELS

_COUNT, _QUICK_COUNT = 2000, 200
_FEWEST_LEVELS = 50


@click.command("sweep")
@click.argument("profile")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=LOW:HIGH",
    help="A setting and its range. Give it once for curves, twice for a heat map.",
)
@click.option(
    "--steps",
    type=click.IntRange(2, 100),
    metavar="N",
    help="Values of each setting. [default: 9, or every value of a short whole range]",
)
@click.option(
    "--players", "--player", default="casual", metavar="A,B", help="Who plays. [default: casual]"
)
@click.option(
    "--count",
    type=click.IntRange(1, MAX_LEVELS),
    metavar="N",
    help=f"Levels at each point. [default: {_COUNT}; fewer with many --games]",
)
@click.option(
    "--games",
    type=click.IntRange(1, 1_000_000),
    default=1,
    metavar="N",
    help="Games on each level. [default: 1]",
)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="[default: a new folder under reports/]"
)
@options.seed
@options.settings
@options.jobs
@options.scheduler
@options.quick
@options.no_plots
@options.force
@options.as_json
def command(
    profile: str,
    vary: tuple[str, ...],
    steps: int | None,
    players: str,
    count: int | None,
    games: int,
    out: Path | None,
    seed: Seed,
    settings: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    quick: bool,
    no_plots: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Map one or two settings against the results.

    Gives the win rate, score and game length at each point, and points out cliffs.

    \b
    Example:
      kaligen sweep normal --vary spawn.rate=1:5 --vary targets.count=1:5
    """
    from kaligen.formats.flags import parse_vary
    from kaligen.formats.profile import load_profile

    loaded, varied = load_profile(profile, settings), parse_vary(vary)

    from kaligen.balance.sweep import SweepRequest, sweep
    from kaligen.formats.csv_text import table_text
    from kaligen.measure.trials import affordable
    from kaligen.players import load_players
    from kaligen.report import terminal
    from kaligen.report.results import ResultFolder
    from kaligen.report.sweep import TABLE, sweep_report, sweep_summary
    from kaligen.workers import open_workers

    cast = load_players(players)
    if count is None:
        count = min(affordable(_COUNT, player, seconds=10) for player in cast)
        count = count * _QUICK_COUNT // _COUNT if quick else count
        count = max(count // games, min(count, _FEWEST_LEVELS), 2)
    request = SweepRequest(loaded, varied, cast, count, games, steps, seed)
    folder = ResultFolder("sweep", [TABLE], out, force)
    folder.check(request.to_data())
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        result = sweep(request, workers, progress)

    data, plots = result.to_data(), not (quick or no_plots)
    table = {TABLE: table_text(data["results"])}
    report = folder.write(loaded.name, data, sweep_report(result), table, plots)
    if as_json:
        console.print_json(data | {"report": str(report)})
    else:
        terminal.show(*sweep_summary(result), f"Report: {report}")
