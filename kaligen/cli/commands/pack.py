from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.formats.limits import DEFAULT_COUNT
from kaligen.formats.problems import printable
from kaligen.wording import counted

if TYPE_CHECKING:
    from kaligen.store.levels import Form


@click.command("pack")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@options.path(
    "--out",
    "PATH",
    "A .jsonl pack; a .json file, which is a list if there are several levels; a .yaml file or a "
    "Tiled map (.tmj, .tmx) for one level; or else a folder.",
    required=True,
)
@click.option(
    "--as",
    "form",
    type=click.Choice(["tiled", "list", "object"], case_sensitive=False),
    help="tiled: a folder gets a map for each level. list: a .json is a list, even of one level. "
    'object: a .json holds the list as {"levels": [...]}, for Unity.',
)
@click.option("--ship", is_flag=True, help="Keep only the level, its par, its ranks and meta.")
@click.option(
    "--count", type=int, default=DEFAULT_COUNT, show_default=True, help="Levels of each profile."
)
@click.option("--remeasure", is_flag=True, help="Renew the figures that levels carry.")
@click.option("--player", metavar="P", help="With --remeasure: who plays, if not the one stored.")
@options.shared("seed set level jobs scheduler force json")
def command(
    flags: Flags,
    specs: tuple[str, ...],
    out: Path,
    form: "Form | None",
    ship: bool,
    count: int,
    remeasure: bool,
    player: str | None,
) -> None:
    """Gather, extract, convert or ship levels.

    \b
    Example:
      kaligen pack levels/easy boss.yaml --out chapter1.jsonl
      kaligen pack chapter1.jsonl --level 17 --out level17.yaml
      kaligen pack level17.yaml --remeasure --out level17.yaml --force
      kaligen pack chapter1.jsonl --ship --out levels.json
      kaligen pack chapter1.jsonl --as tiled --out maps
    """
    from kaligen.ship.pack import pack_levels

    if player is not None and not remeasure:
        raise click.UsageError("--player applies only with --remeasure")
    written, stale = pack_levels(
        specs, out, flags, form=form, count=count, ship=ship, remeasure=remeasure, player=player
    )
    if stale:
        others = f" and {len(stale) - 1:,} more" if len(stale) > 1 else ""
        message = f"the measured figures of {stale[0]}{others} are stale; --remeasure renews them"
        console.warn(printable(message))
    data = {"out": str(out), "levels": written, "stale": stale}
    flags.print(data, lambda: [f"Wrote {counted(written, 'level')} to {out}"])
