"""The flags that several commands share, so that each means the same everywhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from kaligen.cli.flags import Flags
from kaligen.engine.level import MAX_SEED
from kaligen.engine.seeds import Seed, normal_seed
from kaligen.errors import ArgumentsError
from kaligen.formats.limits import DEFAULT_COUNT
from kaligen.options import JOB_LIMITS

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class _NamedPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if isinstance(value, str) and not value.strip():
            # Most likely an unset shell variable, which would mean the current folder.
            self.fail("it is empty; write . for the current folder", param, ctx)
        return super().convert(value, param, ctx)


PATH = _NamedPath(path_type=Path)


def _read_seed(_ctx: click.Context, _param: click.Parameter, text: str | None) -> Seed | None:
    if text is not None and not text.strip():
        # Most likely an unset shell variable, which would give every run the same levels.
        raise click.BadParameter("it is empty; give any number or text")
    return None if text is None else normal_seed(text)


def _limit_moves(ctx: click.Context, _param: click.Parameter, text: str | None) -> None:
    if text is not None:
        from kaligen.players.watchdog import limit_moves

        ctx.with_resource(limit_moves(text))


def number(name: str, low: int, high: int | None, help: str, **more: Any) -> Decorator:
    """An option that takes a whole number."""
    return click.option(name, type=click.IntRange(low, high), metavar="N", help=help, **more)


def path(name: str, metavar: str, help: str, **more: Any) -> Decorator:
    return click.option(name, type=PATH, metavar=metavar, help=help, **more)


def count(default: int = DEFAULT_COUNT) -> Decorator:
    help = "Levels to generate from a source that is a profile."
    return number("--count", 1, None, help, default=default, show_default=True)


def own_seed(help: str) -> Decorator:
    """For a command whose file has a seed of its own."""
    return click.option("--seed", metavar="S", callback=_read_seed, help=help)


def report_folder(name: str = "--out") -> Decorator:
    return path(name, "DIR", "The folder to write. [default: a new numbered one under reports/]")


player = click.option("--player", metavar="P", help="Who plays. [default: casual]")
game_seed = number("--game-seed", 0, MAX_SEED, "Use that stream of spawns, as games.csv gives it.")

_SHARED = {
    "seed": click.option(
        "--seed",
        default="0",
        metavar="S",
        callback=_read_seed,
        help="Any number or text. All level and game seeds derive from it. [default: 0]",
    ),
    "set": click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="Override a setting, such as spawn.rate=3.5. Repeatable.",
    ),
    "level": click.option(
        "--level",
        multiple=True,
        metavar="N|NAME",
        help="Only that level of the source, counting from 1, or a range such as 6:25. Repeatable.",
    ),
    "jobs": number(
        "--jobs", *JOB_LIMITS, "Cores to use. It never changes a result. [default: all]"
    ),
    "scheduler": click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on that Dask cluster. It never changes a result.",
    ),
    "move-timeout": click.option(
        "--move-timeout",
        metavar="SECONDS",
        callback=_limit_moves,
        expose_value=False,
        help="The longest that your own Python player may take over a move; 0 for no limit. "
        "[default: 60]",
    ),
    "quick": click.option(
        "--quick", is_flag=True, help="A small sample, with no plots and no solving."
    ),
    "no-plots": click.option("--no-plots", is_flag=True, help="Skip the plots and the HTML page."),
    "force": click.option("--force", is_flag=True, help="Replace earlier output."),
    "json": click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
}


def shared(names: str) -> Decorator:
    """Give a command these flags, such as "seed force". It gets their values first, as `Flags`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def call(**given: Any) -> None:
            values = {
                each.name: given.pop(each.name) for each in fields(Flags) if each.name in given
            }
            with _showing_usage():
                command(Flags(**values), **given)

        return _with_flags(call, names)

    return decorate


def question(names: str) -> Decorator:
    """As `shared`, for a command that calls a public function.

    It gets `as_json`, and as keywords only what the user gave, so the defaults are the function's.
    """

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def call(as_json: bool, **values: Any) -> None:
            source = click.get_current_context().get_parameter_source
            given = {k: v for k, v in values.items() if source(k) is not ParameterSource.DEFAULT}
            with _showing_usage():
                command(as_json, **given)

        return _with_flags(call, names)

    return decorate


@contextmanager
def _showing_usage() -> Iterator[None]:
    try:
        yield
    except ArgumentsError as error:
        raise click.UsageError(str(error)) from None


def _with_flags(command: Callable[..., None], names: str) -> Callable[..., None]:
    # Whatever can run on a cluster plays games, which a user's own player may hold up.
    for name in reversed(names.replace("scheduler", "scheduler move-timeout").split()):
        command = _SHARED[name](command)
    return command
