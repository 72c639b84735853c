from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.engine.level import Level
from kaligen.formats.limits import MAX_LEVELS

_COUNT, _QUICK_COUNT = 2000, 200
_FEWEST_LEVELS = 50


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
    "--steps", 2, 100, "Values of each setting. [default: 9, or every value of a short whole range]"
)
@click.option(
    "--players", "--player", default="casual", metavar="A,B", help="Who plays. [default: casual]"
)
@options.number(
    "--count",
    1,
    MAX_LEVELS,
    f"Levels of a profile at each point. [default: {_COUNT}; fewer with many --games]",
)
@options.number(
    "--games", 1, 1_000_000, f"Games on each level. [default: 1, or {_COUNT} on a single level]"
)
@options.report_folder()
@options.shared("seed set level jobs scheduler quick no-plots force json")
def command(
    flags: Flags,
    source: str,
    vary: tuple[str, ...],
    steps: int | None,
    players: str,
    count: int | None,
    games: int | None,
    out: Path | None,
) -> None:
    """Map one or two settings against the results.

    SOURCE is a profile, a level, or a pack with --level. Gives the win rate, score and game
    length at each point, and points out cliffs.

    \b
    Example:
      kaligen sweep normal --vary spawn.rate=1:5 --vary targets.count=1:5
      kaligen sweep boss.yaml --vary max_moves=20:60
    """
    from kaligen.cli.subjects import load_subject
    from kaligen.formats.flags import parse_vary

    varied = parse_vary(vary, choices=True)
    loaded = load_subject(source, flags).subject

    from kaligen.balance.sweep.method import SweepRequest, sweep
    from kaligen.balance.sweep.report import TABLE, sweep_report, sweep_summary
    from kaligen.formats.syntax.csv_text import table_text
    from kaligen.measure.trials import affordable
    from kaligen.players import load_players
    from kaligen.store.results import result_folder

    bots = load_players(players)
    if isinstance(loaded, Level) and games:
        count = count or 1
    games = games or 1
    if count is None:
        count = min(affordable(_COUNT, player, seconds=10) for player in bots)
        count = count * _QUICK_COUNT // _COUNT if flags.quick else count
        count = max(count // games, min(count, _FEWEST_LEVELS), 2)
    request = SweepRequest(loaded, varied, bots, count, games, steps, flags.seed)
    with flags.output() as output:
        folder = result_folder(output, out, "sweep", loaded.name, request.to_data())
        with flags.working() as (workers, progress):
            result = sweep(request, workers, progress)
        data = result.to_data()
        table = {TABLE: table_text(data["results"])}
        page = flags.write_report(folder, data, sweep_report(result), table)
    flags.print(data | {"report": str(page)}, lambda: [*sweep_summary(result), f"Report: {page}"])
