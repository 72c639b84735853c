from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.level import Level
from kaligen.formats.problems import refusal
from kaligen.report.wording import counted

if TYPE_CHECKING:
    from kaligen.generate.sources import Source


@click.command("pack")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@options.path(
    "--out",
    "PATH",
    "A .jsonl pack, a .json or .yaml file for one level, or else a folder.",
    required=True,
)
@click.option("--count", type=int, default=100, show_default=True, help="Levels of each profile.")
@click.option("--remeasure", is_flag=True, help="Renew the figures that levels carry.")
@click.option("--player", metavar="P", help="With --remeasure: who plays, if not the one stored.")
@options.shared("seed set level jobs scheduler force json")
def command(
    flags: Flags, specs: tuple[str, ...], out: Path, count: int, remeasure: bool, player: str | None
) -> None:
    """Gather, extract or convert levels.

    \b
    Example:
      kaligen pack levels/easy boss.yaml --out chapter1.jsonl
      kaligen pack chapter1.jsonl --level 17 --out level17.yaml
      kaligen pack level17.yaml --remeasure --out level17.yaml --force
    """
    from kaligen.formats.problems import printable
    from kaligen.store.levels import check_room, open_levels, put_levels

    if player is not None and not remeasure:
        raise click.UsageError("--player applies only with --remeasure")
    stale: list[str] = []
    with flags.output() as output:
        place = open_levels(output, out)
        sources = flags.sources(specs, count, warn=False)
        check_room(out, max(map(len, sources)))
        levels: Iterable[Level] = _gathered(sources)
        if remeasure:
            _check_in_place(sources, out, bool(flags.picks))
            levels = _remeasured(list(levels), player, flags)
        written = put_levels(place, _noting_stale(levels, stale))
    if stale:
        others = f" and {len(stale) - 1:,} more" if len(stale) > 1 else ""
        message = f"the measured figures of {stale[0]}{others} are stale; --remeasure renews them"
        console.warn(printable(message))
    data = {"out": str(out), "levels": written, "stale": stale}
    flags.print(data, lambda: [f"Wrote {counted(written, 'level')} to {out}"])


def _check_in_place(sources: list["Source"], out: Path, picked: bool) -> None:
    """Renewing figures where they are must neither drop a level nor leave two with one name."""
    from kaligen.formats.problems import shown
    from kaligen.formats.quoting import safe_file_name
    from kaligen.store.levels import holds_one_level

    for source in sources:
        if source.profile or not (source.path and out.exists() and out.samefile(source.path)):
            continue
        if picked and not holds_one_level(out):
            message = f"with --level, the other levels of {out} would be lost. Leave out --level"
            raise refusal(f"{message}, or choose another --out")
        for name in source.names() if out.is_dir() else ():
            if not (out / f"{safe_file_name(name)}.json").is_file():
                message = f"{out} would hold {shown(name)} twice, as its file has another name"
                raise refusal(f"{message}. Remeasure file by file, or choose another --out")


def _gathered(sources: list["Source"]) -> Iterator[Level]:
    from kaligen.formats.documents import Document
    from kaligen.formats.level_reading import LevelNames

    if len(sources) == 1:  # whose names are unique, so none need be held
        yield from sources[0]
        return
    names = LevelNames()
    for source in sources:
        place = Document(None, source.spec)
        yield from (level for level in source if names.is_new(level, place))


def _remeasured(levels: list[Level], player: str | None, flags: Flags) -> list[Level]:
    from kaligen.balance.measured import remeasure

    if not any(level.measured for level in levels):
        console.warn("no level has measured figures, so there are none to renew")
        return levels
    with flags.working() as (workers, progress):
        return remeasure(levels, workers, progress, player)


def _noting_stale(levels: Iterable[Level], stale: list[str]) -> Iterator[Level]:
    from kaligen.formats.level_data import is_stale

    for level in levels:
        if is_stale(level):
            stale.append(level.name)
        yield level
