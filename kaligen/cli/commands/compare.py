from pathlib import Path
from typing import Any

import click

from kaligen.cli import console, options
from kaligen.formats.limits import MAX_LEVELS

MAX_GAMES = 1_000_000


@click.command("compare")
@click.argument("first", metavar="A")
@click.argument("second", metavar="B")
@click.option(
    "--players", metavar="A,B", help="Who plays. [default: a stored run's, or novice,casual,greedy]"
)
@click.option(
    "--games",
    type=click.IntRange(1, MAX_GAMES),
    metavar="N",
    help="Games per level and player. [default: 5 on a profile, 200 on levels]",
)
@click.option(
    "--count",
    type=click.IntRange(1, MAX_LEVELS),
    metavar="N",
    help="Levels from each profile. [default: 2000]",
)
@options.seed
@options.settings
@options.level
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="The report's folder. [default: a new numbered one under reports/]",
)
@options.quick
@options.no_plots
@options.force
@options.jobs
@options.scheduler
@options.as_json
def command(
    first: str,
    second: str,
    players: str | None,
    out: Path | None,
    no_plots: bool,
    force: bool,
    jobs: int | None,
    scheduler: str | None,
    as_json: bool,
    **asked: Any,
) -> None:
    """Say what differs between two sources or stored runs, with intervals.

    A and B are each a profile, a level, a pack, a folder of these, or a folder that simulate wrote.

    \b
    Example:
      kaligen compare normal workshop.yaml
      kaligen compare reports/0001 reports/0002
    """
    from kaligen.balance.compare.differences import compare
    from kaligen.balance.compare.sides import Sampling, choose_players, load_pairs, play_sides
    from kaligen.formats.json_text import json_page
    from kaligen.formats.output import check_writable, next_numbered_folder
    from kaligen.report import compare as views
    from kaligen.report.files import MARKDOWN, PAGE, write_report
    from kaligen.report.terminal import show
    from kaligen.simulate.history import REPORTS
    from kaligen.simulate.stored_run import is_run
    from kaligen.workers import open_workers

    check_writable(out or REPORTS, folder=True)
    if out and is_run(out):
        raise click.UsageError("--out is a run of simulate, whose own report would be lost")
    sampling = Sampling(**asked)
    with console.progress() as progress:
        pairs = load_pairs(first, second, sampling, progress)
        names, playing = choose_players(pairs, players)
        with open_workers(jobs, scheduler) as workers:
            play_sides(pairs, playing, sampling, workers, progress)
    comparisons = [compare(pair, names) for pair in pairs]
    data, plots = views.compare_data(comparisons), not (no_plots or sampling.quick)
    folder = out or next_numbered_folder(REPORTS, "compare")
    beside = {views.DATA: json_page(data)}
    write_report(views.compare_report(comparisons), folder, plots=plots, force=force, beside=beside)
    if as_json:
        console.print_json(data)
    else:
        views.print_comparisons(comparisons)
        show(f"Report: {folder / (PAGE if plots else MARKDOWN)}")
