"""What one or two settings do to the results."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.formats.limits import MAX_LEVELS
from kaligen.options import AnyPath, Options, Picks, Settings, checked_number, checked_path

if TYPE_CHECKING:
    from kaligen.balance.sweep.result import SweepResult
    from kaligen.formats.flags import Varied
    from kaligen.generate.loading import Playable
    from kaligen.players import Player

STEP_LIMITS, COUNT_LIMITS, GAME_LIMITS = (2, 100), (1, MAX_LEVELS), (1, 1_000_000)
DEFAULT_COUNT = 2000

_QUICK_COUNT = 200
_FEWEST_LEVELS = 50


def sweep(
    source: "Playable",
    vary: "Varied",
    *,
    steps: int | None = None,
    players: AnyPath | Iterable[AnyPath] = "casual",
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
) -> "SweepResult":
    """Map one or two settings of a profile or a level against the results.

    `vary` gives each setting its range or its choices, as in `{"spawn.rate": (1, 5)}`.
    """
    from kaligen.balance.sources import load_subject
    from kaligen.formats.flags import parse_vary

    options = Options(seed, settings, level, jobs, scheduler, move_timeout, quick, no_plots, force)
    steps = checked_number("steps", steps, STEP_LIMITS)
    count = checked_number("count", count, COUNT_LIMITS)
    games = checked_number("games", games, GAME_LIMITS)
    path, varied = checked_path("out", out), parse_vary(vary, choices=True)
    subject = load_subject(source, options).subject

    # Only now, so that bad input is refused without loading the engine.
    from kaligen.balance.sweep.method import run_sweep
    from kaligen.balance.sweep.request import SweepRequest
    from kaligen.balance.sweep.result import SweepResult
    from kaligen.store.result_kinds import SWEEP
    from kaligen.store.results import ResultFolder, same_request

    bots = options.players(players)
    if count is None:
        is_sized = isinstance(subject, Level) and games
        count = 1 if is_sized else _default_count(bots, games or 1, options.quick)
    request = SweepRequest(subject, varied, bots, count, games or 1, steps, options.seed)
    folder = ResultFolder(SWEEP, path, f"sweep-{subject.name}", same_request(request.to_data()))
    folder.check(options.force)
    with options.working() as (workers, progress):
        return SweepResult(run_sweep(request, workers, progress), folder, options)


def _default_count(players: Sequence["Player"], games: int, quick: bool) -> int:
    """Fewer levels for a slow player, and fewer with many games on each."""
    from kaligen.measure.trials import affordable

    count = min(affordable(DEFAULT_COUNT, player, seconds=10) for player in players)
    count = count * _QUICK_COUNT // DEFAULT_COUNT if quick else count
    return max(count // games, min(count, _FEWEST_LEVELS), 2)
