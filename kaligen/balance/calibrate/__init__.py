"""Which skill matches people's results."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from kaligen.engine.seeds import Seed
from kaligen.options import AnyPath, Options, checked_number, checked_path

if TYPE_CHECKING:
    from kaligen.balance.calibrate.analytics.columns import Columns
    from kaligen.balance.calibrate.analytics.level_names import LevelBy
    from kaligen.balance.calibrate.inputs import Files
    from kaligen.balance.calibrate.result import CalibrationResult
    from kaligen.generate.loading import Playable

COUNT_LIMITS, GAME_LIMITS = (1, None), (2, None)
DEFAULT_COUNT = 100


def calibrate(
    files: "Files",
    *,
    levels: "Playable | None" = None,
    columns: "Columns | None" = None,
    level_by: "LevelBy | None" = None,
    events: str | Iterable[str] | None = None,
    count: int = DEFAULT_COUNT,
    games: int | None = None,
    out: AnyPath | None = None,
    seed: Seed = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    move_timeout: float | None = None,
    no_plots: bool = False,
    force: bool = False,
) -> "CalibrationResult":
    """Find the bot skill that matches people's results, and fit an audience to them.

    `files` holds replays or, with `levels`, tables of attempts. A table may be a DataFrame.
    With replays, `levels` leaves out the games on other levels and on older versions.
    `columns` names a table's columns by their roles, as in `{"level": "stage"}`.
    `events` names the events that start and end a game, if their names do not tell.
    """
    options = Options(
        seed,
        jobs=jobs,
        scheduler=scheduler,
        move_timeout=move_timeout,
        no_plots=no_plots,
        force=force,
    )
    count = checked_number("count", count, COUNT_LIMITS) or DEFAULT_COUNT
    games, path = checked_number("games", games, GAME_LIMITS), checked_path("out", out)

    # Only now, so that a bad argument is refused without loading the engine.
    from kaligen.balance.calibrate.inputs import read_evidence
    from kaligen.balance.calibrate.method import run_calibration
    from kaligen.balance.calibrate.request import CalibrationRequest
    from kaligen.balance.calibrate.result import CalibrationResult
    from kaligen.store.result_kinds import CALIBRATION, PLAYTEST_GAMES, PLAYTEST_LEVELS
    from kaligen.store.results import ResultFolder, same_facts

    evidence = read_evidence(files, levels, columns, level_by, events, count, options)
    request = CalibrationRequest(evidence, options.seed, games)
    is_playtest = any(game.is_by_a_person for game in evidence.games)
    tables = (PLAYTEST_LEVELS, PLAYTEST_GAMES) if is_playtest else ()
    folder = ResultFolder(
        CALIBRATION, path, "calibration", same_facts(request.known_data()), tables
    )
    folder.check(options.force)
    with options.working() as (workers, progress):
        return CalibrationResult(run_calibration(request, workers, progress), folder, options)
