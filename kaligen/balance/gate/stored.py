"""Finding a gate's figures in its baseline, or saying which command would put them there."""

from collections.abc import Iterator, Mapping

from kaligen.balance.gate.changes import Changes
from kaligen.balance.gate.claims import Cell, Claim, drift_claim
from kaligen.balance.gate.readings import stored_reading
from kaligen.balance.gate.recording import Aim
from kaligen.balance.gate.setup import Setup
from kaligen.errors import InputError
from kaligen.formats.baseline import Baseline, Results, SourceEntry, load_baseline
from kaligen.formats.gate import SOLVED
from kaligen.formats.kinds import kind_of
from kaligen.formats.problems import printable, shown

_NEWER = "a newer format version"


def read_baseline(setup: Setup) -> Baseline:
    path = setup.gate.baseline
    if not path.exists():
        mend = f"Record it with: {setup.update_command()}"
        raise InputError(printable(f"there is no baseline at {path}. {mend}"))
    try:
        return load_baseline(path)
    except InputError as error:
        force = " --force" if is_foreign(setup, error) else ""
        raise InputError(
            f"the baseline cannot be used: {str(error).rstrip('.')}. Restore it, or record it "
            f"anew with: {setup.update_command()}{force}"
        ) from None


def is_foreign(setup: Setup, error: InputError) -> bool:
    """Whether the file in the baseline's place is something of value, not a damaged baseline."""
    try:
        return _NEWER in str(error) or kind_of(setup.gate.baseline) in ("level", "replay", "gate")
    except InputError:
        return False


def entries_for(setup: Setup, baseline: Baseline) -> dict[str, SourceEntry]:
    """The entry of each source that needs one. All that they lack is refused at once."""
    needed = [key for key in setup.sources if setup.needs_baseline(key)]
    gaps = {key: gap for key in needed if (gap := _gap(setup, key, baseline.recorded.get(key)))}
    if gaps:
        key, gap = next(iter(gaps.items()))
        more = f" (and {len(gaps) - 1} more of its sources are lacking)" if len(gaps) > 1 else ""
        command = setup.update_command(*(gaps if len(gaps) < len(setup.sources) else ()))
        raise InputError(
            printable(f"{setup.gate.baseline} lacks {gap}{shown(key)}{more}. ")
            + f"Record it with: {command}"
        )
    return {key: baseline.recorded[key] for key in needed}


def _gap(setup: Setup, key: str, entry: SourceEntry | None) -> str | None:
    if entry is None or (entry.levels is None) != bool(setup.sources[key].profile):
        return "the source "
    for cell in setup.drift_cells(key):
        results = results_of(entry, cell)
        if results is None:
            return f"the player {shown(cell.player)} on " if cell.player else f"{SOLVED} of "
        for aim in whole_aims(setup, cell):
            if aim.figure not in results.figures:
                return f"{aim.figure} of "
        for name in entry.levels or () if cell.player else ():
            for figure in setup.gate.level_tolerances:
                if figure not in (results.levels or {}).get(name, ()):
                    return f"each level's {figure} in "
    return None


def results_of(entry: SourceEntry, cell: Cell) -> Results | None:
    return entry.players.get(cell.player) if cell.player else entry.solver


def whole_aims(setup: Setup, cell: Cell) -> list[Aim]:
    """The figures of the whole source that have a tolerance."""
    tolerances = setup.gate.tolerances.items()
    return [Aim(cell, *each) for each in tolerances if (each[0] == SOLVED) == (cell.player is None)]


def level_aims(setup: Setup, cell: Cell) -> list[Aim]:
    source = setup.sources[cell.source]
    levels = range(len(source) if cell.player and not source.profile else 0)
    tolerances = setup.gate.level_tolerances.items()
    return [Aim(cell, *each, level) for level in levels for each in tolerances]


def drift_claims(
    setup: Setup, entries: Mapping[str, SourceEntry], changes: Mapping[str, Changes]
) -> Iterator[Claim]:
    for key, entry in entries.items():
        source = setup.sources[key]
        names = [] if source.profile else source.names()
        for cell in setup.drift_cells(key):
            results = results_of(entry, cell)
            assert results is not None
            for _, figure, tolerance, level in (*whole_aims(setup, cell), *level_aims(setup, cell)):
                figures, games = results.figures, results.games
                if level is not None:
                    name = changes[key].renamed.get(names[level], names[level])
                    if name not in (entry.levels or ()) or not results.levels:
                        continue
                    figures, games = results.levels[name], max(games // len(results.levels), 1)
                stored = stored_reading(figure, figures[figure].value, figures[figure].error, games)
                yield drift_claim(cell, figure, tolerance, stored, level)
