"""Who finishes a pack, and where the rest leave."""

from typing import TYPE_CHECKING

from kaligen.engine.seeds import Seed
from kaligen.formats.problems import refusal
from kaligen.options import AnyPath, Options, Picks, Settings, checked_number, checked_path

if TYPE_CHECKING:
    from kaligen.balance.funnel.file import AnyAudience
    from kaligen.balance.funnel.result import FunnelResult
    from kaligen.generate.loading import Playable

COUNT_LIMITS, GAME_LIMITS = (1, None), (1, 10_000_000)
DEFAULT_COUNT = 30


def funnel(
    pack: "Playable",
    *,
    audience: "AnyAudience | None" = None,
    count: int = DEFAULT_COUNT,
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
) -> "FunnelResult":
    """Send a simulated audience through a pack's levels in order, and see who finishes.

    `audience` is an audience file, a mapping with that file's keys, or the result of `calibrate`.
    """
    from kaligen.balance.funnel.file import checked_audience
    from kaligen.balance.sources import named_by_folder, source_text

    options = Options(seed, settings, level, jobs, scheduler, move_timeout, quick, no_plots, force)
    count = checked_number("count", count, COUNT_LIMITS) or DEFAULT_COUNT
    games, path = checked_number("games", games, GAME_LIMITS), checked_path("out", out)
    people = checked_audience(audience)
    source, *others = options.sources([pack], count)
    if others:
        found = f"{source_text(pack)} holds {len(others) + 1} sources"
        raise refusal(f"{found}; give one pack or folder of levels")

    from kaligen.balance.funnel.method import run_funnel
    from kaligen.balance.funnel.request import FunnelRequest
    from kaligen.balance.funnel.result import FunnelResult
    from kaligen.store.result_kinds import FUNNEL
    from kaligen.store.results import ResultFolder, same_request

    source = named_by_folder(source)
    request = FunnelRequest(source, people, options.seed, games, quick=options.quick)
    folder = ResultFolder(FUNNEL, path, f"funnel-{source.name}", same_request(request.to_data()))
    folder.check(options.force)
    with options.working() as (workers, progress):
        return FunnelResult(run_funnel(request, workers, progress), folder, options)
