"""The command line. A command parses, calls and prints."""

import gc
import os
import pkgutil
import sys
import traceback
from contextlib import closing
from importlib import import_module
from typing import Any, NoReturn

import click

from kaligen.caller import called_by
from kaligen.cli import commands
from kaligen.cli.console import CommandLine, sturdy
from kaligen.cli.signals import interrupt_on_stop_signals
from kaligen.errors import KaligenError
from kaligen.version import __version__

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130

HELP_GROUPS = {
    "Make levels": {
        "init": "Start a workspace: profiles, a gate, a CI workflow and schemas.",
        "generate": "Write seeded levels from a profile.",
        "campaign": "Write an ordered pack that follows a difficulty curve.",
    },
    "Look and play": {
        "show": "Draw levels in the terminal, or as a picture.",
        "play": "Play levels in the browser, and save each game as a replay.",
        "replay": "Play replays through the engine, and show them.",
    },
    "Measure": {
        "simulate": "Play levels with bots, and report how hard they are and how they score.",
        "report": "Write a stored run's reports again, without playing.",
        "solve": "Find a short win for each level, or a proof that there is none.",
        "analyze": "Judge the scoring, weigh each mechanic, and say why games are lost.",
        "compare": "Say what differs between two sources or stored runs, with intervals.",
    },
    "Balance": {
        "sweep": "Map one or two settings against the results.",
        "tune": "Write the nearest profile or level that meets an aim.",
        "funnel": "Predict who finishes a pack, and where the rest leave.",
        "calibrate": "Find the bot skill that matches people's results.",
    },
    "Guard and ship": {
        "validate": "Check any of kaligen's files, and list every problem.",
        "check": "Check that the balance has not changed, and say what broke it.",
        "pack": "Gather, extract, convert or ship levels.",
        "engine": "Build the engine itself for your game.",
        "conformance": "Test your game's own engine against the rules.",
        "schema": "Print a file's JSON Schema, for an editor.",
    },
}
"""What `--help` lists. It repeats each command's first line, so that none has to be imported."""


class _Commands(click.Group):
    """Each module of `commands` holds one, under the name `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for names in HELP_GROUPS.values() for name in names)
        for title, summaries in HELP_GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), text) for name, text in summaries.items()])

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return super().main(*arguments, **keywords)
        except (click.ClickException, click.Abort):  # for a caller that asked to handle them
            raise
        except Exception:
            # Python would exit with 1, which a CI job reads as a failed check.
            traceback.print_exc()
            click.echo("Error: this is a fault in kaligen. Please report the above.", err=True)
            sys.exit(EXIT_BAD_INPUT)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with closing(ctx.ensure_object(CommandLine)) as terminal, called_by(terminal):
                return super().invoke(ctx)
        except KaligenError as error:
            _stop(ctx, _with_notes(str(error), error), error.exit_status)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _stop(ctx, _with_notes(f"{place}{error.strerror or error}", error), EXIT_BAD_INPUT)
        except EOFError as error:  # which click would take for the user's wish to stop
            raise RuntimeError("a file or stream ended too soon") from error
        except KeyboardInterrupt as interrupt:
            if watchdog := sys.modules.get("kaligen.players.watchdog"):
                watchdog.note_player(interrupt)
            click.echo(_with_notes("\nInterrupted.", interrupt), err=True)
            ctx.exit(EXIT_INTERRUPTED)


def _with_notes(message: str, error: BaseException) -> str:
    return "\n".join([message, *getattr(error, "__notes__", ())])


def _stop(ctx: click.Context, message: str, status: int) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    ctx.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="kaligen")
def cli() -> None:
    """Generate, measure and balance levels of the crafting puzzle Kali.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
      kaligen simulate levels/normal --players novice,casual,greedy --games 200
    """


def main() -> None:
    # Importing the libraries makes many objects and no garbage. Collecting less saves 0.4 s a run.
    gc.set_threshold(700_000)
    # Otherwise pydantic reads every installed package's entry points.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # No figure uses BLAS, whose threads would spin on the other cores while the command starts.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout, sys.stderr = sturdy(sys.stdout), sturdy(sys.stderr)
    interrupt_on_stop_signals()
    try:
        cli(prog_name="kaligen", obj=CommandLine(owns_process=True))
    except SystemExit as stop:
        if stop.code == EXIT_INTERRUPTED:
            # Threads may still be inside kernels, whose code a normal shutdown would free.
            sys.stderr.flush()
            os._exit(EXIT_INTERRUPTED)
        gc.freeze()
        raise
