"""The searches of a tuning, and the fresh games that judge what they found."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise
from operator import itemgetter
from typing import Any

from kaligen.balance.search.aim import Reached
from kaligen.balance.search.conflict import Conflict, pulling_apart
from kaligen.balance.search.edits import paired_change, play_variants
from kaligen.balance.search.games import SearchGames
from kaligen.balance.search.held import figures_for
from kaligen.balance.search.measured import remeasure, with_figures, with_own_ranks
from kaligen.balance.search.settings_search import SettingsSearch
from kaligen.balance.search.space import Point, Space
from kaligen.balance.subject import (
    Subject,
    invalid_reason,
    scope_of,
    settings_of,
    trial_on,
    with_settings,
)
from kaligen.balance.tune.allowed_edits import AllowedEdits, Option
from kaligen.balance.tune.edit_search import EditSearch, edited_stages
from kaligen.balance.tune.outcome import Confirmed, EditEffect, Tried, Tuning
from kaligen.balance.tune.request import TuneRequest
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.level_data import content_hash, is_stale
from kaligen.formats.measured import figures_of
from kaligen.measure.performance import Performance
from kaligen.measure.trials import measure_all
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

    (best,) = games.confirm("Confirming", [(tuned, settings)], request.count)
    original: Confirmed | None = best
    if tuned != request.subject:
        original = None
        if not invalid_reason(request.subject):
            as_it_was = [(request.subject, settings_of(request.subject))]
            (original,) = games.confirm("Playing the original", as_it_was, games.context)

    result = Tuning(
        request, tuned, best, original, [], games.search.played, edits_tried=edits_tried
    )
    if isinstance(request.subject, Level) and isinstance(tuned, Level):
        result = replace(
            result,
            effects=games.effects(with_settings(request.subject, settings), options),
            objection=games.objection(tuned),
            tuned=_with_held(_renewed(tuned, request.subject, games), best),
        )
    seen = [*games.edited, *(found.search.reached.values() if found else ())]
    missed = () if best.is_met else pulling_apart(request.aim, seen)
    if len(missed) == 2 and not best.may_be_met:
        goals = tuple(request.aim.goals[index] for index in missed)
        result = replace(result, conflict=Conflict(goals, tuple(best.figures[i] for i in missed)))
    if not found:
        return result
    if request.aim.is_headline:
        missed = missed and tuple(range(len(request.aim.goals)))
    elif result.conflict:
        missed = ()
    reach = {} if options else {index: _reach(found, index, best, games) for index in missed}
    tried = {at: Tried(found.space.settings(at), it) for at, it in found.search.samples.items()}
    step = found.search.step and (tried[found.search.step[0]], tried[found.search.step[1]])
    return replace(
        result, tried=[*tried.values()], search_games=games.search.played, reach=reach, step=step
    )


@dataclass(frozen=True)
class _FoundSettings:
    space: Space
    search: SettingsSearch
    point: Point

    @property
    def settings(self) -> dict[str, object]:
        return self.space.settings(self.point)

    @property
    def will_do(self) -> bool:
        return self.search.will_do(self.point)


def _search_settings(subject: Subject, games: "_Games") -> _FoundSettings:
    request, space = games.request, Space(subject, games.request.varied)

    def objection(point: Point) -> str | None:
        return games.objection(space.subject(point))

    search = SettingsSearch(space, request.aim, request.count, games.search.apart, objection)
    games.progress.start("Searching", search.usual_games * len(request.aim.players))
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
    found: _FoundSettings, index: int, best: Confirmed, games: "_Games"
) -> tuple[Confirmed, Confirmed]:
    """Where the figure of one goal is least, and where it is greatest."""
    games.progress.start("Finding what can be reached")
    space, ends = found.space, [found.search.extreme(index, sign) for sign in (-1, 1)]
    subjects = [(space.subject(end), space.settings(end)) for end in ends]
    outcomes = games.confirm("Confirming the reach", subjects, games.context)
    confirmed = [best if end == found.point else it for end, it in zip(ends, outcomes, strict=True)]
    # If the settings barely matter, luck may swap the ends or put the best point beyond them.
    values = [(it, each.value) for it in (*confirmed, best) if (each := it.figures[index])]
    ranked = [it for it, _ in sorted(values, key=itemgetter(1))] or [best]
    return ranked[0], ranked[-1]


def _with_held(level: Level, best: Confirmed) -> Level:
    """Store the figures that the level was held to. Those of the headline are in the report."""
    if best.aim.is_headline:
        return level
    held = figures_for(level, best.aim.goals, best.games)
    return with_figures(with_own_ranks(level), {**figures_of(level), "expect": held})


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
    edited: list[Reached] = field(default_factory=list)
    """What each edited board gave."""
    _objections: dict[str, str | None] = field(default_factory=dict)

    @cached_property
    def search(self) -> SearchGames:
        count_all = partial(measure_all, workers=self.workers, progress=self.progress)
        return SearchGames(self.request.aim, self.request.seed, "tune search", count_all)

    @property
    def context(self) -> int:
        return max(round(self.request.count * _CONTEXT), 2)

    def play_levels(self, levels: Sequence[Level], count: int) -> list[Reached]:
        self.edited += (reached := self.search.alike(levels, count))
        return reached

    def confirm(
        self, label: str, subjects: Sequence[tuple[Subject, dict[str, Any]]], count: int
    ) -> list[Confirmed]:
        """Play fresh games on each subject, which comes with its settings."""
        request, aim, scope = self.request, self.request.aim, scope_of(self.request.subject)
        self.progress.start(label, count * len(subjects) * len(aim.players))
        trials = (
            replace(trial_on(it, player, request.seed, "tune confirm", count), tracked=aim.tracked)
            for it, _ in subjects
            for player in aim.players
        )
        tallies, confirmed = measure_all(trials, self.workers, self.progress), []
        for _, settings in subjects:
            games = {player.name: next(tallies) for player in aim.players}
            figures = tuple(goal.estimate(games, scope) for goal in aim.goals)
            outcome = Performance.of(games[request.player.name], scope)
            confirmed.append(Confirmed(settings, outcome, aim, figures, games))
        return confirmed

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
        """Why a level will not do, whatever its figures."""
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
