"""Finding a gate's figures in its baseline, or saying which command would put them there."""

from collections.abc import Iterator, Mapping

from kaligen.balance.gate.baseline import Baseline, Results, SourceEntry, load_baseline
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.claims import Claim, Matchup, drift_claim
from kaligen.balance.gate.recording import TrackedFigure
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.statistics import stored_statistic
from kaligen.errors import InputError
from kaligen.figures import SOLVED
from kaligen.formats.kinds import kind_of
from kaligen.formats.problems import printable, refusal, shown
from kaligen.formats.profile import RELEASED_NAMES

_NEWER = "a newer format version"


def read_baseline(request: CheckRequest) -> Baseline:
    path = request.gate.baseline
    if not path.exists():
        raise refusal(f"there is no baseline at {path}. Record it with: {request.how_to_record()}")
    try:
        return load_upgraded(request)
    except InputError as error:
        raise InputError(
            f"the baseline cannot be used: {str(error).rstrip('.')}. Restore it, or record it "
            f"anew with: {request.how_to_record(force=is_foreign(request, error))}"
        ) from None


def load_upgraded(request: CheckRequest) -> Baseline:
    """What was recorded for `normal` stands for `normal@1`, once the gate names that instead."""
    recorded = load_baseline(request.gate.baseline).recorded
    names = {
        name.partition("@")[0]: name
        for name in RELEASED_NAMES
        if name in request.sources and name not in recorded
    }
    keys = (key if key in request.sources else names.get(key, key) for key in recorded)
    return Baseline(recorded=dict(zip(keys, recorded.values(), strict=True)))


def is_foreign(request: CheckRequest, error: InputError) -> bool:
    """Whether the file in the baseline's place is something of value, not a damaged baseline."""
    try:
        return _NEWER in str(error) or kind_of(request.gate.baseline) in ("level", "replay", "gate")
    except InputError:
        return False


def entries_for(request: CheckRequest, baseline: Baseline) -> dict[str, SourceEntry]:
    """The entry of each source that needs one. One error covers all sources that lack a part."""
    needed = [key for key in request.sources if request.needs_baseline(key)]
    gaps = {key: gap for key in needed if (gap := _gap(request, key, baseline.recorded.get(key)))}
    if gaps:
        key, gap = next(iter(gaps.items()))
        more = f" (and {len(gaps) - 1} more of its sources are lacking)" if len(gaps) > 1 else ""
        command = request.how_to_record(*(gaps if len(gaps) < len(request.sources) else ()))
        raise InputError(
            printable(f"{request.gate.baseline} lacks {gap}{shown(key)}{more}. ")
            + f"Record it with: {command}"
        )
    return {key: baseline.recorded[key] for key in needed}


def _gap(request: CheckRequest, key: str, entry: SourceEntry | None) -> str | None:
    if entry is None or (entry.levels is None) != bool(request.sources[key].profile):
        return "the source "
    for matchup in request.drift_matchups(key):
        results = results_of(entry, matchup)
        if results is None:
            return f"the player {shown(matchup.player)} on " if matchup.player else f"{SOLVED} of "
        for aim in source_figures(request, matchup):
            if aim.figure not in results.figures:
                return f"{aim.figure} of "
        for name in entry.levels or () if matchup.player else ():
            for figure in request.gate.level_tolerances:
                if figure not in (results.levels or {}).get(name, ()):
                    return f"each level's {figure} in "
    return None


def results_of(entry: SourceEntry, matchup: Matchup) -> Results | None:
    return entry.players.get(matchup.player) if matchup.player else entry.solver


def source_figures(request: CheckRequest, matchup: Matchup) -> list[TrackedFigure]:
    """The figures of the whole source that have a tolerance."""
    tolerances = request.gate.tolerances.items()
    return [
        TrackedFigure(matchup, *each)
        for each in tolerances
        if (each[0] == SOLVED) == (matchup.player is None)
    ]


def level_figures(request: CheckRequest, matchup: Matchup) -> list[TrackedFigure]:
    source = request.sources[matchup.source]
    levels = range(len(source) if matchup.player and not source.profile else 0)
    tolerances = request.gate.level_tolerances.items()
    return [TrackedFigure(matchup, *each, level) for level in levels for each in tolerances]


def drift_claims(
    request: CheckRequest, entries: Mapping[str, SourceEntry], changes: Mapping[str, SourceChanges]
) -> Iterator[Claim]:
    for key, entry in entries.items():
        source = request.sources[key]
        names = [] if source.profile else source.names()
        for matchup in request.drift_matchups(key):
            results = results_of(entry, matchup)
            assert results is not None
            for _, figure, tolerance, level in (
                *source_figures(request, matchup),
                *level_figures(request, matchup),
            ):
                figures, games = results.figures, results.games
                if level is not None:
                    name = changes[key].renamed.get(names[level], names[level])
                    if name not in (entry.levels or ()) or not results.levels:
                        continue
                    figures, games = results.levels[name], max(games // len(results.levels), 1)
                stored = stored_statistic(
                    figure, figures[figure].value, figures[figure].error, games
                )
                yield drift_claim(matchup, figure, tolerance, stored, level)
