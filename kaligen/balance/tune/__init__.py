"""Finding the profile or level nearest the original that meets an aim."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from kaligen.caller import argument
from kaligen.engine.level import MAX_MOVES, Level
from kaligen.engine.seeds import Seed
from kaligen.errors import ArgumentsError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.options import (
    AnyPath,
    Options,
    Picks,
    Settings,
    checked_number,
    checked_path,
    checked_texts,
)

if TYPE_CHECKING:
    from kaligen.balance.funnel.file import AnyAudience
    from kaligen.balance.tune.result import TuneResult
    from kaligen.formats.expect import Expected
    from kaligen.formats.flags import Band, Varied
    from kaligen.generate.loading import Playable
    from kaligen.players import Player

EDIT_LIMITS, COUNT_LIMITS = (1, 50), (100, MAX_LEVELS)
DEFAULT_VARY = "spawn.rate=0.5:10"
DEFAULT_COUNT = 40_000
DEFAULT_PLAYER = "casual"

_QUICK_COUNT = 2000


def tune(
    source: "Playable",
    win_rate: "Band | None" = None,
    *,
    expect: "Expected | None" = None,
    player: AnyPath = DEFAULT_PLAYER,
    audience: "AnyAudience | None" = None,
    moves: "Band | None" = None,
    vary: "Varied | None" = None,
    edits: int | None = None,
    keep: str | Iterable[str] | None = None,
    out: AnyPath | None = None,
    report: AnyPath | None = None,
    count: int | None = None,
    seed: Seed = 0,
    settings: Settings | None = None,
    level: Picks | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    quick: bool = False,
    no_plots: bool = False,
    force: bool = False,
) -> "TuneResult":
    """Find the nearest profile or level that meets an aim.

    `expect` gives bands for any figures, as in a plan. `win_rate` and `moves` are short forms of
    it, each a point or a `(low, high)` band. An aim that cannot be met is no error: the result's
    `met` is then False, and it holds the closest that was found.

    With `audience`, which is as for `funnel`, the win rate is theirs, with the level's offset.
    """
    from kaligen.balance.funnel.file import checked_audience
    from kaligen.balance.sources import load_subject
    from kaligen.balance.tune.keep import parse_keep
    from kaligen.formats.expect import Expect, parse_expect
    from kaligen.formats.flags import parse_span, parse_vary, parse_win_rate
    from kaligen.formats.values import Number

    options = Options(seed, settings, level, jobs, scheduler, move_timeout, quick, no_plots, force)
    edits = checked_number("edits", edits, EDIT_LIMITS)
    count = checked_number("count", count, COUNT_LIMITS)
    path, report_path = checked_path("out", out), checked_path("report", report)
    keep = checked_texts("keep", keep)
    if keep and not edits:
        raise ArgumentsError(
            f"{argument('keep')} says what {argument('edits')} must leave as it is; give that too"
        )
    if audience is not None and player != DEFAULT_PLAYER:
        raise ArgumentsError(
            f"give {argument('player')} or {argument('audience')}, not both: a bot of the "
            "audience's skill plays for it"
        )
    people = None if audience is None else checked_audience(audience)
    varied = parse_vary(() if vary is None else vary, choices=True)
    if not (varied or edits):
        varied = parse_vary(DEFAULT_VARY)
    expects, kept = parse_expect(expect), parse_keep(keep)
    if win_rate is not None:
        expects.append(Expect("win_rate", parse_win_rate(win_rate)))
    if moves is not None:
        expects.append(Expect("mean_moves", parse_span("moves", moves, Number(0, MAX_MOVES))))
    if not expects:
        raise ArgumentsError(f"{argument('win_rate')} or {argument('expect')} must give an aim")
    subject, written, original = load_subject(source, options)

    # These are imported only now, so that bad input is refused without loading the engine.
    from kaligen.balance.search.aim import Aim, goals_of
    from kaligen.balance.tune.method import run_tune
    from kaligen.balance.tune.request import TuneRequest
    from kaligen.balance.tune.result import TuneResult
    from kaligen.balance.tune.stand_in import StandIn
    from kaligen.balance.tune.tuned_file import TunedFile
    from kaligen.store.result_kinds import CLOSEST_FILE, TUNE
    from kaligen.store.results import ResultFolder, same_request

    stand_in = StandIn.of(people, subject) if people else None
    bot = stand_in.player if stand_in else options.player(player)
    with options.limiting_moves():
        goals = goals_of(expects, bot)
    count = count or min(_default_count(goal.player, options.quick) for goal in goals)
    aim = Aim.of(bot, (replace(goal, count=count) for goal in goals))
    if stand_in:
        stand_in, aim = stand_in.taking(aim)
    request = TuneRequest(
        subject, varied, aim, count, options.seed, written, edits or 0, kept, stand_in
    )
    file = TunedFile(path, request, original)
    label = f"tune-{subject.name}"
    closest = (CLOSEST_FILE,) if isinstance(subject, Level) else ()
    folder = ResultFolder(TUNE, report_path, label, same_request(request.to_data()), closest)
    file.check(options.force, folder)
    with options.working() as (workers, progress):
        return TuneResult(run_tune(request, workers, progress), file, folder, options)


def _default_count(player: "Player", quick: bool) -> int:
    """A slow player gets fewer games."""
    from kaligen.measure.trials import affordable

    if quick:
        return affordable(_QUICK_COUNT, player, seconds=10)
    return affordable(DEFAULT_COUNT, player, seconds=100)
