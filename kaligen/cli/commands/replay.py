from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.errors import AimNotMetError, InputError
from kaligen.formats.problems import refusal


@click.command("replay")
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "--level",
    "level",
    multiple=True,
    metavar="N|NAME",
    help="Only that replay, counting from 1, a range such as 2:5, or those of the level with that "
    "name. Repeatable.",
)
@options.path("--out", "FILE", "Write the viewer as an .html page.")
@options.shared("force json")
def command(flags: Flags, files: tuple[Path, ...], out: Path | None) -> None:
    """Play replays through the engine, and show them.

    Exits with 1 if a stored result differs from the engine's, and with 2 if an action is illegal.

    \b
    Example:
      kaligen replay reports/0001/replays.jsonl --level 1 --out game.html
    """
    from kaligen import wording
    from kaligen.formats.recordings import load_recordings
    from kaligen.formats.replay import play_replay, result_problems
    from kaligen.report import replay_views, terminal
    from kaligen.store.output import write_file

    replays = load_recordings(files, flags.picks)
    if out:
        _check_page(out, len(replays), replay_views.MAX_REPLAYS_A_PAGE)
    results = [play_replay(replay).result() for replay in replays]
    if out:
        write_file(out, replay_views.replay_page(replays), flags.force)
    if flags.as_json:
        for result in results:
            console.print_json(result, indent=None)
    elif out:
        terminal.show(f"Wrote {wording.counted(len(replays), 'replay')} to {out}")
    else:
        terminal.show_texts(replay_views.replay_texts(replays))
    if faults := list(filter(None, map(result_problems, replays, results))):
        lines = [str(problem) for problems in faults for problem in problems]
        heading = f"the stored result differs in {len(faults):,} of {len(replays):,} replays"
        raise AimNotMetError("\n  ".join([heading, *lines]))


def _check_page(out: Path, replays: int, most: int) -> None:

    if out.suffix.lower() not in (".html", ".htm"):
        raise refusal(f"--out {out}: the name must end in .html")
    if replays > most:
        raise InputError(
            f"{replays:,} replays are more than the {most:,} that one page holds. "
            "Choose some with --level"
        )
