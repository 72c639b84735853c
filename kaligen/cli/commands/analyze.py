from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS

_PARTS = ("mechanics", "farming", "variety", "limits")
_GAMES, _QUICK_GAMES = 20_000, 1000
_GAMES_A_LEVEL = 10
_FEWEST_LEVELS = 50
# Every game's row is kept in memory, twice over.
_MOST_GAMES = 2_000_000
_MOST_RANKS = 20


@click.command("analyze")
@click.argument("source")
@click.option("--player", default="casual", metavar="P", help="Who plays. [default: casual]")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(_PARTS, case_sensitive=False),
    help="Only that part. Repeatable.",
)
@click.option(
    "--percentiles",
    metavar="A,B",
    help="Of the player's winning scores, at which ranks start. [default: 25,50,90]",
)
@click.option(
    "--count",
    type=click.IntRange(1, MAX_LEVELS),
    metavar="N",
    help=f"Levels from a profile. [default: {_GAMES // _GAMES_A_LEVEL}; fewer with many --games]",
)
@click.option(
    "--games",
    type=click.IntRange(1, _MOST_GAMES),
    metavar="N",
    help=f"Games on each level. [default: enough for {_GAMES} in all]",
)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="[default: a new folder under reports/]"
)
@options.seed
@options.settings
@options.level
@options.jobs
@options.scheduler
@options.quick
@options.no_plots
@options.force
@options.as_json
def command(
    source: str,
    player: str,
    only: tuple[str, ...],
    percentiles: str | None,
    count: int | None,
    games: int | None,
    out: Path | None,
    seed: Seed,
    settings: tuple[str, ...],
    picks: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    quick: bool,
    no_plots: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Weigh each mechanic, and look for scoring exploits.

    Also shows how varied the levels are, and where move limits and ranks could go.

    \b
    Example:
      kaligen analyze normal --player casual --percentiles 25,50,90
    """
    from kaligen.balance.analyze import AnalyzeRequest, analyze
    from kaligen.formats.problems import printable
    from kaligen.generate.sources import load_sources
    from kaligen.measure.ranks import DEFAULT_PERCENTILES
    from kaligen.measure.trials import affordable
    from kaligen.players import load_player
    from kaligen.report import terminal, wording
    from kaligen.report.analyze import EXTRAS, analysis_extras, analysis_report, analysis_summary
    from kaligen.report.results import ResultFolder
    from kaligen.workers import open_workers

    ranks = DEFAULT_PERCENTILES if percentiles is None else _read_percentiles(percentiles)
    bot = load_player(player)
    budget = affordable(_QUICK_GAMES, bot, 5) if quick else affordable(_GAMES, bot, 30)
    count = count or max(budget // max(games or 0, _GAMES_A_LEVEL), min(_FEWEST_LEVELS, budget))
    levels, *others = load_sources(
        [source], count=count, seed=seed, settings=settings, picks=picks, warn=console.warn
    )
    if others:
        names = wording.listed([each.name for each in (levels, *others)])
        raise InputError(printable(f"{source} holds several sources ({names}); name one of them"))
    games = games or max(budget // len(levels), 1)
    if games * len(levels) > _MOST_GAMES:
        raise InputError(
            f"{games:,} games on each of {len(levels):,} levels is more than the {_MOST_GAMES:,} "
            "that an analysis takes; lower --games or --count"
        )
    parts = [part for part in _PARTS if part in only or not only]
    request = AnalyzeRequest(levels, bot, games, parts, ranks, quick, seed)
    folder = ResultFolder("analysis", EXTRAS, out, force)
    folder.check(request.to_data())
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        result = analyze(request, workers, progress)

    data, plots = result.to_data(), not (quick or no_plots)
    extras = analysis_extras(result, plots)
    report = folder.write(levels.name, data, analysis_report(result, plots), extras, plots)
    if as_json:
        console.print_json(data | {"report": str(report)})
    else:
        terminal.show(*analysis_summary(result), "", f"Report: {report}")


def _read_percentiles(text: str) -> list[float]:
    from kaligen.formats.problems import printable
    from kaligen.formats.values import Number

    try:
        found = sorted({Number(0, 100).read(part.strip(" %")) for part in text.split(",")})
        if len(found) > _MOST_RANKS:
            raise ValueError(f"found {len(found)} of them; allowed: at most {_MOST_RANKS}")
        if found[0] > 0 and found[-1] < 1:
            raise ValueError(f"percentiles run to 100. Did you mean {100 * found[-1]:g}?")
    except ValueError as error:
        raise InputError(printable(f"--percentiles {text}: {error}")) from None
    return found
