from pathlib import Path

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.errors import InputError
from kaligen.formats.problems import refusal


@click.command("show")
@click.argument("source")
@options.count(4)
@options.path("--out", "FILE", "Draw to a .png or .svg file.")
@options.shared("level seed set force")
def command(flags: Flags, source: str, count: int, out: Path | None) -> None:
    """Draw levels in the terminal, or as a picture.

    \b
    Example:
      kaligen show normal --level 3 --out board.png
    """
    from kaligen import wording
    from kaligen.drawing import level_views
    from kaligen.report import terminal

    if out and out.suffix.lower() not in level_views.PICTURE_SUFFIXES:
        raise refusal(f"--out {out}: the name must end in .png or .svg")
    sources = flags.sources([source], count)
    if out and (total := sum(map(len, sources))) > level_views.MAX_BOARDS_A_PICTURE:
        raise InputError(
            f"{total:,} levels are more than the {level_views.MAX_BOARDS_A_PICTURE} that one "
            "picture holds. Choose some with --level"
        )
    levels = [level for each in sources for level in each]
    if out:
        with flags.output() as output:
            output.file(out).write(level_views.picture(levels, out.suffix))
        terminal.show(f"Drew {wording.counted(len(levels), 'level')} in {out}")
    else:
        terminal.show_texts(level_views.level_texts(levels))
