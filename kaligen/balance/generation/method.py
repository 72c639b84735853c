"""Writing a profile's levels: all of them, those that pass filters, or a puzzle for each date.

Measuring and solving are imported late, since plain generation needs neither.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kaligen.balance.generation.dates import of_other_dates
from kaligen.balance.generation.request import GenerateRequest
from kaligen.caller import caller
from kaligen.formats.flags import parse_vary
from kaligen.formats.problems import refusal
from kaligen.generate.repeats import Repeats
from kaligen.generate.sources import ProfileSource
from kaligen.options import Options
from kaligen.store.levels import LevelsPlace, check_room, open_levels, put_levels
from kaligen.store.output import Output
from kaligen.store.overlap import refuse_replacing_source

if TYPE_CHECKING:
    from kaligen.balance.search.criteria import Criteria, Rejections
    from kaligen.balance.search.filters import Selection
    from kaligen.measure.warnings import FigureWarning


class Picked(NamedTuple):
    """Levels that were searched for, and any reasons to distrust their win rates."""

    selection: "Selection"
    week: Mapping[int, "Criteria"]
    warnings: Sequence["FigureWarning"]


@dataclass(frozen=True)
class Generated:
    out: Path
    source: ProfileSource
    written: int
    repeats: Repeats
    rejections: "Rejections | None" = None
    """None if nothing was asked for that could reject a level."""
    picked: Picked | None = None


def generate(
    request: GenerateRequest, source: ProfileSource, output: Output, options: Options
) -> Generated:
    """Put the levels into `output`, which the caller commits."""
    if request.fixes_spawns:
        source = source.with_settings({"spawns": "fixed"})
    out = request.out_for(source)
    check_room(out, len(source))
    refuse_replacing_source(out, [source.path] if source.path else [])
    place = open_levels(output, out, of_other_dates(request.days))
    if not (request.has_filters or request.days):
        repeats = Repeats(lambda index: source.levels(index, index + 1)[0])
        written, rejections = _put_unfiltered(place, source, request.distinct, repeats)
        return Generated(out, source, written, repeats, rejections)
    picked = _pick(request, source, out, options)
    repeats = Repeats(picked.selection.levels.__getitem__)
    written = put_levels(place, repeats.watch(picked.selection.levels))
    rejections = picked.selection.rejections if request.has_filters or request.distinct else None
    return Generated(out, source, written, repeats, rejections, picked)


def _put_unfiltered(
    place: LevelsPlace, source: ProfileSource, distinct: bool, repeats: Repeats
) -> tuple[int, "Rejections | None"]:
    """Levels are written as they come, since there may be a million."""
    with caller().progress() as progress:
        if not distinct:
            progress.start("Generating", len(source))
            return put_levels(place, repeats.watch(source.counted(progress))), None
        from kaligen.balance.search.criteria import Rejections
        from kaligen.balance.search.filters import distinct_levels

        rejections = Rejections()
        return put_levels(place, distinct_levels(source, rejections, progress)), rejections


def _pick(request: GenerateRequest, source: ProfileSource, out: Path, options: Options) -> Picked:
    from kaligen.balance.generation.daily import DailyRequest, daily_levels, holds_other_puzzles
    from kaligen.balance.search.filters import filtered_levels, warnings_of
    from kaligen.generate.outdated import holds_other_levels

    week, days, distinct = request.criteria_by_weekday(), request.days, request.distinct
    daily, criteria = DailyRequest(source, week, tuple(parse_vary(request.vary))), week[min(week)]
    criteria.check(source.profile, {each.key for each in daily.vary})
    # The store would refuse other levels too, but only after the long search.
    if request.has_filters and not options.force:
        is_other = (
            holds_other_puzzles(out, daily, days)
            if days
            else holds_other_levels(out, source, lambda _: False)
        )
        if is_other:
            raise refusal(f"{out} holds other levels. Use --force to replace them")
    with options.working() as (workers, progress):
        if days:
            found = daily_levels(daily, days, workers, progress, distinct=distinct)
        else:
            found = filtered_levels(source, criteria, workers, progress, distinct=distinct)
        players = criteria.aim.players
        warnings = warnings_of(found.levels, players[0], workers, progress) if players else []
    return Picked(found, week, warnings)
