"""Generating only levels that meet criteria."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count, islice, takewhile

from kaligen.balance.search.aim import Goal
from kaligen.balance.search.conflict import Conflict, Sighting, Sightings
from kaligen.balance.search.criteria import (
    Criteria,
    Rejection,
    Rejections,
    WinRateAim,
    conflict_in,
    is_hopeless,
    judge,
    main_obstacle,
    reasons_text,
)
from kaligen.balance.search.measured import Ranking
from kaligen.engine.level import Level
from kaligen.errors import AimNotMetError, InputError
from kaligen.formats.limits import NARROWEST_TOLERANCE
from kaligen.formats.problems import printable
from kaligen.formats.values import Span
from kaligen.generate.repeats import Repeats
from kaligen.generate.sources import ProfileSource
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.ranks import DEFAULT_PERCENTILES
from kaligen.measure.trials import Trial, measure
from kaligen.measure.warnings import FEW_GAMES, FigureWarning, Reading, find_warnings
from kaligen.players import Player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

POINT_TOLERANCE = 0.05

_BATCH = 3
_PUZZLES_PER_BATCH = 16
_LEVELS_PER_BATCH = 256
_MOST_REPEATS_IN_A_ROW = 5000
_GAMES_FOR_WARNINGS = 4000
_WARNINGS_PURPOSE = "caveats"  # The games follow from this word, so it cannot change.
_MOST_ON_A_LEVEL = 200
_ENDLESS = 2**53
_SMALL_PUZZLES = "Start from the profile lesson, whose boards are small, full and short of moves"
_ADVICE = {
    Rejection.TOO_EASY: "Make the profile harder, as `kaligen tune` does, or raise the band",
    Rejection.TOO_HARD: "Make the profile easier, as `kaligen tune` does, or lower the band",
    Rejection.UNCONFIRMED: "Widen the band",
    Rejection.DITHERING: "Raise spawn.rate, or lower max_moves to a limit that players should feel",
    Rejection.DUPLICATE: "Ask for fewer levels, or allow more pieces, kinds or squares",
    Rejection.NOT_NEEDED: _SMALL_PUZZLES,
    Rejection.UNPROVED: _SMALL_PUZZLES,
    Rejection.NEEDS_MORE: "Raise max_moves, or leave out fewer mechanics",
    Rejection.PAR_TOO_LOW: "Ask for more targets or a fuller board, or lower --par",
    Rejection.PAR_TOO_HIGH: "Ask for fewer targets or an emptier board, or raise --par",
}


@dataclass
class Selection:
    levels: list[Level] = field(default_factory=list)
    rejections: Rejections = field(default_factory=Counter)
    keys: set[str] | None = None
    """The canonical keys of the levels, if repeats are to be rejected."""
    sightings: Sightings | None = None
    """What was seen of the goals, if the criteria have `expect`."""
    conflict: Conflict | None = None

    @property
    def candidates(self) -> int:
        return len(self.levels) + self.rejections.total()

    def add(self, outcome: Level | Rejection, seen: Sequence[Sighting] = ()) -> bool:
        """Record a candidate's outcome, and tell whether it gave one more level."""
        if self.sightings:
            self.sightings.add(seen, is_met=isinstance(outcome, Level))
        if isinstance(outcome, Level) and self.keys is not None:
            key = canonical_key(outcome)
            outcome = Rejection.DUPLICATE if key in self.keys else outcome
            self.keys.add(key)
        if isinstance(outcome, Rejection):
            self.rejections[outcome] += 1
            return False
        self.levels.append(outcome)
        return True

    def is_over(self, wanted: int) -> bool:
        if len(self.levels) == wanted or is_hopeless(self.rejections, len(self.levels)):
            return True
        return bool(self.sightings and self.sightings.is_hopeless)


def filtering_by(criteria: Criteria, player: Player, goals: Iterable[Goal]) -> Criteria:
    """With these goals. A single rate stands for the band of five points to either side of it."""
    # A filter promises that the interval that a level stores lies within the band.
    ranking = Ranking(DEFAULT_PERCENTILES)
    rate = WinRateAim(player, Span(0, 1), ranking, further_sample=False, must_be_won=False)
    return criteria.aiming_at(map(_as_band, goals), rate)


def _as_band(goal: Goal) -> Goal:
    low, high = goal.band()
    if goal.is_point and goal.is_rate:
        low, high = (goal.asked.low + side * POINT_TOLERANCE for side in (-1, 1))
        low, high = max(low, 0), min(high, 1)
    if goal.is_rate and round(high - low, 9) < 2 * NARROWEST_TOLERANCE:
        raise InputError(
            f"{goal.figure}: the band {low:g}:{high:g} is too narrow to confirm; "
            f"allowed: a width of {2 * NARROWEST_TOLERANCE:g} or more"
        )
    return replace(goal, asked=Span(round(low, 9), round(high, 9)))


def filtered_levels(
    source: ProfileSource,
    criteria: Criteria,
    workers: Workers,
    progress: Progress = SILENT,
    *,
    distinct: bool = False,
) -> Selection:
    """The first `len(source)` of the profile's levels that meet the criteria."""
    wanted = len(source)
    selection = Selection(keys=set() if distinct else None, sightings=Sightings(criteria.aim))
    progress.start("Picking levels", wanted)
    size = _PUZZLES_PER_BATCH if criteria.needs else _BATCH
    starts = takewhile(lambda _: not selection.is_over(wanted), count(0, size))
    # Batches still in flight at the end are waited for, but play no part in the result.
    for outcomes in workers.map(partial(_judge_batch, source, criteria, size), starts):
        for outcome, seen in outcomes:
            if not selection.is_over(wanted):
                progress.advance(selection.add(outcome, seen))
    if len(selection.levels) < wanted:
        raise cannot_deliver(source, selection, f"{len(selection.levels):,} of {wanted:,} levels")
    return selection


def distinct_levels(
    source: ProfileSource, rejections: Rejections, progress: Progress = SILENT
) -> Iterator[Level]:
    """The first `len(source)` different levels, as they come. Repeats are added to `rejections`."""
    repeats = Repeats(lambda index: next(candidates(source, index)))
    found = in_a_row = 0
    progress.start("Generating", len(source))
    for level in candidates(source, 0, _LEVELS_PER_BATCH):
        if repeats.add(level):
            rejections[Rejection.DUPLICATE] += 1
            in_a_row += 1
        else:
            yield level
            progress.advance()
            found, in_a_row = found + 1, 0
        if found == len(source):
            return
        if in_a_row == _MOST_REPEATS_IN_A_ROW:
            break
    text = f"{found:,} of {len(source):,} levels"
    raise cannot_deliver(source, Selection(rejections=rejections), text, found)


def candidates(source: ProfileSource, start: int = 0, batch: int = 1) -> Iterator[Level]:
    """The profile's levels from `start` on, without end."""
    endless = replace(source, count=_ENDLESS)
    for index in count(start, batch):
        yield from endless.levels(index, index + batch)


def warnings_of(
    levels: Sequence[Level], player: Player, workers: Workers, progress: Progress = SILENT
) -> list[FigureWarning]:
    """The reasons to distrust the win rates of these levels, as `simulate` would give them."""
    games = min(max(_GAMES_FOR_WARNINGS // len(levels), FEW_GAMES), _MOST_ON_A_LEVEL)
    trial = Trial(levels, player, 0, _WARNINGS_PURPOSE, games)
    progress.start("Checking the win rates", trial.size)
    names = [level.name for level in levels]
    return find_warnings([Reading(measure(trial, workers, progress), player, level_names=names)])


def cannot_deliver(
    source: ProfileSource, selection: Selection, found: str, written: int = 0
) -> AimNotMetError:
    """The error for giving up. `written` counts levels that passed but are not in `selection`."""
    rejections = selection.rejections
    advice = _ADVICE.get(
        main_obstacle(rejections), "`kaligen solve` on the profile gives the reasons"
    )
    seen = selection.sightings
    if conflict := selection.conflict or (seen and conflict_in(seen, rejections)):
        advice = f"{conflict}. Widen a band, or change the profile as `kaligen tune` does"
    if advice == _SMALL_PUZZLES and source.profile.name == "lesson":
        advice = "Few boards need that here. Allow more moves, or set fewer filters"
    return AimNotMetError(
        printable(
            f"profile {source.name} cannot deliver: gave up with {found} found among "
            f"{selection.candidates + written:,} candidates ({reasons_text(rejections)}). "
            f"Nothing was written. {advice}"
        )
    )


def _judge_batch(
    source: ProfileSource, criteria: Criteria, size: int, start: int
) -> list[tuple[Level | Rejection, list[Sighting]]]:
    levels = islice(candidates(source, start, size), size)
    return [judged(level, criteria) for level in levels]


def judged(level: Level, criteria: Criteria) -> tuple[Level | Rejection, list[Sighting]]:
    seen: list[Sighting] = []
    return judge(level, criteria, seen), seen
