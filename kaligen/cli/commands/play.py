import getpass
import threading
import webbrowser
from pathlib import Path

import click
from click.core import ParameterSource

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.errors import InputError


@click.command("play")
@click.argument("source")
@options.count()
@options.game_seed
@options.number("--from-move", 0, None, "SOURCE is a replay: take it over after N of its actions.")
@click.option("--name", help="Who is playing. [default: your login name]")
@options.path(
    "--out",
    "DIR",
    "Games are saved here, in a folder for each name.",
    default="replays",
    show_default=True,
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.number("--port", 0, 65535, "Serve on this port. [default: 5254, or else a free one]")
@click.option("--no-help", is_flag=True, help="Leave out undo and hints.")
@options.path("--export", "FILE", "Serve nothing: write the playtest as one .html file to send.")
@options.shared("level seed set force")
def command(
    flags: Flags,
    source: str,
    count: int,
    game_seed: int | None,
    from_move: int | None,
    name: str | None,
    out: Path,
    no_browser: bool,
    port: int | None,
    no_help: bool,
    export: Path | None,
) -> None:
    """Play levels in the browser, and save each game as a replay.

    An unfinished game is resumed, also after the server has been stopped.

    \b
    Example:
      kaligen play normal --name tester
      kaligen play levels.jsonl --export playtest.html --no-help
      kaligen play reports/0001/replays.jsonl --level 2 --from-move 10
    """
    if export:
        _export(flags, source, count, game_seed, export, not no_help)
        return
    from kaligen.formats.recordings import are_replays
    from kaligen.play import starts
    from kaligen.play.server import address_of, open_server, serve
    from kaligen.play.session import Session, open_replay_folder
    from kaligen.report import terminal

    replays = open_replay_folder(out, _login_name() if name is None else name)
    if are_replays([source], from_move, bool(flags.overrides) or game_seed is not None):
        games = starts.replay_starts(Path(source), flags.picks, from_move or 0)
    else:
        games = starts.level_starts(flags.sources([source], count), game_seed)
    server = open_server(Session(games, replays, flags.seed, helps=not no_help), port)
    click.echo(f"Play at {address_of(server)}")
    terminal.show(f"Games are saved in {replays.folder} as you go. Press Ctrl-C to stop.")
    if not no_browser:
        # A terminal browser would keep this thread, and so never get its page.
        threading.Thread(target=_open_browser, args=[address_of(server)], daemon=True).start()
    serve(server)


def _export(
    flags: Flags, source: str, count: int, game_seed: int | None, path: Path, helps: bool
) -> None:
    from kaligen import wording
    from kaligen.formats.recordings import are_replays
    from kaligen.play.export import export_playtest
    from kaligen.report import terminal

    context = click.get_current_context()
    for name in ("from_move", "name", "out", "port"):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            flag = name.replace("_", "-")
            raise InputError(f"--{flag} is for a game that is served, not for --export")
    if are_replays([source], None, changes_the_game=False):
        raise InputError("--export takes a profile or levels, not replays")
    sources = flags.sources([source], count)
    levels = export_playtest(sources, game_seed, path, helps=helps, force=flags.force)
    terminal.show(f"Wrote a playtest of {wording.counted(levels, 'level')} to {path}")
    terminal.show("Put the files that testers save in a folder, and give it to kaligen calibrate.")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        return "player"


def _open_browser(address: str) -> None:
    if not webbrowser.open(address):
        console.warn("no browser could be started; open the address yourself")
