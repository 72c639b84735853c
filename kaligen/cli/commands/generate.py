from pathlib import Path

import click

from kaligen.cli import options
from kaligen.engine.seeds import Seed


@click.command()
@click.argument("profile")
@click.option("--count", type=click.IntRange(1), default=100, metavar="N")
@options.seed
@click.option("--out", type=options.PATH)
@options.settings
@options.force
def command(
    profile: str, count: int, seed: Seed, out: Path | None, settings: tuple[str, ...], force: bool
) -> None:
    """Write seeded levels from a profile.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
    """
    from kaligen.formats.level import check_level_output, write_levels
    from kaligen.formats.output import safe_file_name
    from kaligen.generate.sources import profile_source

    source = profile_source(profile, count, seed, settings)
    out = out or Path("levels") / safe_file_name(source.name)
    check_level_output(out, count)
    click.echo(f"Wrote {write_levels(source, out, force)} levels to {out}")
