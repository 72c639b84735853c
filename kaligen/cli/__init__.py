"""The command line. A command parses, computes, and hands its result to `kaligen.report`."""

import gc
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from kaligen.cli import commands
from kaligen.cli.console import sturdy
from kaligen.errors import KaligenError
from kaligen.version import __version__

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130


class _Commands(click.Group):
    """Each module of `commands` holds one, under the name `command`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KaligenError as error:
            _stop(ctx, _with_notes(str(error), error), error.exit_status)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _stop(ctx, _with_notes(f"{place}{error.strerror or error}", error), EXIT_BAD_INPUT)
        except KeyboardInterrupt as interrupt:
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
    # Importing the libraries makes many objects and no garbage. Collecting less saves 0.2 s a run.
    gc.set_threshold(100_000)
    sys.stdout, sys.stderr = sturdy(sys.stdout), sturdy(sys.stderr)
    try:
        cli(prog_name="kaligen")
    except SystemExit as stop:
        if stop.code == EXIT_INTERRUPTED:
            # Threads may still be inside kernels, whose code a normal shutdown would free.
            sys.stderr.flush()
            os._exit(EXIT_INTERRUPTED)
        gc.freeze()
        raise
