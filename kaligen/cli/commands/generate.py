from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError

if TYPE_CHECKING:
    from kaligen.balance.criteria import Criteria


@click.command()
@click.argument("profile")
@click.option("--count", type=int, metavar="N", help="How many levels. [default: 100]")
@options.seed
@click.option(
    "--out",
    type=options.PATH,
    metavar="PATH",
    help="A pack (.jsonl), one level (.json or .yaml) or a folder. [default: levels/PROFILE]",
)
@options.settings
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
@options.jobs
@options.scheduler
@options.force
@options.as_json
def command(
    profile: str,
    count: int | None,
    seed: Seed,
    out: Path | None,
    settings: tuple[str, ...],
    solvable: bool,
    win_rate: str | None,
    player: str | None,
    dates: str | None,
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write seeded levels from a profile.

    PROFILE is a YAML file, or one of easy, normal, hard and master.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
      kaligen generate hard --solvable --win-rate 0.5:0.7 --out picked.jsonl
      kaligen generate normal --dates 2027-01-01:2027-01-31 --solvable --out daily
    """
    from kaligen.formats.file_names import safe_file_name
    from kaligen.formats.flags import of_other_dates, parse_dates
    from kaligen.formats.level import check_level_output, holds_one_level, write_levels
    from kaligen.formats.problems import printable
    from kaligen.generate.outdated import holds_other_levels
    from kaligen.generate.sources import DEFAULT_COUNT, profile_source

    if player is not None and win_rate is None:
        raise click.UsageError("--player says whose --win-rate is meant; give that too")
    if dates is not None and count is not None:
        raise click.UsageError("--dates makes one level for each date; leave out --count")
    days = [] if dates is None else parse_dates(dates)
    if count is None:
        count = len(days) or (1 if out and holds_one_level(out) else DEFAULT_COUNT)
    source = profile_source(profile, count, seed, settings)
    if days:
        if source.overrides.get("spawns") == "fresh":
            raise click.UsageError("a daily puzzle has fixed spawns; leave out --set spawns=fresh")
        source = source.with_settings({"spawns": "fixed"})
    out = out or Path("levels") / safe_file_name(source.name)
    check_level_output(out, count)
    filtering = solvable or win_rate is not None
    spared = of_other_dates(days)
    if filtering and not force and holds_other_levels(out, source, spared):
        raise InputError(printable(f"{out} holds other levels. Use --force to replace them"))
    result: dict[str, Any] = {"out": str(out), "profile": source.name, "seed": seed}

    if filtering or days:
        from kaligen.balance.criteria import reasons
        from kaligen.balance.filters import daily_levels, filtered_levels
        from kaligen.workers import open_workers

        criteria = _criteria(solvable, win_rate, player)
        with open_workers(jobs, scheduler) as workers, console.progress() as progress:
            if days:
                selection = daily_levels(source, days, criteria, workers, progress)
            else:
                selection = filtered_levels(source, criteria, workers, progress)
        result["levels"] = write_levels(selection.levels, out, force, spared)
        if filtering:
            result |= {
                "candidates": selection.candidates,
                "rejected": reasons(selection.rejections),
            }
        if aim := criteria.win_rate:
            spawns = selection.levels[0].spawns
            result |= {"player": aim.player.name, "band": aim.band, "spawns": spawns}
    else:
        with console.progress() as progress:
            progress.start("Generating", count)
            result["levels"] = write_levels(source.counted(progress), out, force)

    if as_json:
        console.print_json(result)
    else:
        _print(result)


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


def _print(result: dict[str, Any]) -> None:
    from kaligen.formats.problems import printable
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
    click.echo("\n".join(map(printable, lines)))
