from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.errors import AimNotMetError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal

if TYPE_CHECKING:
    from kaligen.balance.tune.tuning import TuneRequest

_DEFAULT_VARY = "spawn.rate=0.5:10"
_COUNT, _QUICK_COUNT = 40_000, 2000


@click.command("tune")
@click.argument("profile")
@options.player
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
@options.path("--out", "FILE", "The new profile.", required=True)
@options.report_folder("--report")
@options.number(
    "--count",
    100,
    MAX_LEVELS,
    f"Fresh levels that confirm the result; the search scales with it. [default: {_COUNT}]",
)
@options.shared("seed set jobs scheduler quick no-plots force json")
def command(
    flags: Flags,
    profile: str,
    player: str,
    win_rate: str,
    moves: str | None,
    vary: tuple[str, ...],
    out: Path,
    report: Path | None,
    count: int | None,
) -> None:
    """Write the nearest profile that meets an aim.

    If the aim cannot be met, it writes no profile, says what can be reached, and exits 1.

    \b
    Example:
      kaligen tune normal --player casual --win-rate 0.5 --vary spawn.rate=1:5 --out even.yaml
    """
    from kaligen.engine.level import MAX_MOVES
    from kaligen.formats.flags import parse_span, parse_vary, parse_win_rate
    from kaligen.formats.profile import find_profile, load_profile
    from kaligen.formats.text import name_from
    from kaligen.formats.values import Number

    loaded, varied = load_profile(profile, flags.settings), parse_vary(vary or [_DEFAULT_VARY])
    wanted = parse_win_rate(win_rate)
    length = None if moves is None else parse_span("--moves", moves, Number(0, MAX_MOVES))

    from kaligen.balance.tune.aim import Aim
    from kaligen.balance.tune.tuning import TuneRequest, tune
    from kaligen.measure.trials import affordable
    from kaligen.players import load_player
    from kaligen.report.tune import tune_report, tune_summary, tuned_text
    from kaligen.store.results import result_folder

    bot = load_player(player)
    if count is None:
        count = affordable(_QUICK_COUNT, bot, 10) if flags.quick else affordable(_COUNT, bot, 100)
    aim = Aim.of(wanted, length, count)
    request = TuneRequest(loaded, varied, bot, aim, count, flags.seed, load_profile(profile))
    with flags.output() as output:
        file = output.file(out)
        _check_out(out, find_profile(profile), request, flags.force)
        folder = result_folder(output, report, "tune", loaded.name, request.to_data())
        with flags.working() as (workers, progress):
            result = tune(request, workers, progress)
        if result.met:
            file.write(tuned_text(result, name_from(out)))
        data = result.to_data()
        page = flags.write_report(folder, data, tune_report(result))
    written = f"Profile: {out}" if result.met else "No profile was written."
    flags.print(
        data | {"out": str(out) if result.met else None, "report": str(page)},
        lambda: [*tune_summary(result), written, f"Report: {page}"],
    )
    if not result.met:
        click.get_current_context().exit(AimNotMetError.exit_status)


def _check_out(out: Path, original: Path, request: "TuneRequest", force: bool) -> None:
    from kaligen.formats.documents import YAML_SUFFIXES

    problem = None
    if out.suffix.lower() not in YAML_SUFFIXES:
        problem = "a profile is YAML, so its name must end in .yaml"
    elif out.is_file() and out.samefile(original):
        problem = "that is the original, which tune never changes. Choose another name"
    elif out.is_file() and not force and request.stamp.encode() not in out.read_bytes():
        problem = "it already exists and differs. Use --force to replace it"
    if problem:
        raise refusal(f"--out {out}: {problem}")
