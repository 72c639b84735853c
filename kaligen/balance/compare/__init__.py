"""What differs between two sources or stored runs."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from kaligen.caller import argument
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.options import AnyPath, Options, Picks, Settings, checked_number, checked_path

if TYPE_CHECKING:
    from kaligen.balance.compare.result import CompareResult
    from kaligen.figures import Scope
    from kaligen.generate.loading import Playable

COUNT_LIMITS, GAME_LIMITS = (1, MAX_LEVELS), (1, 1_000_000)
# A profile's noise is mostly the spread between its levels, so it gets many levels and few games.
DEFAULT_COUNT = 2000
DEFAULT_GAMES: dict["Scope", int] = {"population": 5, "these_levels": 200}

_QUICK_COUNT = 300
_QUICK_GAMES: dict["Scope", int] = {"population": 2, "these_levels": 20}


def compare(
    first: "Playable",
    second: "Playable",
    *,
    players: AnyPath | Iterable[AnyPath] | None = None,
    games: int | None = None,
    count: int | None = None,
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
) -> "CompareResult":
    """Say what differs between two sources or stored runs. Changes are the second less the first.

    Without `players`, those of a stored run play, or else novice, casual and greedy.
    """
    options = Options(seed, settings, level, jobs, scheduler, move_timeout, quick, no_plots, force)
    count = checked_number("count", count, COUNT_LIMITS)
    games = checked_number("games", games, GAME_LIMITS)
    path = checked_path("out", out)

    # These are imported only now, so that bad input is refused without loading the engine.
    from kaligen.balance.compare.method import may_be_same, run_comparisons
    from kaligen.balance.compare.request import CompareRequest, choose_players, refuse_run_folder
    from kaligen.balance.compare.result import CompareResult
    from kaligen.balance.compare.sides import load_sides, pair_sides
    from kaligen.store.result_kinds import COMPARISON
    from kaligen.store.results import ResultFolder

    refuse_run_folder(path)
    levels = count or (_QUICK_COUNT if options.quick else DEFAULT_COUNT)
    sides = load_sides(first, second, levels, options)
    are_stored = [side.is_stored for each in sides for side in each]
    if all(are_stored) and (count or games):
        unused = f"{argument('count')} and {argument('games')}"
        raise InputError(f"both sides are stored runs, so {unused} have no use")
    if any(are_stored) and (options.overrides or options.picks):
        unused = f"{argument('settings')} and {argument('level')}"
        raise InputError(f"{unused} apply to both sides, and a stored run cannot take them")
    pairs = pair_sides(*sides)
    names, bots = choose_players(pairs, players, options)
    usual = _QUICK_GAMES if options.quick else DEFAULT_GAMES
    request = CompareRequest(pairs, names, bots, dict.fromkeys(usual, games) if games else usual)
    folder = ResultFolder(COMPARISON, path, "compare", partial(may_be_same, request))
    folder.check(options.force)
    with options.working() as (workers, progress):
        return CompareResult(run_comparisons(request, workers, progress), folder, options)
