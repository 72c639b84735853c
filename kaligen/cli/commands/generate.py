from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.formats.problems import refusal

if TYPE_CHECKING:
    from kaligen.balance.criteria import Criteria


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
    "--win-rate",
    metavar="W",
    help="Only levels confirmed to lie in a band such as 0.5:0.7, or within 5 points of 0.6.",
)
@click.option("--player", metavar="P", help="Whose win rate is meant. [default: casual]")
@click.option(
    "--dates",
    metavar="FROM:TO",
    help="A daily puzzle with fixed spawns for each date, as in 2027-01-01:2027-01-31.",
)
@options.shared("seed set jobs scheduler force json")
def command(
    flags: Flags,
    profile: str,
    count: int | None,
    out: Path | None,
    solvable: bool,
    win_rate: str | None,
    player: str | None,
    dates: str | None,
) -> None:
    """Write seeded levels from a profile.

    PROFILE is a YAML file, or one of easy, normal, hard and master.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
      kaligen generate hard --solvable --win-rate 0.5:0.7 --out picked.jsonl
      kaligen generate normal --dates 2027-01-01:2027-01-31 --solvable --out daily
    """
    from kaligen.formats.flags import of_other_dates, parse_dates
    from kaligen.formats.quoting import safe_file_name
    from kaligen.generate.outdated import holds_other_levels
    from kaligen.generate.sources import DEFAULT_COUNT, profile_source
    from kaligen.store.levels import check_room, holds_one_level, open_levels, put_levels

    if player is not None and win_rate is None:
        raise click.UsageError("--player says whose --win-rate is meant; give that too")
    if dates is not None and count is not None:
        raise click.UsageError("--dates makes one level for each date; leave out --count")
    days = [] if dates is None else parse_dates(dates)
    if count is None:
        count = len(days) or (1 if out and holds_one_level(out) else DEFAULT_COUNT)
    source = profile_source(profile, count, flags.seed, flags.settings)
    if days:
        if source.overrides.get("spawns") == "fresh":
            raise click.UsageError("a daily puzzle has fixed spawns; leave out --set spawns=fresh")
        source = source.with_settings({"spawns": "fixed"})
    out = out or Path("levels") / safe_file_name(source.name)
    check_room(out, count)
    filtering, spared = solvable or win_rate is not None, of_other_dates(days)
    result: dict[str, Any] = {"out": str(out), "profile": source.name, "seed": flags.seed}

    with flags.output() as output:
        place = open_levels(output, out, spared)
        if filtering and not flags.force and holds_other_levels(out, source, spared):
            raise refusal(f"{out} holds other levels. Use --force to replace them")
        if filtering or days:
            from kaligen.balance.criteria import reasons
            from kaligen.balance.filters import daily_levels, filtered_levels

            criteria = _criteria(solvable, win_rate, player)
            with flags.working() as (workers, progress):
                if days:
                    found = daily_levels(source, days, criteria, workers, progress)
                else:
                    found = filtered_levels(source, criteria, workers, progress)
            result["levels"] = put_levels(place, found.levels)
            if filtering:
                result |= {"candidates": found.candidates, "rejected": reasons(found.rejections)}
            if aim := criteria.win_rate:
                spawns = found.levels[0].spawns
                result |= {"player": aim.player.name, "band": aim.band, "spawns": spawns}
        else:
            with console.progress() as progress:
                progress.start("Generating", count)
                result["levels"] = put_levels(place, source.counted(progress))
    flags.print(result, lambda: _summary(result))


def _criteria(solvable: bool, win_rate: str | None, player: str | None) -> "Criteria":
    from kaligen.balance.criteria import Criteria
    from kaligen.balance.filters import win_rate_aim
    from kaligen.formats.flags import parse_win_rate
    from kaligen.players import load_player

    if win_rate is None:
        return Criteria(solvable)
    return Criteria(
        solvable, win_rate_aim(load_player(player or "casual"), parse_win_rate(win_rate))
    )


def _summary(result: dict[str, Any]) -> list[str]:
    from kaligen.report.wording import counted

    lines = [
        f"Wrote {counted(result['levels'], 'level')} of {result['profile']} to {result['out']}"
    ]
    if "band" in result:
        low, high = result["band"]
        lines.append(
            f"Each has a win rate of {100 * low:g}-{100 * high:g}% for {result['player']}, "
            f"with {result['spawns']} spawns, at 99% confidence."
        )
    if "rejected" in result:
        rejected = result["rejected"]
        lines.append(
            f"Rejected {sum(rejected.values()):,} of {counted(result['candidates'], 'candidate')}"
            + (":" if rejected else ".")
        )
        lines += [f"  {number:>6,}  {reason}" for reason, number in rejected.items()]
    return lines
