import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.errors import InputError, KaligenError, PlayerError

if TYPE_CHECKING:
    from kaligen.simulate.request import RunRequest

_ARGUMENTS = "kaligen.simulate.arguments"


class _Resumable(click.Command):
    """Keeps its arguments as they were typed, for the command that resumes."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[_ARGUMENTS] = list(args)
        return super().parse_args(ctx, args)


@click.command("simulate", cls=_Resumable)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--players", metavar="A,B", help="Who plays. [default: novice,casual,greedy]")
@click.option("--games", type=int, metavar="N", help="Games per level and player. [default: 100]")
@click.option("--count", type=int, metavar="N", help="Levels from each profile. [default: 100]")
@click.option(
    "--precision",
    metavar="P",
    help="Pick the levels and games that bring each win rate's interval within P, such as 0.01.",
)
@click.option(
    "--watch",
    is_flag=True,
    help="Print the board, win rates and verdict after each save, until Ctrl-C. Writes nothing.",
)
@options.report_folder()
@click.option(
    "--table",
    type=click.Choice(["csv", "parquet", "none"], case_sensitive=False),
    default="csv",
    show_default=True,
    help="How the row of each game is stored.",
)
@click.option(
    "--replays",
    type=click.Choice(["few", "all"], case_sensitive=False),
    default="few",
    show_default=True,
    help="Keep a telling few replays, or every game's.",
)
@click.option(
    "--skill-curve",
    is_flag=True,
    help="Add win rate against skill, and how much the board, luck and the player matter.",
)
@click.option("--no-solve", is_flag=True, help="Skip the search for each level's verdict.")
@click.option("--resume", is_flag=True, help="Finish an interrupted run.")
@options.shared("seed set level quick no-plots force jobs scheduler json")
def command(flags: Flags, out: Path | None, resume: bool, watch: bool, **asked: Any) -> None:
    """Play levels with bots, and report how hard they are and how they score.

    A SOURCE is a profile, a level file, a pack, or a folder of these.

    \b
    Example:
      kaligen simulate normal --quick
      kaligen simulate levels/normal --players novice,casual,greedy --games 200
      kaligen simulate normal --precision 0.01
      kaligen simulate boss.yaml --watch
    """
    if watch:
        _watch(flags, **asked)
        return
    folder = out
    try:
        from kaligen.simulate.history import changes_since, last_runs, unfinished_run
        from kaligen.simulate.report.printing import run_summary
        from kaligen.simulate.report.sections import run_report_files
        from kaligen.simulate.runner import carry_out
        from kaligen.simulate.sizing import sized
        from kaligen.simulate.summary import summary_of

        flags.recover(out)
        request = _request(flags, **asked)
        with flags.working() as (workers, progress), flags.output() as output:
            if request.precision:
                kept = {f"keep_{name}": asked[name] is not None for name in ("games", "count")}
                request = sized(request, workers, progress, **kept)
            folder = out or (resume and unfinished_run(request)) or output.numbered()
            earlier = last_runs(request, folder)
            run = carry_out(
                request,
                output,
                folder,
                partial(run_report_files, jobs=flags.plot_jobs),
                workers,
                progress,
                plots=flags.plots,
                resume=resume,
            )
    except (KeyboardInterrupt, OSError, KaligenError) as stop:
        _say_how_to_go_on(stop, folder, numbered=not out, resumed=resume)
        raise
    summary = summary_of(run)
    flags.print(
        summary | ({} if out else {"folder": str(folder)}),
        lambda: run_summary(run, folder, changes_since(earlier, summary)),
    )


def _request(
    flags: Flags,
    sources: tuple[str, ...],
    players: str | None,
    games: int | None,
    count: int | None,
    precision: str | None,
    table: Any,
    replays: str,
    skill_curve: bool,
    no_solve: bool,
) -> "RunRequest":
    from kaligen.formats.settings import parse_settings
    from kaligen.generate.sources import DEFAULT_COUNT
    from kaligen.players import load_players
    from kaligen.simulate.request import (
        DEFAULT_GAMES,
        DEFAULT_PLAYERS,
        RunRequest,
        games_per_level,
        quick_games,
        quick_sample,
    )
    from kaligen.simulate.sizing import read_precision

    if precision is not None and flags.quick:
        raise InputError(
            "--quick and --precision both pick the sample. For the rest of --quick, give "
            "--no-plots and --no-solve"
        )
    chosen = load_players(DEFAULT_PLAYERS if players is None else players)
    sample, quick = quick_games(chosen), flags.quick
    if count is None:
        count = min(sample, DEFAULT_COUNT) if quick and not flags.picks else DEFAULT_COUNT
    loaded = flags.sources(sources, count)
    if quick:
        loaded = [quick_sample(source, sample, console.warn) for source in loaded]
    if games is None:
        games = games_per_level(loaded, sample) if quick else DEFAULT_GAMES
    return RunRequest(
        loaded,
        chosen,
        games,
        flags.seed,
        table,
        all_replays=replays == "all",
        solve=not (no_solve or quick),
        skill_curve=skill_curve,
        overrides=parse_settings(flags.overrides),
        picks=flags.picks,
        precision=None if precision is None else read_precision(precision),
    )


def _watch(
    flags: Flags,
    sources: tuple[str, ...],
    players: str | None,
    games: int | None,
    count: int | None,
    precision: str | None,
    no_solve: bool,
    **_: Any,
) -> None:
    from kaligen.formats.syntax.text import is_folder
    from kaligen.generate.sources import DEFAULT_COUNT
    from kaligen.players import load_players
    from kaligen.simulate.report.watching import WatchPrinter, event_data
    from kaligen.simulate.request import DEFAULT_PLAYERS, RunRequest
    from kaligen.simulate.sizing import read_precision
    from kaligen.simulate.watch import PRECISION, Watch, WatchLimits
    from kaligen.simulate.watch_events import Watched
    from kaligen.workers import open_workers

    context = click.get_current_context()
    for name in ("out", "resume", "table", "replays", "skill_curve", "force", "quick"):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} has no use with --watch, which writes no run. Drop one")

    def load() -> Watched:
        found = flags.sources(sources, DEFAULT_COUNT if count is None else count)
        chosen = load_players(DEFAULT_PLAYERS if players is None else players)
        RunRequest(found, chosen, 1 if games is None else games)  # which checks them
        return Watched(found, chosen)

    reach = PRECISION if precision is None else read_precision(precision)
    limits, printer = WatchLimits(reach, games, count, solve=not no_solve), WatchPrinter()
    folders = [path for path in map(Path, sources) if is_folder(path)]
    with open_workers(flags.jobs, flags.scheduler) as workers:
        for event in Watch(load, folders, flags.seed, limits, workers).events():
            if flags.as_json:
                console.print_json(event_data(event), indent=None)
            else:
                printer.show(event)


def _say_how_to_go_on(
    stop: BaseException, folder: Path | None, *, numbered: bool, resumed: bool
) -> None:
    """Only if the same command could get further."""
    from kaligen.formats.quoting import shell_command

    has_begun = folder is not None and os.path.lexists(folder)
    would_recur = isinstance(stop, InputError | PlayerError)
    if isinstance(stop, KeyboardInterrupt) or (has_begun and not would_recur):
        added = ["--out", folder] * (numbered and has_begun) + ["--resume"] * (not resumed)
        typed = click.get_current_context().meta[_ARGUMENTS]
        stop.add_note(
            f"To finish the run: {shell_command(['kaligen', 'simulate', *added, *typed])}"
        )
