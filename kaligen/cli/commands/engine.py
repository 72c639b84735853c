from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags


@click.command("engine")
@click.option(
    "--for",
    "language",
    type=click.Choice(["js", "c"], case_sensitive=False),
    required=True,
    help="Your game's language.",
)
@options.path("--out", "DIR", "The folder to write.", required=True)
@click.option(
    "--target",
    metavar="TRIPLE",
    help="For C, the machine to run on, such as aarch64-linux-android. [default: this one]",
)
@options.shared("force json")
def command(flags: Flags, language: str, out: Path, target: str | None) -> None:
    """Build the engine itself for your game.

    --for js writes a module for browsers and Node. --for c writes a header and an object file, for
    Unity, Godot, Unreal and phones. Neither needs a compiler. The first build may take a minute.

    \b
    Example:
      kaligen engine --for js --out web/kali
      kaligen engine --for c --target aarch64-linux-android --out android/kali
    """
    if language == "js" and target is not None:
        raise click.UsageError("--target is for C; the JavaScript module runs on any machine")
    from kaligen.ship.engine.writing import write_engine

    written = write_engine(out, language, target, flags)
    flags.print(
        {"out": str(out), **written._asdict()},
        lambda: [
            f"Wrote engine {written.engine} for {written.target} to {out}. "
            f"{out / 'README.md'} says how to use it."
        ],
    )
