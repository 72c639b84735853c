"""The work of `kaligen pack`: gathering levels, renewing their figures and shipping them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kaligen.caller import caller
from kaligen.engine.level import Level
from kaligen.formats.documents import read_documents
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import LevelNames, load_levels
from kaligen.formats.problems import refusal, shown
from kaligen.formats.quoting import safe_file_name
from kaligen.formats.syntax.document import Document
from kaligen.generate.sources import Source
from kaligen.options import Options
from kaligen.ship.levels import shipped
from kaligen.store.levels import Form, check_room, open_levels, put_levels


def pack_levels(
    specs: Sequence[str],
    out: Path,
    options: Options,
    *,
    form: Form | None,
    count: int,
    ship: bool,
    remeasure: bool,
    player: str | None,
) -> tuple[int, list[str]]:
    """Write the sources' levels. Gives their number, and the names of those with stale figures."""
    stale: list[str] = []
    with options.output() as output:
        # The output is locked before any source is read, since it may be one of them.
        place = open_levels(output, out, form=form)
        sources = options.sources(specs, count, warn=False)
        check_room(out, max(map(len, sources)))
        levels: Iterable[Level] = _gathered(sources)
        for source in filter(lambda it: _is_at(it, out), sources):
            if remeasure:
                _check_in_place(source, out, bool(options.picks), form)
            if not form and _is_list(out):
                place = place._replace(form="list")
        if remeasure:
            levels = _remeasured(list(levels), player, options)
        if ship:
            levels = map(_shipped, levels)
        return put_levels(place, _noting_stale(levels, stale)), stale


def _is_at(source: Source, out: Path) -> bool:
    return bool(not source.profile and source.path and out.exists() and out.samefile(source.path))


def _is_list(path: Path) -> bool:
    is_json = path.suffix.lower() == ".json" and path.is_file()
    return is_json and isinstance(next(read_documents(path)).data, list)


def _check_in_place(source: Source, out: Path, picked: bool, form: Form | None) -> None:
    """Renewing figures where they are must neither drop a level nor leave two with one name."""
    if picked and len(load_levels(out)) > len(source):
        message = f"with --level, the other levels of {out} would be lost. Leave out --level"
        raise refusal(f"{message}, or choose another --out")
    suffix = ".tmj" if form == "tiled" else ".json"
    for name in source.names() if out.is_dir() else ():
        if not (out / f"{safe_file_name(name)}{suffix}").is_file():
            message = f"{out} would hold {shown(name)} twice, as its file has another name"
            raise refusal(f"{message}. Remeasure file by file, or choose another --out")


def _shipped(level: Level) -> Level:
    # Nothing in the shipped level could tell later that its figures were stale.
    if (stripped := shipped(level)).measured and is_stale(level):
        raise refusal(
            f"{shown(level.name)} has changed since its par and ranks were measured, so they "
            "cannot be shipped. Add --remeasure"
        )
    return stripped


def _gathered(sources: list[Source]) -> Iterator[Level]:
    if len(sources) == 1:  # its names are unique already, so they need not be remembered
        yield from sources[0]
        return
    names = LevelNames()
    for source in sources:
        place = Document(None, source.spec)
        yield from (level for level in source if names.is_new(level, place))


def _remeasured(levels: list[Level], player: str | None, options: Options) -> list[Level]:
    # Imported late, since only measuring needs the players and the solver.
    from kaligen.balance.search.measured import remeasure

    if not any(level.measured for level in levels):
        caller().warn("no level has measured figures, so there are none to renew")
        return levels
    with options.working() as (workers, progress):
        return remeasure(levels, workers, progress, player)


def _noting_stale(levels: Iterable[Level], stale: list[str]) -> Iterator[Level]:
    for level in levels:
        if is_stale(level):
            stale.append(level.name)
        yield level
