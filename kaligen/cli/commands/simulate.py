import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.errors import InputError, KaligenError, PlayerError

_ARGUMENTS = "kaligen.simulate.arguments"


class _Resumable(click.Command):
    """It keeps its arguments as they were typed, to print the command that resumes the run."""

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
        _watch(flags, asked)
        return
    folder = out

    def note_folder(found: Path) -> None:
        nonlocal folder
        folder = found

    try:
        from kaligen.simulate.arguments import RunArguments
        from kaligen.simulate.report.printing import run_summary
        from kaligen.simulate.simulation import simulate

        flags.recover(out)
        done = simulate(RunArguments(**asked), flags, out, resume, note_folder)
    except (KeyboardInterrupt, OSError, KaligenError) as stop:
        _say_how_to_go_on(stop, folder, numbered=not out, resumed=resume)
        raise
    flags.print(
        done.summary | ({} if out else {"folder": str(done.folder)}),
        lambda: run_summary(done.run, done.folder, done.changes),
    )


def _watch(flags: Flags, asked: dict[str, Any]) -> None:
    from kaligen.simulate.arguments import RunArguments
    from kaligen.simulate.report.watching import WatchPrinter, event_data
    from kaligen.simulate.watch import open_watch

    context = click.get_current_context()
    for name in ("out", "resume", "table", "replays", "skill_curve", "force", "quick"):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flag = "--" + name.replace("_", "-")
            raise InputError(f"{flag} has no use with --watch, which writes no run. Drop one")
    printer = WatchPrinter()
    with open_watch(RunArguments(**asked), flags) as watch:
        for event in watch.events():
            if flags.as_json:
                console.print_json(event_data(event), indent=None)
            else:
                printer.show(event)


def _say_how_to_go_on(
    stop: BaseException, folder: Path | None, *, numbered: bool, resumed: bool
) -> None:
    """Add the command that resumes the run to the error, unless it would only stop again."""
    from kaligen.formats.quoting import shell_command

    has_begun = folder is not None and os.path.lexists(folder)
    would_recur = isinstance(stop, InputError | PlayerError)
    if isinstance(stop, KeyboardInterrupt) or (has_begun and not would_recur):
        added = ["--out", folder] * (numbered and has_begun) + ["--resume"] * (not resumed)
        typed = click.get_current_context().meta[_ARGUMENTS]
        stop.add_note(
            f"To finish the run: {shell_command(['kaligen', 'simulate', *added, *typed])}"
        )
