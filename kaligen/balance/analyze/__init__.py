"""The questions about the rules that a win rate does not answer."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kaligen.caller import argument
from kaligen.engine.level import MAX_RANKS
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal
from kaligen.options import (
    AnyPath,
    Options,
    Picks,
    Settings,
    as_list,
    bad_argument,
    checked_number,
    checked_path,
    checked_texts,
)

if TYPE_CHECKING:
    from kaligen.balance.analyze.result import AnalyzeResult
    from kaligen.generate.loading import Playable
    from kaligen.generate.sources import Source
    from kaligen.players import Player

PARTS = ("mechanics", "scoring", "farming", "variety", "limits", "losses", "squares")
# Every game's row is kept in memory, and so is that of its twin without a mechanic.
_MOST_GAMES = 2_000_000
COUNT_LIMITS, GAME_LIMITS = (1, MAX_LEVELS), (1, _MOST_GAMES)
DEFAULT_TOTAL_GAMES, DEFAULT_GAMES_A_LEVEL = 20_000, 10

_QUICK_TOTAL_GAMES = 1000
_FEWEST_LEVELS = 50
_SQUARE_GAMES, _QUICK_SQUARE_GAMES = 4000, 300
# A map takes seconds, so few levels get one unless maps are asked for.
_MAPPED_LEVELS, _MOST_MAPPED_LEVELS = 3, 100


def analyze(
    source: "Playable",
    *,
    player: AnyPath = "casual",
    only: str | Iterable[str] | None = None,
    percentiles: str | float | Iterable[float] | None = None,
    count: int | None = None,
    games: int | None = None,
    out: AnyPath | None = None,
    seed: Seed = 0,
    settings: Settings | None = None,
    level: Picks | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    quick: bool = False,
    no_plots: bool = False,
    force: bool = False,
) -> "AnalyzeResult":
    """Judge the scoring, weigh each mechanic, and say why games are lost.

    `only` names some of mechanics, scoring, farming, variety, limits, losses and squares.
    """
    options = Options(seed, settings, level, jobs, scheduler, move_timeout, quick, no_plots, force)
    count = checked_number("count", count, COUNT_LIMITS)
    games = checked_number("games", games, GAME_LIMITS)
    path, asked = checked_path("out", out), _read_parts(only)
    ranks = None if percentiles is None else _read_percentiles(percentiles)

    # These are imported only now, so that bad input is refused without loading the engine.
    from kaligen.balance.analyze.method import run_analysis
    from kaligen.balance.analyze.request import AnalyzeRequest
    from kaligen.balance.analyze.result import AnalyzeResult
    from kaligen.measure.ranks import DEFAULT_PERCENTILES
    from kaligen.store.result_kinds import ANALYSIS, LOSSES_FILE
    from kaligen.store.results import ResultFolder, same_request

    bot = options.player(player)
    total = _total_games(bot, options.quick)
    levels = _load_source(source, count or _default_count(total, games), asked, options)
    request = AnalyzeRequest(
        levels,
        bot,
        games=_games_a_level(levels, games, total),
        parts=asked or [part for part in PARTS if part != "squares" or not levels.profile],
        percentiles=ranks or DEFAULT_PERCENTILES,
        quick=options.quick,
        seed=options.seed,
        square_games=games or _default_square_games(levels, bot, options.quick),
        mapped_levels=_MOST_MAPPED_LEVELS if asked else _MAPPED_LEVELS,
    )
    label = f"analysis-{levels.name}"
    losses = (LOSSES_FILE,) if "losses" in request.parts else ()
    folder = ResultFolder(ANALYSIS, path, label, same_request(request.to_data()), losses)
    folder.check(options.force)
    with options.working() as (workers, progress):
        return AnalyzeResult(run_analysis(request, workers, progress), folder, options)


def _read_parts(only: object) -> list[str]:
    """They come in the report's order, however they were given."""
    asked = [part.lower() for part in checked_texts("only", only)]
    if unknown := [part for part in asked if part not in PARTS]:
        raise bad_argument("only", unknown[0], ", ".join(PARTS))
    return [part for part in PARTS if part in asked]


def _read_percentiles(given: object) -> list[float]:
    from kaligen.formats.values import Number

    text = ",".join(map(str, as_list(given)))
    try:
        found = sorted({Number(0, 100).read(part.strip(" %")) for part in text.split(",")})
        if len(found) > MAX_RANKS:
            raise ValueError(f"found {len(found)} of them; allowed: at most {MAX_RANKS}")
        if found[0] > 0 and found[-1] < 1:
            raise ValueError(f"percentiles run to 100. Did you mean {100 * found[-1]:g}?")
    except ValueError as error:
        raise refusal(f"{argument('percentiles', given)}: {error}") from None
    return found


def _load_source(given: "Playable", count: int, parts: list[str], options: Options) -> "Source":
    from kaligen import wording
    from kaligen.balance.sources import source_text

    levels, *others = options.sources([given], count)
    if others:
        names = wording.listed([each.name for each in (levels, *others)])
        raise refusal(f"{source_text(given)} holds several sources ({names}); name one of them")
    if levels.profile and "squares" in parts:
        raise refusal(
            f"{argument('only', 'squares')} maps a level, and {source_text(given)} is a profile; "
            f"pick one of its levels, as with {argument('level', 1)}"
        )
    return levels


def _total_games(player: "Player", quick: bool) -> int:
    """The default, over all levels together. A slow player gets fewer."""
    from kaligen.measure.trials import affordable

    if quick:
        return affordable(_QUICK_TOTAL_GAMES, player, seconds=5)
    return affordable(DEFAULT_TOTAL_GAMES, player, seconds=30)


def _default_count(total: int, games: int | None) -> int:
    """A profile gives fewer levels when each gets many games."""
    return max(total // max(games or 0, DEFAULT_GAMES_A_LEVEL), min(_FEWEST_LEVELS, total))


def _games_a_level(levels: "Source", games: int | None, total: int) -> int:
    games = games or max(total // len(levels), 1)
    if games * len(levels) > _MOST_GAMES:
        raise InputError(
            f"{games:,} games on each of {len(levels):,} levels is more than the {_MOST_GAMES:,} "
            f"that an analysis takes; lower {argument('games')} or {argument('count')}"
        )
    return games


def _default_square_games(levels: "Source", player: "Player", quick: bool) -> int:
    from kaligen.balance.analyze.method import affordable_on
    from kaligen.measure.trials import affordable

    games = affordable(_QUICK_SQUARE_GAMES if quick else _SQUARE_GAMES, player, seconds=3)
    return games if levels.profile else affordable_on(levels.records(), games)
