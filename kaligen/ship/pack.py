"""The work of `kaligen pack`: gathering levels, renewing their figures and shipping them."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kaligen.caller import caller
from kaligen.engine.level import Level
from kaligen.formats.level_data import is_stale
from kaligen.formats.level_reading import LevelNames
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import refusal, shown
from kaligen.formats.syntax.document import Document
from kaligen.generate.sources import Source
from kaligen.options import Options
from kaligen.ship.in_place import InPlace
from kaligen.ship.levels import shipped
from kaligen.store.levels import Form, check_room, open_levels
from kaligen.wording import counted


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
        in_place = InPlace(open_levels(output, out, form=form), specs)
        sources = options.sources(specs, count, warn=False)
        names = (name for source in sources for name in source.names())
        in_place.prepare(names, changes=remeasure or bool(options.overrides), ship=ship)
        check_room(out, max(map(len, sources)))
        levels: Iterable[Level] = _gathered(sources)
        if remeasure:
            levels = _remeasured(list(levels), player, options)
        if ship:
            levels = _explaining_par(map(_shipped, levels))
        return in_place.put(_noting_stale(levels, stale)), stale


def _shipped(level: Level) -> Level:
    # Nothing in the shipped level could tell later that its figures were stale.
    if (stripped := shipped(level)).measured and is_stale(level):
        raise refusal(
            f"{shown(level.name)} has changed since its par and ranks were measured, so they "
            "cannot be shipped. Add --remeasure"
        )
    return stripped


def _explaining_par(levels: Iterable[Level]) -> Iterator[Level]:
    fresh = 0
    for level in levels:
        fresh += (
            level.spawns == "fresh" and level.rules.spawn_rate > 0 and "par" in figures_of(level)
        )
        yield level
    if fresh:
        caller().warn(
            f"on {counted(fresh, 'level')} with fresh spawns, par comes from a seed that players "
            "never get. Their wins can be shorter or far longer, so do not show it as a target"
        )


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
