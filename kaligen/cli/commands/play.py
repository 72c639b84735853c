import getpass
import threading
import webbrowser
from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError


@click.command("play")
@click.argument("source")
@options.count(100)
@options.level
@options.seed
@options.settings
@options.game_seed
@click.option(
    "--from-move",
    type=click.IntRange(min=0),
    metavar="N",
    help="SOURCE is a replay: take it over after N of its actions.",
)
@click.option("--name", help="Who is playing. [default: your login name]")
@click.option(
    "--out",
    type=options.PATH,
    default="replays",
    show_default=True,
    metavar="DIR",
    help="Games are saved here, in a folder for each name.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(
    source: str,
    count: int,
    picks: tuple[str, ...],
    seed: Seed,
    settings: tuple[str, ...],
    game_seed: int | None,
    from_move: int | None,
    name: str | None,
    out: Path,
    no_browser: bool,
) -> None:
    """Play levels in the browser, and save each game as a replay.

    \b
    Example:
      kaligen play normal --name tester
      kaligen play reports/0001/replays.jsonl --level 2 --from-move 10
    """
    from kaligen.formats.profile import is_builtin
    from kaligen.formats.text import missing_file
    from kaligen.play import starts
    from kaligen.play.server import address_of, open_server, serve
    from kaligen.play.session import Session, open_replay_folder
    from kaligen.report import terminal

    replays = open_replay_folder(out, _login_name() if name is None else name)
    if starts.holds_replays(source):
        if settings or game_seed is not None:
            raise InputError("--set and --game-seed cannot change a recorded game")
        games = starts.replay_starts(Path(source), picks, from_move or 0)
    elif from_move is not None:
        if not is_builtin(source) and not Path(source).exists():
            raise missing_file(Path(source))
        raise InputError("--from-move needs a replay, not a profile or levels")
    else:
        from kaligen.generate.sources import load_sources

        sources = load_sources(
            [source], count=count, seed=seed, settings=settings, picks=picks, warn=console.warn
        )
        games = starts.level_starts(sources, game_seed)
    server = open_server(Session(games, replays, seed))
    click.echo(f"Play at {address_of(server)}")
    terminal.show(f"Games are saved in {replays.folder} as you go. Press Ctrl-C to stop.")
    if not no_browser:
        # A terminal browser would keep this thread, and so never get its page.
        threading.Thread(target=_open_browser, args=[address_of(server)], daemon=True).start()
    serve(server)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):
        return "player"


def _open_browser(address: str) -> None:
    if not webbrowser.open(address):
        console.warn("no browser could be started; open the address yourself")
