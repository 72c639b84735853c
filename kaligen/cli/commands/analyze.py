from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MAX_RANKS
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal

_PARTS = ("mechanics", "scoring", "farming", "variety", "limits", "losses", "squares")
_GAMES, _QUICK_GAMES = 20_000, 1000
_GAMES_A_LEVEL = 10
_FEWEST_LEVELS = 50
# Every game's row is kept in memory, twice over.
_MOST_GAMES = 2_000_000
_SQUARE_GAMES, _QUICK_SQUARE_GAMES = 4000, 300
# A map takes seconds, so few levels get one unless maps are asked for.
_MAPPED_LEVELS, _MOST_MAPPED_LEVELS = 3, 100


@click.command("analyze")
@click.argument("source")
@options.player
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
@options.number(
    "--count",
    1,
    MAX_LEVELS,
    f"Levels from a profile. [default: {_GAMES // _GAMES_A_LEVEL}; fewer with many --games]",
)
@options.number(
    "--games", 1, _MOST_GAMES, f"Games on each level. [default: enough for {_GAMES} in all]"
)
@options.report_folder()
@options.shared("seed set level jobs scheduler quick no-plots force json")
def command(
    flags: Flags,
    source: str,
    player: str,
    only: tuple[str, ...],
    percentiles: str | None,
    count: int | None,
    games: int | None,
    out: Path | None,
) -> None:
    """Judge the scoring, weigh each mechanic, and say why games are lost.

    Also shows how varied the levels are, where move limits and ranks could go, and what each
    knot, piece and target of a level is worth.

    \b
    Examples:
      kaligen analyze boss.yaml --only losses --only squares
      kaligen analyze normal --player casual --percentiles 25,50,90
    """
    from kaligen import wording
    from kaligen.balance.analyze.method import AnalyzeRequest, affordable_on, analyze
    from kaligen.balance.analyze.report import analysis_extras, analysis_report, analysis_summary
    from kaligen.measure.ranks import DEFAULT_PERCENTILES
    from kaligen.measure.trials import affordable
    from kaligen.players import load_player
    from kaligen.store.results import result_folder

    ranks = DEFAULT_PERCENTILES if percentiles is None else _read_percentiles(percentiles)
    bot = load_player(player)
    budget = affordable(_QUICK_GAMES, bot, 5) if flags.quick else affordable(_GAMES, bot, 30)
    count = count or max(budget // max(games or 0, _GAMES_A_LEVEL), min(_FEWEST_LEVELS, budget))
    flags.recover(out)
    levels, *others = flags.sources([source], count)
    if others:
        names = wording.listed([each.name for each in (levels, *others)])
        raise refusal(f"{source} holds several sources ({names}); name one of them")
    if levels.profile and "squares" in only:
        raise refusal(
            f"--only squares maps a level, and {source} is a profile; "
            "pick one of its levels, as with --level 1"
        )
    square_games = games or affordable(
        _QUICK_SQUARE_GAMES if flags.quick else _SQUARE_GAMES, bot, 3
    )
    if not games and not levels.profile:
        square_games = affordable_on(levels.records(), square_games)
    games = games or max(budget // len(levels), 1)
    if games * len(levels) > _MOST_GAMES:
        raise InputError(
            f"{games:,} games on each of {len(levels):,} levels is more than the {_MOST_GAMES:,} "
            "that an analysis takes; lower --games or --count"
        )
    parts = [part for part in _PARTS if part in only or not only]
    if levels.profile and not only:
        parts.remove("squares")
    mapped = _MOST_MAPPED_LEVELS if only else _MAPPED_LEVELS
    request = AnalyzeRequest(
        levels, bot, games, parts, ranks, flags.quick, flags.seed, square_games, mapped
    )
    with flags.output() as output:
        folder = result_folder(output, out, "analysis", levels.name, request.to_data())
        with flags.working() as (workers, progress):
            result = analyze(request, workers, progress)
        data, extras = result.to_data(), analysis_extras(result, flags.plots)
        page = flags.write_report(folder, data, analysis_report(result, flags.plots), extras)
    flags.print(
        data | {"report": str(page)}, lambda: [*analysis_summary(result), "", f"Report: {page}"]
    )


def _read_percentiles(text: str) -> list[float]:
    from kaligen.formats.values import Number

    try:
        found = sorted({Number(0, 100).read(part.strip(" %")) for part in text.split(",")})
        if len(found) > MAX_RANKS:
            raise ValueError(f"found {len(found)} of them; allowed: at most {MAX_RANKS}")
        if found[0] > 0 and found[-1] < 1:
            raise ValueError(f"percentiles run to 100. Did you mean {100 * found[-1]:g}?")
    except ValueError as error:
        raise refusal(f"--percentiles {text}: {error}") from None
    return found
