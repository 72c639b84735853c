from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import AimNotMetError, InputError
from kaligen.formats.limits import MAX_LEVELS

if TYPE_CHECKING:
    from kaligen.balance.tune import TuneRequest

_DEFAULT_VARY = "spawn.rate=0.5:10"
_COUNT, _QUICK_COUNT = 40_000, 2000


@click.command("tune")
@click.argument("profile")
@click.option("--player", default="casual", metavar="P", help="Who plays. [default: casual]")
@click.option(
    "--win-rate", required=True, metavar="W", help="A point such as 0.6, or a band such as 0.5:0.7."
)
@click.option(
    "--moves", metavar="M", help="Also aim for this mean game length, such as 30 or 25:35."
)
@click.option(
    "--vary",
    multiple=True,
    metavar="KEY=LOW:HIGH",
    help=f"A setting that may change, and its limits. Repeatable. [default: {_DEFAULT_VARY}]",
)
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The new profile.")
@click.option(
    "--report", type=options.PATH, metavar="DIR", help="[default: a new folder under reports/]"
)
@click.option(
    "--count",
    type=click.IntRange(100, MAX_LEVELS),
    metavar="N",
    help=f"Fresh levels that confirm the result; the search scales with it. [default: {_COUNT}]",
)
@options.seed
@options.settings
@options.jobs
@options.scheduler
@options.quick
@options.no_plots
@options.force
@options.as_json
def command(
    profile: str,
    player: str,
    win_rate: str,
    moves: str | None,
    vary: tuple[str, ...],
    out: Path,
    report: Path | None,
    count: int | None,
    seed: Seed,
    settings: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    quick: bool,
    no_plots: bool,
    force: bool,
    as_json: bool,
) -> None:
    """Write the nearest profile that meets an aim.

    If the aim cannot be met, it writes no profile, says what can be reached, and exits 1.

    \b
    Example:
      kaligen tune normal --player casual --win-rate 0.5 --vary spawn.rate=1:5 --out even.yaml
    """
    from kaligen.engine.level import MAX_MOVES
    from kaligen.formats.flags import parse_span, parse_vary, parse_win_rate
    from kaligen.formats.output import write_file
    from kaligen.formats.profile import find_profile, load_profile
    from kaligen.formats.text import name_from
    from kaligen.formats.values import Number

    loaded, varied = load_profile(profile, settings), parse_vary(vary or [_DEFAULT_VARY])
    wanted = parse_win_rate(win_rate)
    length = None if moves is None else parse_span("--moves", moves, Number(0, MAX_MOVES))

    from kaligen.balance.tune import Aim, TuneRequest, tune
    from kaligen.measure.trials import affordable
    from kaligen.players import load_player
    from kaligen.report import terminal
    from kaligen.report.results import ResultFolder
    from kaligen.report.tune import tune_report, tune_summary, tuned_text
    from kaligen.workers import open_workers

    bot = load_player(player)
    if count is None:
        count = affordable(_QUICK_COUNT, bot, 10) if quick else affordable(_COUNT, bot, 100)
    aim = Aim.of(wanted, length, count)
    request = TuneRequest(loaded, varied, bot, aim, count, seed, load_profile(profile))
    _check_out(out, find_profile(profile), request, force)
    folder = ResultFolder("tune", [], report, force)
    folder.check(request.to_data())
    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        result = tune(request, workers, progress)

    if result.met:
        write_file(out, tuned_text(result, name_from(out)), force)
    data, plots = result.to_data(), not (quick or no_plots)
    page = folder.write(loaded.name, data, tune_report(result), {}, plots)
    if as_json:
        console.print_json(data | {"out": str(out) if result.met else None, "report": str(page)})
    else:
        written = f"Profile: {out}" if result.met else "No profile was written."
        terminal.show(*tune_summary(result), written, f"Report: {page}")
    if not result.met:
        click.get_current_context().exit(AimNotMetError.exit_status)


def _check_out(out: Path, original: Path, request: "TuneRequest", force: bool) -> None:
    from kaligen.formats.documents import YAML_SUFFIXES
    from kaligen.formats.output import check_writable
    from kaligen.formats.problems import printable
    from kaligen.report.tune import request_mark

    check_writable(out)
    problem = None
    if out.suffix.lower() not in YAML_SUFFIXES:
        problem = "a profile is YAML, so its name must end in .yaml"
    elif out.is_file() and out.samefile(original):
        problem = "that is the original, which tune never changes. Choose another name"
    elif out.is_file() and not force and request_mark(request).encode() not in out.read_bytes():
        problem = "it already exists and differs. Use --force to replace it"
    if problem:
        raise InputError(printable(f"--out {out}: {problem}"))
