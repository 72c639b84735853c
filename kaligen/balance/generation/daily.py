"""A puzzle for each date. Each has candidates of its own, so it does not depend on other dates."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import takewhile
from pathlib import Path

from kaligen.balance.search.conflict import Sightings
from kaligen.balance.search.criteria import Criteria, Rejection
from kaligen.balance.search.filters import Selection, candidates, cannot_deliver, judged
from kaligen.balance.search.level_search import LevelSearch, find_level
from kaligen.balance.subject import check_varied
from kaligen.engine.level import Level
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.level_reading import LevelNames, read_levels
from kaligen.formats.values import Whole
from kaligen.generate.sources import ProfileSource
from kaligen.generate.symmetry import canonical_key
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers


@dataclass(frozen=True)
class DailyRequest:
    source: ProfileSource
    """The source's spawns must be fixed, so that everyone plays the same game that day."""
    criteria: Mapping[int, Criteria]
    """The criteria of each weekday, from 0 for Monday."""
    vary: tuple[Vary, ...] = ()

    def __post_init__(self) -> None:
        check_varied(self.vary, self.source.profile)
        for vary in self.vary:
            if vary.key in self.source.overrides:
                raise InputError(f"{vary.key} is both set and varied; leave out one of the two")

    def source_for(self, day: date) -> ProfileSource:
        # The purpose is hashed with the seed, so one day's puzzle tells nothing of another's.
        return replace(self.source, purpose=f"daily-{day}")

    def search_for(self, day: date, taken: frozenset[str] = frozenset()) -> LevelSearch:
        criteria = self.criteria[day.weekday()]
        return LevelSearch(
            profile=self.source.profile,
            criteria=criteria,
            seed=self.source.seed,
            purpose=self.source_for(day).purpose,
            wanted=sum(criteria.win_rate.band) / 2 if criteria.win_rate else None,
            held=self.source.overrides,
            vary=self.vary,
            place=day.toordinal(),
            taken=taken,
        )


def daily_levels(
    request: DailyRequest,
    days: Sequence[date],
    workers: Workers,
    progress: Progress = SILENT,
    *,
    distinct: bool = False,
) -> Selection:
    """With `distinct`, a date passes over the puzzles of the dates before it."""
    if request.vary:
        request.search_for(days[0]).check()
    selection, failure = Selection(), None
    taken: set[str] = set()
    progress.start("Picking levels", len(days))
    ahead = takewhile(lambda _: failure is None, days)
    for day, first in workers.map(partial(_puzzle_of, request, frozenset()), ahead):
        is_repeat = distinct and not taken.isdisjoint(map(canonical_key, first.levels))
        found = _puzzle_of(request, frozenset(taken), day)[1] if is_repeat else first
        if not found.levels and failure is None:
            failure = cannot_deliver(request.source, found, f"no level for {day}")
        if distinct:
            taken.update(map(canonical_key, found.levels))
        selection.levels += found.levels
        selection.rejections += found.rejections
        progress.advance()
    if failure:
        raise failure
    return selection


def holds_other_puzzles(out: Path, request: DailyRequest, days: Sequence[date]) -> bool:
    """Whether the first puzzle that would be replaced is no candidate of this request.

    A puzzle does not store the seed, so the candidate that its origin names is made again.
    """
    files = (out / f"{day}.json" for day in days) if out.is_dir() else [out]
    file = next((each for each in files if each.is_file()), None)
    # If the file cannot be read as a puzzle, the store decides later whether to replace it.
    with suppress(InputError, StopIteration, ValueError, KeyError, TypeError):
        if file and (level := next(read_levels(file, LevelNames()))).origin:
            source = request.source_for(date.fromisoformat(level.name))
            chosen = dict(level.origin["set"]).items()
            varied = {key: it for key, it in chosen if any(key == v.key for v in request.vary)}
            again = next(
                candidates(
                    source.with_settings(varied), Whole(1, 2**32).read(level.origin["index"]) - 1
                )
            )
            return (again.seed, again.board, again.rules) != (level.seed, level.board, level.rules)
    return False


def _puzzle_of(request: DailyRequest, taken: frozenset[str], day: date) -> tuple[date, Selection]:
    if request.vary:
        searched = find_level(request.search_for(day, taken))
        levels = [searched.level] if searched.level else []
        found = Selection(levels, searched.rejections, conflict=searched.conflict)
    else:
        criteria, offered = request.criteria[day.weekday()], candidates(request.source_for(day))
        found = Selection(sightings=Sightings(criteria.aim))
        while not found.is_over(1):
            level = next(offered)
            if taken and canonical_key(level) in taken:
                found.add(Rejection.DUPLICATE)
            else:
                found.add(*judged(level, criteria))
    found.levels = [_published(level, day) for level in found.levels]
    return day, found


def _published(level: Level, day: date) -> Level:
    """Name the level for its day, and drop the run's seed, which would give away other days."""
    origin = {key: value for key, value in (level.origin or {}).items() if key != "seed"}
    return replace(level, name=day.isoformat(), origin=origin)
