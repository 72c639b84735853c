"""The flags that several commands share, so that each means the same everywhere."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from kaligen.engine.level import MAX_SEED
from kaligen.engine.seeds import Seed, normal_seed

MAX_JOBS = 1024

Command = TypeVar("Command", bound=Callable[..., Any])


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


def seed_with(default: str | None, help: str) -> Callable[[Command], Command]:
    return click.option("--seed", default=default, metavar="S", callback=_read_seed, help=help)


def count(default: int) -> Callable[[Command], Command]:
    return click.option(
        "--count",
        type=click.IntRange(min=1),
        default=default,
        show_default=True,
        metavar="N",
        help="Levels to generate from a source that is a profile.",
    )


seed = seed_with("0", "Any number or text. All level and game seeds derive from it. [default: 0]")
settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="Override a setting, such as spawn.rate=3.5. Repeatable.",
)
level = click.option(
    "--level",
    "picks",
    multiple=True,
    metavar="N|NAME",
    help="Only that level of the source, counting from 1. Repeatable.",
)
game_seed = click.option(
    "--game-seed",
    type=click.IntRange(0, MAX_SEED),
    metavar="N",
    help="Use that stream of spawns, as games.csv gives it.",
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="Cores to use. It never changes a result. [default: all]",
)
scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on that Dask cluster. It never changes a result."
)
quick = click.option("--quick", is_flag=True, help="A small sample, with no plots and no solving.")
no_plots = click.option("--no-plots", is_flag=True, help="Skip the plots and the HTML page.")
force = click.option("--force", is_flag=True, help="Replace earlier output.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
