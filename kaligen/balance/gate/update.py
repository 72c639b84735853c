"""Recording a gate's baseline."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kaligen.balance.gate.baseline import (
    Baseline,
    Results,
    SourceEntry,
    StoredFigure,
    baseline_text,
)
from kaligen.balance.gate.changes import SourceChanges, describe
from kaligen.balance.gate.claims import Matchup, Samples
from kaligen.balance.gate.frozen import inspect_frozen
from kaligen.balance.gate.method import (
    Accepted,
    BaselineUpdate,
    Check,
    changes_since,
    inspect_files,
    judge,
    warnings_about,
)
from kaligen.balance.gate.recording import LEAST_LIMIT, TooFineError, record
from kaligen.balance.gate.request import CheckRequest
from kaligen.balance.gate.sampler import EngineSampler, find_wins
from kaligen.balance.gate.statistics import Observations, Statistic
from kaligen.balance.gate.stored import (
    is_foreign,
    level_figures,
    load_upgraded,
    read_baseline,
    results_of,
    source_figures,
)
from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.figures import SOLVED
from kaligen.formats.limits import MAX_DOCUMENT_BYTES, MEGABYTE
from kaligen.formats.problems import printable
from kaligen.players.hurry import is_tight
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

# These are stored even without a tolerance, since they tell the reader of a diff what changed.
_ALWAYS_KEPT = ("win_rate", "mean_score", "mean_moves")


def measure_baseline(
    request: CheckRequest,
    workers: Workers,
    progress: Progress = SILENT,
    only: Sequence[str] = (),
    force: bool = False,
) -> Check:
    """Measure a new baseline, if the checks that need none pass and frozen levels are intact."""
    keys = _chosen(request, only)
    earlier = _earlier(request, bool(only), force)
    comparable = {
        key: earlier[key]
        for key in keys
        if key in earlier and (earlier[key].levels is None) == bool(request.sources[key].profile)
    }
    changes = changes_since(comparable, request)
    inspections = inspect_files(request, workers, progress)
    for found in inspect_frozen(request, comparable):
        if found.source in keys:
            inspections.append(
                replace(found, faults=[f for f in found.faults if not f.is_of_baseline])
            )
    result = judge(request, request.claims, inspections, changes, workers, progress)
    result.updating = True
    if result.verdict != "pass":
        return result
    samples = _play(request, keys, workers, progress)
    result.warnings = warnings_about(request, samples) or result.warnings
    new = {key: _entry(request, key, samples, workers, progress) for key in keys}
    result.update = BaselineUpdate(new, is_partial=bool(only))
    result.accepted = [
        figure
        for key in keys
        for matchup in request.drift_matchups(key)
        for figure in _accepted(request, matchup, comparable.get(key), new[key], changes.get(key))
    ]
    result.dropped = [] if only else [key for key in earlier if key not in request.sources]
    return result


def updated_baseline(request: CheckRequest, update: BaselineUpdate, force: bool) -> str:
    """The new text of the baseline's file, which the caller must have locked.

    The file is read again, since another update may have changed it while this one played.
    """
    earlier = _earlier(request, update.is_partial, force)
    entries = {**earlier, **update.entries}
    order = [*request.sources, *(earlier if update.is_partial else ())]
    text = baseline_text(Baseline(recorded={key: entries[key] for key in order if key in entries}))
    if len(text.encode("utf-8")) > MAX_DOCUMENT_BYTES:
        most = f"{MAX_DOCUMENT_BYTES // MEGABYTE} MB"
        raise request.gate.error(
            ("sources",), f"their baseline would exceed {most}; split the gate"
        )
    return text


def _chosen(request: CheckRequest, only: Sequence[str]) -> list[str]:
    try:
        wanted = set(map(request.find, only))
    except InputError as error:
        raise InputError(f"{argument('only')}: {printable(str(error))}") from None
    return [key for key in request.sources if key in wanted or not only]


def _earlier(request: CheckRequest, partly: bool, force: bool) -> dict[str, SourceEntry]:
    if not request.gate.baseline.exists():
        return {}
    try:
        return load_upgraded(request).recorded
    except InputError as error:
        if partly or (is_foreign(request, error) and not force):
            read_baseline(request)  # This raises an error that says what to do.
        return {}


def _play(
    request: CheckRequest, keys: Sequence[str], workers: Workers, progress: Progress
) -> Samples:
    sampler = EngineSampler(request, "baseline", workers, progress, "Recording")
    samples = sampler.samples(matchup for key in keys for matchup in request.drift_matchups(key))
    aims = [
        aim
        for matchup in samples
        for aim in (*source_figures(request, matchup), *level_figures(request, matchup))
    ]
    limit = max(LEAST_LIMIT, request.gate.written.budget)
    try:
        record(aims, samples, sampler, limit)
    except TooFineError as error:
        raise _too_fine(request, error, limit) from None
    return samples


def _too_fine(request: CheckRequest, error: TooFineError, limit: int) -> InputError:
    matchup, figure, tolerance, level = error.aim
    games = f"about {float(f'{error.games:.2g}'):,.0f}" if error.games < 1e15 else "endless"
    hint = " A percentage of a figure near 0 is tiny: give a number." if tolerance.relative else ""
    return request.gate.error(
        ("tolerance" if level is None else "level_tolerance", figure),
        f"too fine for {request.sources[matchup.source].name}, {matchup.player or 'the solver'}: a "
        f"baseline with a standard error of a sixth of it would take {games} games, and the limit "
        f"is {limit:,}.{hint} Widen the tolerance, or raise the budget above that limit",
    )


def _entry(
    request: CheckRequest, key: str, samples: Samples, workers: Workers, progress: Progress
) -> SourceEntry:
    source = request.sources[key]
    entry = describe(source, request.seed)
    results = {
        matchup.player: _results(request, matchup, samples[matchup])
        for matchup in request.drift_matchups(key)
    }
    if entry.levels:
        progress.start("Solving", len(source))
        for found in find_wins(source, workers, progress):
            solution = {"solution": " ".join(found.moves) or None}
            entry.levels[found.name] = entry.levels[found.name].model_copy(update=solution)
    solver = results.pop(None, None)
    return entry.model_copy(update={"players": results, "solver": solver})


def _results(request: CheckRequest, matchup: Matchup, sample: Observations) -> Results:
    source, games = request.sources[matchup.source], int(sample.games.sum())
    if matchup.player is None:
        return Results(games=games, figures={SOLVED: _stored(sample.statistic(SOLVED))})
    figures = dict.fromkeys(
        [*_ALWAYS_KEPT, *(aim.figure for aim in source_figures(request, matchup))]
    )
    per_level = () if source.profile else request.gate.level_tolerances
    levels = {
        name: {figure: _stored(sample.statistic(figure, level)) for figure in per_level}
        for level, name in enumerate(source.names() if per_level else ())
    }
    return Results(
        player=request.players[matchup.player].describe(tight=is_tight(source)),
        games=games,
        figures={figure: _stored(sample.statistic(figure)) for figure in figures},
        levels=levels or None,
    )


def _stored(statistic: Statistic | None) -> StoredFigure:
    """Round the error to three significant digits, and the value to the same decimal place."""
    assert statistic is not None
    places = 2 - math.floor(math.log10(statistic.error)) if statistic.error else 12
    return StoredFigure(value=round(statistic.value, places), error=round(statistic.error, places))


def _accepted(
    request: CheckRequest,
    matchup: Matchup,
    then: SourceEntry | None,
    now: SourceEntry,
    changes: SourceChanges | None,
) -> Iterator[Accepted]:
    """Each figure of the whole source, and those of its levels that moved beyond tolerance."""
    old, new = then and results_of(then, matchup), results_of(now, matchup)
    assert new is not None
    for figure, stored in new.figures.items():
        before = old.figures[figure].value if old and figure in old.figures else None
        yield Accepted(matchup, figure, before, stored.value, stored.error, new.games)
    old_levels: Mapping[str, Mapping[str, StoredFigure]] = (old and old.levels) or {}
    renamed = changes.renamed if changes else {}
    for level, (name, figures) in enumerate((new.levels or {}).items()):
        for figure, stored in figures.items():
            was = old_levels.get(renamed.get(name, name), {}).get(figure)
            most = request.gate.level_tolerances[figure].around(was.value) if was else math.inf
            if was and abs(stored.value - was.value) > most:
                games = new.games // len(new.levels or ())
                yield Accepted(matchup, figure, was.value, stored.value, stored.error, games, level)
