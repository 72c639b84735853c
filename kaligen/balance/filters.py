"""Generating only levels that meet criteria, and a puzzle for each date."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from itertools import count, takewhile

from kaligen.balance.criteria import (
    Criteria,
    Rejection,
    Rejections,
    WinRateAim,
    is_hopeless,
    judge,
    reasons_text,
)
from kaligen.engine.level import Level
from kaligen.errors import AimNotMetError, InputError
from kaligen.formats.plan import NARROWEST_TOLERANCE
from kaligen.formats.problems import printable
from kaligen.formats.values import Span
from kaligen.generate.sources import ProfileSource
from kaligen.players import Player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

POINT_TOLERANCE = 0.05

_BATCH = 4
_ENDLESS = 2**53
_ADVICE = {
    Rejection.TOO_EASY: "Make the profile harder, as `kaligen tune` does, or raise the band",
    Rejection.TOO_HARD: "Make the profile easier, as `kaligen tune` does, or lower the band",
    Rejection.UNCONFIRMED: "Widen the band",
}


@dataclass
class Selection:
    levels: list[Level] = field(default_factory=list)
    rejections: Rejections = field(default_factory=Counter)

    @property
    def candidates(self) -> int:
        return len(self.levels) + self.rejections.total()

    def add(self, outcome: Level | Rejection) -> None:
        if isinstance(outcome, Rejection):
            self.rejections[outcome] += 1
        else:
            self.levels.append(outcome)

    def is_over(self, wanted: int) -> bool:
        return len(self.levels) == wanted or is_hopeless(self.rejections, len(self.levels))


def win_rate_aim(player: Player, asked: Span[float]) -> WinRateAim:
    """A point stands for the band of five points to either side."""
    low, high = asked
    if low == high:
        low, high = max(low - POINT_TOLERANCE, 0), min(high + POINT_TOLERANCE, 1)
    if round(high - low, 9) < 2 * NARROWEST_TOLERANCE:
        raise InputError(
            f"--win-rate: the band {low:g}:{high:g} is too narrow to confirm; "
            f"allowed: a width of {2 * NARROWEST_TOLERANCE:g} or more"
        )
    return WinRateAim(player, Span(round(low, 9), round(high, 9)))


def filtered_levels(
    source: ProfileSource, criteria: Criteria, workers: Workers, progress: Progress = SILENT
) -> Selection:
    """The first `len(source)` of the profile's levels that meet the criteria."""
    wanted, selection = len(source), Selection()
    progress.start("Picking levels", wanted)
    starts = takewhile(lambda _: not selection.is_over(wanted), count(0, _BATCH))
    # Batches still in flight at the end are waited for, but play no part in the result.
    for outcomes in workers.map(partial(_judge_batch, source, criteria), starts):
        for outcome in outcomes:
            if not selection.is_over(wanted):
                selection.add(outcome)
                progress.advance(isinstance(outcome, Level))
    if len(selection.levels) < wanted:
        raise _cannot_deliver(source, selection, f"{len(selection.levels):,} of {wanted:,} levels")
    return selection


def daily_levels(
    source: ProfileSource,
    days: Sequence[date],
    criteria: Criteria,
    workers: Workers,
    progress: Progress = SILENT,
) -> Selection:
    """Each date has candidates of its own, so its puzzle does not depend on the other dates.

    The source's spawns must be fixed, so that everyone plays the same game that day.
    """
    selection, failure = Selection(), None
    progress.start("Picking levels", len(days))
    ahead = takewhile(lambda _: failure is None, days)
    for day, found in workers.map(partial(_puzzle_of, source, criteria), ahead):
        if not found.levels and failure is None:
            failure = _cannot_deliver(source, found, f"no level for {day}")
        selection.levels += found.levels
        selection.rejections += found.rejections
        progress.advance()
    if failure:
        raise failure
    return selection


def _outcomes(source: ProfileSource, criteria: Criteria, start: int) -> Iterator[Level | Rejection]:
    endless = replace(source, count=_ENDLESS)
    for index in count(start):
        yield judge(endless.levels(index, index + 1)[0], criteria)


def _judge_batch(source: ProfileSource, criteria: Criteria, start: int) -> list[Level | Rejection]:
    outcomes = _outcomes(source, criteria, start)
    return [next(outcomes) for _ in range(_BATCH)]


def _puzzle_of(source: ProfileSource, criteria: Criteria, day: date) -> tuple[date, Selection]:
    found, outcomes = Selection(), _outcomes(replace(source, purpose=f"daily-{day}"), criteria, 0)
    while not found.is_over(1):
        found.add(next(outcomes))
    found.levels = [replace(level, name=day.isoformat()) for level in found.levels]
    return day, found


def _cannot_deliver(source: ProfileSource, selection: Selection, found: str) -> AimNotMetError:
    commonest = selection.rejections.most_common(1)[0][0]
    advice = _ADVICE.get(commonest, "`kaligen solve` on the profile gives the reasons")
    return AimNotMetError(
        printable(
            f"profile {source.name} cannot deliver: gave up with {found} found among "
            f"{selection.candidates:,} candidates ({reasons_text(selection.rejections)}). "
            f"Nothing was written. {advice}"
        )
    )
