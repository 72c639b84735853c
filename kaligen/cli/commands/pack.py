from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.report.wording import counted

if TYPE_CHECKING:
    from kaligen.generate.sources import Source


@click.command("pack")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--out",
    type=options.PATH,
    required=True,
    help="A .jsonl pack, a .json or .yaml file for one level, or else a folder.",
)
@click.option("--count", type=int, default=100, show_default=True, help="Levels of each profile.")
@options.seed
@options.settings
@options.level
@click.option("--remeasure", is_flag=True, help="Renew the figures that levels carry.")
@click.option("--player", metavar="P", help="With --remeasure: who plays, if not the one stored.")
@options.jobs
@options.scheduler
@options.force
@options.as_json
def command(
    specs: tuple[str, ...],
    out: Path,
    count: int,
    seed: Seed,
    settings: tuple[str, ...],
    picks: tuple[str, ...],
    remeasure: bool,
    player: str | None,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Gather, extract or convert levels.

    \b
    Example:
      kaligen pack levels/easy boss.yaml --out chapter1.jsonl
      kaligen pack chapter1.jsonl --level 17 --out level17.yaml
      kaligen pack level17.yaml --remeasure --out level17.yaml --force
    """
    from kaligen.formats.level import check_level_output, write_levels
    from kaligen.formats.problems import printable
    from kaligen.generate.sources import load_sources

    if player is not None and not remeasure:
        raise click.UsageError("--player applies only with --remeasure")
    sources = load_sources(specs, count=count, seed=seed, settings=settings, picks=picks)
    check_level_output(out, max(map(len, sources)))
    if remeasure:
        _check_in_place(sources, out, bool(picks))
    levels: Iterable[Level] = _gathered(sources)
    stale: list[str] = []
    if remeasure:
        levels = _remeasured(list(levels), player, jobs, scheduler)
    written = write_levels(_noting_stale(levels, stale), out, force)
    if stale:
        others = f" and {len(stale) - 1:,} more" if len(stale) > 1 else ""
        message = f"the measured figures of {stale[0]}{others} are stale; --remeasure renews them"
        console.warn(printable(message))
    if as_json:
        console.print_json({"out": str(out), "levels": written, "stale": stale})
    else:
        click.echo(printable(f"Wrote {counted(written, 'level')} to {out}"))


def _check_in_place(sources: list["Source"], out: Path, picked: bool) -> None:
    """Renewing figures where they are must neither drop a level nor leave two with one name."""
    from kaligen.formats.file_names import safe_file_name
    from kaligen.formats.level import holds_one_level
    from kaligen.formats.problems import printable, shown

    for source in sources:
        if source.profile or not (source.path and out.exists() and out.samefile(source.path)):
            continue
        if picked and not holds_one_level(out):
            message = f"with --level, the other levels of {out} would be lost. Leave out --level"
            raise InputError(printable(f"{message}, or choose another --out"))
        for name in source.names() if out.is_dir() else ():
            if not (out / f"{safe_file_name(name)}.json").is_file():
                message = f"{out} would hold {shown(name)} twice, as its file has another name"
                raise InputError(
                    printable(f"{message}. Remeasure file by file, or choose another --out")
                )


def _gathered(sources: list["Source"]) -> Iterator[Level]:
    from kaligen.formats.documents import Document
    from kaligen.formats.level import LevelNames

    if len(sources) == 1:  # whose names are unique, so none need be held
        yield from sources[0]
        return
    names = LevelNames()
    for source in sources:
        place = Document(None, source.spec)
        yield from (level for level in source if names.is_new(level, place))


def _remeasured(
    levels: list[Level], player: str | None, jobs: int | None, scheduler: str | None
) -> list[Level]:
    from kaligen.balance.measured import remeasure
    from kaligen.workers import open_workers

    if not any(level.measured for level in levels):
        console.warn("no level has measured figures, so there are none to renew")
        return levels
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        return remeasure(levels, workers, progress, player)


def _noting_stale(levels: Iterable[Level], stale: list[str]) -> Iterator[Level]:
    from kaligen.formats.level import is_stale

    for level in levels:
        if is_stale(level):
            stale.append(level.name)
        yield level
