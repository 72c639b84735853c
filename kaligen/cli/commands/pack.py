from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.level import Level
from kaligen.formats.problems import refusal
from kaligen.wording import counted

if TYPE_CHECKING:
    from kaligen.generate.sources import Source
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
    type=click.Choice(["tiled", "list"], case_sensitive=False),
    help="tiled: a folder gets a map for each level. list: a .json is a list, even of one level.",
)
@click.option("--ship", is_flag=True, help="Keep only the level, its par, its ranks and meta.")
@click.option("--count", type=int, default=100, show_default=True, help="Levels of each profile.")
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
    from kaligen.formats.problems import printable
    from kaligen.store.levels import check_room, open_levels, put_levels

    if player is not None and not remeasure:
        raise click.UsageError("--player applies only with --remeasure")
    stale: list[str] = []
    with flags.output() as output:
        place = open_levels(output, out, form=form)
        sources = flags.sources(specs, count, warn=False)
        check_room(out, max(map(len, sources)))
        levels: Iterable[Level] = _gathered(sources)
        for source in filter(lambda it: _is_at(it, out), sources):
            if remeasure:
                _check_in_place(source, out, bool(flags.picks), form)
            if _is_list(out):
                place = place._replace(form="list")
        if remeasure:
            levels = _remeasured(list(levels), player, flags)
        if ship:
            levels = map(_shipped, levels)
        written = put_levels(place, _noting_stale(levels, stale))
    if stale:
        others = f" and {len(stale) - 1:,} more" if len(stale) > 1 else ""
        message = f"the measured figures of {stale[0]}{others} are stale; --remeasure renews them"
        console.warn(printable(message))
    data = {"out": str(out), "levels": written, "stale": stale}
    flags.print(data, lambda: [f"Wrote {counted(written, 'level')} to {out}"])


def _is_at(source: "Source", out: Path) -> bool:
    return bool(not source.profile and source.path and out.exists() and out.samefile(source.path))


def _is_list(path: Path) -> bool:
    from kaligen.formats.documents import read_documents

    is_json = path.suffix.lower() == ".json" and path.is_file()
    return is_json and isinstance(next(read_documents(path)).data, list)


def _check_in_place(source: "Source", out: Path, picked: bool, form: "Form | None") -> None:
    """Renewing figures where they are must neither drop a level nor leave two with one name."""
    from kaligen.formats.level_reading import load_levels
    from kaligen.formats.problems import shown
    from kaligen.formats.quoting import safe_file_name

    if picked and len(load_levels(out)) > len(source):
        message = f"with --level, the other levels of {out} would be lost. Leave out --level"
        raise refusal(f"{message}, or choose another --out")
    suffix = ".tmj" if form == "tiled" else ".json"
    for name in source.names() if out.is_dir() else ():
        if not (out / f"{safe_file_name(name)}{suffix}").is_file():
            message = f"{out} would hold {shown(name)} twice, as its file has another name"
            raise refusal(f"{message}. Remeasure file by file, or choose another --out")


def _shipped(level: Level) -> Level:
    from kaligen.formats.level_data import is_stale
    from kaligen.formats.problems import shown
    from kaligen.ship.levels import shipped

    # Nothing in the shipped level could tell later that its figures were stale.
    if (stripped := shipped(level)).measured and is_stale(level):
        raise refusal(
            f"{shown(level.name)} has changed since its par and ranks were measured, so they "
            "cannot be shipped. Add --remeasure"
        )
    return stripped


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
    from kaligen.balance.search.measured import remeasure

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
