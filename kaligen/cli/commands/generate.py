from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.caller import caller
from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MAX_MOVES, MECHANICS, Level
from kaligen.formats.problems import refusal

if TYPE_CHECKING:
    from kaligen.balance.search.criteria import Criteria
    from kaligen.generate.repeats import Repeats
    from kaligen.generate.sources import ProfileSource
    from kaligen.store.levels import LevelsPlace


@click.command()
@click.argument("profile")
@click.option("--count", type=int, metavar="N", help="How many levels. [default: 100]")
@options.path(
    "--out",
    "PATH",
    "A pack (.jsonl), one level (.json or .yaml) or a folder. [default: levels/PROFILE]",
)
@click.option("--solvable", is_flag=True, help="Only levels with a verified win. Stores their par.")
@click.option(
    "--needs",
    multiple=True,
    type=click.Choice(MECHANICS, case_sensitive=False),
    metavar="MECHANIC",
    help=f"Only levels proved unwinnable without one of {', '.join(MECHANICS)}. Repeatable.",
)
@click.option(
    "--without",
    multiple=True,
    type=click.Choice(MECHANICS, case_sensitive=False),
    metavar="MECHANIC",
    help="Only levels that can be won without that mechanic. Repeatable.",
)
@click.option("--par", metavar="P", help="Only levels with a par such as 6, or in 4:8.")
@click.option(
    "--win-rate",
    "win_rates",
    multiple=True,
    metavar="W",
    help="Only levels confirmed to lie in a band such as 0.5:0.7, or within 5 points of 0.6. "
    "With --dates, also by weekday, as in mon-fri=0.7,sat-sun=0.4.",
)
@click.option("--player", metavar="P", help="Whose win rate is meant. [default: casual]")
@click.option(
    "--distinct",
    is_flag=True,
    help="Skip a level that repeats another, up to rotation, reflection and renaming of kinds.",
)
@click.option(
    "--dates",
    metavar="FROM:TO",
    help="A daily puzzle with fixed spawns for each date, as in 2027-01-01:2027-01-31.",
)
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=LOW:HIGH",
    help="With --dates, a setting that may change to reach each day's win rate. Repeatable.",
)
@options.shared("seed set jobs scheduler force json")
def command(
    flags: Flags,
    profile: str,
    count: int | None,
    out: Path | None,
    solvable: bool,
    needs: tuple[str, ...],
    without: tuple[str, ...],
    par: str | None,
    win_rates: tuple[str, ...],
    player: str | None,
    distinct: bool,
    dates: str | None,
    vary: tuple[str, ...],
) -> None:
    """Write seeded levels from a profile.

    PROFILE is a YAML file, or one of easy, normal, hard, master and lesson.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
      kaligen generate hard --solvable --win-rate 0.5:0.7 --out picked.jsonl
      kaligen generate lesson --needs knot --count 5 --out knots.jsonl
      kaligen generate normal --dates 2027-01-01:2027-01-31 --solvable --out daily
    """
    from kaligen.balance.search.dates import of_other_dates, parse_dates
    from kaligen.balance.search.report import generation_lines, repeats_warning
    from kaligen.formats.problems import printable
    from kaligen.formats.quoting import safe_file_name
    from kaligen.generate.generator import unmet_settings
    from kaligen.generate.loading import profile_source
    from kaligen.generate.repeats import Repeats
    from kaligen.generate.sources import DEFAULT_COUNT
    from kaligen.store.levels import check_room, holds_one_level, open_levels, put_levels

    _check_flags(count, win_rates, player, dates, vary)
    days = [] if dates is None else parse_dates(dates)
    if count is None:
        count = len(days) or (1 if out and holds_one_level(out) else DEFAULT_COUNT)
    source = profile_source(profile, count, flags.seed, flags.overrides)
    for message in unmet_settings(source.profile, source.overrides):
        console.warn(printable(message))
    if days or needs:
        if source.overrides.get("spawns") == "fresh":
            what = "a daily puzzle" if days else "a level that needs a mechanic"
            raise click.UsageError(f"{what} has fixed spawns; leave out --set spawns=fresh")
        source = source.with_settings({"spawns": "fixed"})
    out = out or Path("levels") / safe_file_name(source.name)
    check_room(out, count)
    filtering = bool(solvable or needs or without or par is not None or win_rates)
    result: dict[str, Any] = {"out": str(out), "profile": source.name, "seed": flags.seed}

    with flags.output() as output:
        place = open_levels(output, out, of_other_dates(days))
        if filtering or days:
            week = _by_weekday(_criteria(solvable, needs, without, par), win_rates, player, days)
            levels, facts = _picked(flags, source, week, distinct, days, vary, out, filtering)
            repeats = Repeats(levels.__getitem__)
            result |= {"levels": put_levels(place, repeats.watch(levels)), **facts}
        else:
            repeats = Repeats(lambda index: source.levels(index, index + 1)[0])
            result |= _put_unfiltered(place, source, distinct, repeats)
    result["repeats"] = repeats.count
    if repeats.example:
        console.warn(repeats_warning(repeats, result["levels"]))
    flags.print(result, lambda: generation_lines(result, is_daily=bool(days)))


def _check_flags(
    count: int | None,
    win_rates: Sequence[str],
    player: str | None,
    dates: str | None,
    vary: Sequence[str],
) -> None:
    from kaligen.balance.search.weekdays import names_weekdays

    if player is not None and not win_rates:
        raise click.UsageError("--player says whose --win-rate is meant; give that too")
    if dates is not None and count is not None:
        raise click.UsageError("--dates makes one level for each date; leave out --count")
    if dates is None and any(map(names_weekdays, win_rates)):
        raise click.UsageError("a --win-rate for each weekday needs --dates; a band is LOW:HIGH")
    if dates is None and vary:
        raise click.UsageError("--vary needs --dates. For a range, use --set KEY=LOW:HIGH")


def _put_unfiltered(
    place: "LevelsPlace", source: "ProfileSource", distinct: bool, repeats: "Repeats"
) -> dict[str, Any]:
    """Levels are written as they come, since there may be a million."""
    from kaligen.store.levels import put_levels

    with caller().progress() as progress:
        if not distinct:
            progress.start("Generating", len(source))
            return {"levels": put_levels(place, repeats.watch(source.counted(progress)))}
        from kaligen.balance.search.criteria import Rejections, reasons
        from kaligen.balance.search.filters import distinct_levels

        rejections = Rejections()
        written = put_levels(place, distinct_levels(source, rejections, progress))
    tried = written + rejections.total()
    return {"levels": written, "candidates": tried, "rejected": reasons(rejections)}


def _criteria(
    solvable: bool, needs: Sequence[str], without: Sequence[str], par: str | None
) -> "Criteria":
    from kaligen.balance.search.criteria import Criteria
    from kaligen.formats.flags import parse_span
    from kaligen.formats.values import Span, Whole
    from kaligen.solve.mechanics import checked_mechanics

    pars = None if par is None else Span(*map(int, parse_span("par", par, Whole(1, MAX_MOVES))))
    return Criteria(solvable, None, checked_mechanics(needs), pars, checked_mechanics(without))


def _by_weekday(
    criteria: "Criteria", win_rates: Sequence[str], player: str | None, days: Sequence[date]
) -> dict[int, "Criteria"]:
    """The criteria with each weekday's win rate. Without dates, all seven are the same."""
    from kaligen.balance.search.filters import win_rate_aim
    from kaligen.balance.search.weekdays import WEEKDAYS, parse_weekday_rates
    from kaligen.players import load_player

    if not win_rates:
        return dict.fromkeys(range(len(WEEKDAYS)), criteria)
    rates, bot = parse_weekday_rates(win_rates), load_player(player or "casual")
    if lacking := next((day for day in days if day.weekday() not in rates), None):
        raise refusal(
            f"--win-rate gives no rate for {WEEKDAYS[lacking.weekday()]}, such as {lacking}. "
            "Name that day, or add a plain --win-rate for the other days"
        )
    return {day: replace(criteria, win_rate=win_rate_aim(bot, rate)) for day, rate in rates.items()}


def _picked(
    flags: Flags,
    source: "ProfileSource",
    week: Mapping[int, "Criteria"],
    distinct: bool,
    days: Sequence[date],
    vary: Sequence[str],
    out: Path,
    filtering: bool,
) -> tuple[list[Level], dict[str, Any]]:
    """The levels, and what the result says of how they were picked."""
    from kaligen.balance.search.daily import DailyRequest, daily_levels, holds_other_puzzles
    from kaligen.balance.search.filters import filtered_levels, warnings_of
    from kaligen.balance.search.report import selection_data, win_rate_warnings
    from kaligen.formats.flags import parse_vary
    from kaligen.generate.outdated import holds_other_levels

    request, criteria = DailyRequest(source, week, tuple(parse_vary(vary))), week[min(week)]
    criteria.check(source.profile, {each.key for each in request.vary})
    if filtering and not flags.force:
        is_other = (
            holds_other_puzzles(out, request, days)
            if days
            else holds_other_levels(out, source, lambda _: False)
        )
        if is_other:
            raise refusal(f"{out} holds other levels. Use --force to replace them")
    with flags.working() as (workers, progress):
        if days:
            found = daily_levels(request, days, workers, progress, distinct=distinct)
        else:
            found = filtered_levels(source, criteria, workers, progress, distinct=distinct)
        aim = criteria.win_rate
        warnings = warnings_of(found.levels, aim.player, workers, progress) if aim else []
    for warning in win_rate_warnings(found.levels, warnings):
        console.warn(warning)
    return found.levels, selection_data(found, week, warnings) if filtering or distinct else {}
