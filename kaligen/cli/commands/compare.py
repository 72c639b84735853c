from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.formats.limits import MAX_LEVELS

MAX_GAMES = 1_000_000


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--players", metavar="A,B", help="Who plays. [default: a stored run's, or novice,casual,greedy]"
)
@options.number(
    "--games", 1, MAX_GAMES, "Games per level and player. [default: 5 on a profile, 200 on levels]"
)
@options.number("--count", 1, MAX_LEVELS, "Levels from each profile. [default: 2000]")
@options.report_folder()
@options.shared("seed set level quick no-plots force jobs scheduler json")
def command(
    flags: Flags,
    first: str,
    second: str,
    players: str | None,
    games: int | None,
    count: int | None,
    out: Path | None,
) -> None:
    """Say what differs between two sources or stored runs, with intervals.

    A and B are each a profile, a level, a pack, a folder of these, or a folder that simulate wrote.

    \b
    Example:
      kaligen compare normal workshop.yaml
      kaligen compare reports/0001 reports/0002
    """
    from kaligen.balance.compare.method import compare
    from kaligen.balance.compare.report import compare_data, compare_report, compare_summary
    from kaligen.balance.compare.sides import Sampling, choose_players, load_pairs, play_sides
    from kaligen.simulate.stored_run import is_run

    if out and is_run(out):
        raise click.UsageError("--out is a run of simulate, whose own report would be lost")
    sampling = Sampling(count, games, flags.seed, flags.overrides, flags.picks, flags.quick)
    with flags.output() as output:
        folder = output.folder(out or output.numbered("compare"), "comparison")
        with flags.working() as (workers, progress):
            pairs = load_pairs(first, second, sampling, progress)
            names, playing = choose_players(pairs, players)
            play_sides(pairs, playing, sampling, workers, progress)
        comparisons = [compare(pair, names) for pair in pairs]
        data = compare_data(comparisons)
        page = flags.write_report(folder, data, compare_report(comparisons))
    flags.print(data, lambda: [*compare_summary(comparisons), f"Report: {page}"])
