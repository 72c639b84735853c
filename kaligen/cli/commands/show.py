from pathlib import Path

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError


@click.command("show")
@click.argument("source")
@options.count(4)
@options.level
@options.seed
@options.settings
@click.option("--out", type=options.PATH, metavar="FILE", help="Draw to a .png or .svg file.")
@options.force
def command(
    source: str,
    count: int,
    picks: tuple[str, ...],
    seed: Seed,
    settings: tuple[str, ...],
    out: Path | None,
    force: bool,
) -> None:
    """Draw levels in the terminal, or as a picture.

    \b
    Example:
      kaligen show normal --level 3 --out board.png
    """
    from kaligen.formats.output import check_writable, write_file
    from kaligen.formats.problems import printable
    from kaligen.generate.sources import load_sources
    from kaligen.report import level_views, terminal, wording

    if out:
        if out.suffix.lower() not in level_views.PICTURE_SUFFIXES:
            raise InputError(printable(f"--out {out}: the name must end in .png or .svg"))
        check_writable(out)
    sources = load_sources(
        [source], count=count, seed=seed, settings=settings, picks=picks, warn=console.warn
    )
    if out and (total := sum(map(len, sources))) > level_views.MAX_BOARDS_A_PICTURE:
        raise InputError(
            f"{total:,} levels are more than the {level_views.MAX_BOARDS_A_PICTURE} that one "
            "picture holds. Choose some with --level"
        )
    levels = [level for each in sources for level in each]
    if out:
        write_file(out, level_views.picture(levels, out.suffix), force)
        terminal.show(f"Drew {wording.counted(len(levels), 'level')} in {out}")
    else:
        terminal.show_texts(level_views.level_texts(levels))
