"""The searches of a tuning, and the fresh games that judge what they found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

from kaligen.balance.search.edits import paired_change, play_variants
from kaligen.balance.search.measured import remeasure, with_own_ranks
from kaligen.balance.subject import (
    Subject,
    invalid_reason,
    sample_on,
    scope_of,
    trial_on,
    with_settings,
)
from kaligen.balance.tune.aim import Reached
from kaligen.balance.tune.allowed_edits import AllowedEdits, Option
from kaligen.balance.tune.edit_search import EditSearch, edited_stages
from kaligen.balance.tune.outcome import Confirmed, EditEffect, Tried, Tuning
from kaligen.balance.tune.request import TuneRequest
from kaligen.balance.tune.search import TuneSearch
from kaligen.balance.tune.space import Point, Space
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash, is_stale
from kaligen.measure.performance import Performance
from kaligen.measure.sampler import Extension, Sample, extend_samples
from kaligen.measure.tally import Tally
from kaligen.measure.trials import Trial, measure, measure_all
from kaligen.progress import SILENT, Progress
from kaligen.solve.needs import unproved_needs
from kaligen.solve.solution import DEFAULT_BUDGET
from kaligen.solve.solver import solve_level
from kaligen.workers import Workers

# The original, and the settings with the lowest and highest results, are shown only for context.
# So they get this share of the confirming games.
_CONTEXT = 1 / 4
_EFFECTS = 1 / 8
# The nodes allowed for proving a level's `needs`. The budget is small because most edits that
# break the proof would use up any budget.
_SHORT_PROOF = 2_000_000


def run_tune(request: TuneRequest, workers: Workers, progress: Progress = SILENT) -> Tuning:
    """Settings come first, so that the board is edited only as far as they fall short."""
    games, subject = _Games(request, workers, progress), request.subject
    found = _search_settings(subject, games) if request.varied else None
    options: tuple[Option, ...] = ()
    edits_tried = 0
    if isinstance(subject, Level) and request.most_edits and not (found and found.will_do):
        start = with_settings(subject, found.settings if found else {})
        options, edits_tried = _search_edits(start, games)
        if options:
            subject = edited_stages(subject, options)[-1]
            found = found and _search_settings(subject, games)
    settings = found.settings if found else {}
    tuned = with_settings(subject, settings)

    (outcome,) = games.confirm("Confirming", [tuned], request.count)
    original: Performance | None = outcome
    if tuned != request.subject:
        original = None
        if not invalid_reason(request.subject):
            (original,) = games.confirm("Playing the original", [request.subject], games.context)

    best = Confirmed(settings, outcome)
    result = Tuning(request, tuned, best, original, [], games.searched, edits_tried=edits_tried)
    if isinstance(request.subject, Level) and isinstance(tuned, Level):
        result = replace(
            result,
            effects=games.effects(with_settings(request.subject, settings), options),
            objection=games.objection(tuned),
            tuned=_renewed(tuned, request.subject, games),
        )
    if not found:
        return result
    reach = {} if request.aim.is_met(outcome) or options else _reach(found, best, games)
    tried = {at: Tried(found.space.settings(at), it) for at, it in found.search.samples.items()}
    step = found.search.step and (tried[found.search.step[0]], tried[found.search.step[1]])
    return replace(
        result, tried=[*tried.values()], search_games=games.searched, reach=reach, step=step
    )


@dataclass(frozen=True)
class _FoundSettings:
    space: Space
    search: TuneSearch
    point: Point

    @property
    def settings(self) -> dict[str, object]:
        return self.space.settings(self.point)

    @property
    def will_do(self) -> bool:
        return self.search.will_do(self.point)


def _search_settings(subject: Subject, games: "_Games") -> _FoundSettings:
    request, space = games.request, Space(subject, games.request.varied)
    samples: dict[Point, Sample] = {}

    def play(points: Sequence[Point], count: int) -> list[Tally]:
        for point in points:
            if point not in samples:
                whose = request.player, request.seed, "tune search"
                samples[point] = sample_on(space.subject(point), *whose)
        return games.extend([samples[point] for point in points], count)

    def objection(point: Point) -> str | None:
        return games.objection(space.subject(point))

    search = TuneSearch(space, request.aim, request.count, play, objection)
    games.progress.start("Searching", search.usual_games)
    return _FoundSettings(space, search, search.best())


def _search_edits(level: Level, games: "_Games") -> tuple[tuple[Option, ...], int]:
    request = games.request
    allowed = AllowedEdits(level, request.keep)
    if "symmetry" in request.keep.things and not allowed.is_symmetric:
        games.progress.warn(
            f"{argument('keep', 'symmetry')}: the level's targets, knots and pieces have none"
        )
    games.progress.start("Trying edits")
    search = EditSearch(
        allowed, request.aim, request.count, request.seed, games.play_levels, games.objection
    )
    found = search.best(level, request.most_edits, may_overshoot=bool(request.varied))
    return found.options, len(search.tried)


def _reach(
    found: _FoundSettings, best: Confirmed, games: "_Games"
) -> dict[str, tuple[Confirmed, Confirmed]]:
    space, reach = found.space, {}
    for figure in ("win_rate", "moves") if games.request.aim.moves else ("win_rate",):
        games.progress.start("Finding what can be reached")
        ends = [found.search.extreme(figure, sign) for sign in (-1, 1)]
        outcomes = games.confirm("Confirming the reach", [*map(space.subject, ends)], games.context)
        confirmed = [
            best if end == found.point else Confirmed(space.settings(end), each)
            for end, each in zip(ends, outcomes, strict=True)
        ]
        # If the settings barely matter, luck may swap the ends or put the best point beyond them.
        ranked = sorted([*confirmed, best], key=lambda it: getattr(it.outcome, figure).value)
        reach[figure] = ranked[0], ranked[-1]
    return reach


def _renewed(tuned: Level, original: Level, games: "_Games") -> Level:
    """Give the tuned level the original's figures, and measure them again if they are stale."""
    level = replace(tuned, measured=original.measured)
    written = games.request.written
    is_same = content_hash(level) == content_hash(
        written if isinstance(written, Level) else original
    )
    if not level.measured or (is_same and not is_stale(level)):
        return level
    level = with_own_ranks(level)
    for player in (None, games.request.player):  # None is the player that measured the level
        with suppress(InputError):
            return remeasure([level], games.workers, games.progress, player)[0]
    games.progress.warn("the level's measured figures could not be taken again, and are left out")
    return replace(level, measured=None)


@dataclass
class _Games:
    request: TuneRequest
    workers: Workers
    progress: Progress
    searched: int = 0
    """How many games the search has played. No two samples share a game, so their errors are
    independent."""
    _objections: dict[str, str | None] = field(default_factory=dict)

    @property
    def context(self) -> int:
        return max(round(self.request.count * _CONTEXT), 2)

    def extend(self, samples: Sequence[Sample], count: int) -> list[Tally]:
        firsts = range(self.searched, self.searched + count * len(samples), count)
        extensions = (
            Extension(it, count, first=at) for it, at in zip(samples, firsts, strict=True)
        )
        extend_samples(extensions, self.workers, self.progress)
        self.searched = firsts.stop
        return [sample.tally for sample in samples]

    def play_levels(self, levels: Sequence[Level], count: int) -> list[Reached]:
        if not levels:
            return []
        request = self.request
        trial = Trial(levels, request.player, request.seed, "tune search", count, self.searched)
        tally = measure(trial, self.workers, self.progress)
        self.searched += trial.size
        return [Reached.of(tally.part(slice(at, at + 1))) for at in range(len(levels))]

    def confirm(self, label: str, subjects: Sequence[Subject], count: int) -> list[Performance]:
        request = self.request
        self.progress.start(label, count * len(subjects))
        trials = (
            trial_on(each, request.player, request.seed, "tune confirm", count) for each in subjects
        )
        tallies = measure_all(trials, self.workers, self.progress)
        return [Performance.of(tally, scope_of(request.subject)) for tally in tallies]

    def effects(self, level: Level, options: Sequence[Option]) -> list[EditEffect]:
        if not options:
            return []
        request, stages = self.request, [level, *edited_stages(level, options)]
        count = max(round(request.count * _EFFECTS), 2)
        self.progress.start("Measuring each edit", count * len(stages))
        trial = trial_on(level, request.player, request.seed, "tune effects", count)
        wins = pairwise(play_variants(trial, stages, self.workers, self.progress))
        return [
            EditEffect(option, stage, paired_change(*pair))
            for pair, option, stage in zip(wins, options, stages, strict=False)
        ]

    def objection(self, subject: Subject) -> str | None:
        """Why a level will not do, whatever its win rate."""
        if not isinstance(subject, Level):
            return None
        if (key := content_hash(subject)) not in self._objections:
            self._objections[key] = self._unproved(subject)
        return self._objections[key]

    def _unproved(self, level: Level) -> str | None:
        if level.needs:
            return next(iter(unproved_needs(level, self._needs_budget)), None)
        solution = solve_level(level, first_win=True)
        if solution.verdict == "solved":
            return None
        return f"it is not proved winnable on its own seed: {solution.reason}"

    @cached_property
    def _needs_budget(self) -> int:
        """The solver gets its full budget only if the original's own proof needs that much."""
        level = self.request.subject
        assert isinstance(level, Level)
        is_long = unproved_needs(level, _SHORT_PROOF) and not unproved_needs(level)
        return DEFAULT_BUDGET if is_long else _SHORT_PROOF
