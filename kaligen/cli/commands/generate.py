from typing import Any

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MECHANICS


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
    "--expect",
    multiple=True,
    metavar="[PLAYER:]FIGURE=LOW:HIGH",
    help="Only levels confirmed to have a figure in a band, such as near_miss_rate=0.6:1 or "
    "greedy:win_rate=0:0.9. Repeatable.",
)
@click.option(
    "--win-rate",
    "win_rates",
    multiple=True,
    metavar="W",
    help="Short for --expect win_rate=W: a band such as 0.5:0.7, or within 5 points of 0.6. "
    "With --dates, also by weekday, as in mon-fri=0.7,sat-sun=0.4.",
)
@click.option(
    "--player", metavar="P", help="Whose figures are meant, where none is named. [default: casual]"
)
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
    help="With --dates, a setting that may change to reach each day's aim. Repeatable.",
)
@options.shared("seed set jobs scheduler force json")
def command(flags: Flags, dates: str | None, **given: Any) -> None:
    """Write seeded levels from a profile.

    PROFILE is a YAML file, or one of easy, normal, hard, master and lesson.

    \b
    Example:
      kaligen generate normal --count 100 --seed 7
      kaligen generate hard --solvable --win-rate 0.5:0.7 --out picked.jsonl
      kaligen generate lesson --needs knot --count 5 --out knots.jsonl
      kaligen generate normal --dates 2027-01-01:2027-01-31 --solvable --out daily
    """
    from kaligen.balance.generation import report
    from kaligen.balance.generation.dates import parse_dates
    from kaligen.balance.generation.method import generate
    from kaligen.balance.generation.request import GenerateRequest

    request = GenerateRequest(days=[] if dates is None else parse_dates(dates), **given)
    source = request.load_source(flags)
    with flags.output() as output:
        generated = generate(request, source, output, flags)
        for warning in report.win_rate_warnings(generated):
            console.warn(warning)
    if generated.repeats.example:
        console.warn(report.repeats_warning(generated))
    data = report.generation_data(generated)
    flags.print(data, lambda: report.generation_lines(data, is_daily=bool(request.days)))
