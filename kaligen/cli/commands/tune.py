from pathlib import Path
from typing import TYPE_CHECKING

import click

from kaligen.cli import options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MAX_MOVES, Level
from kaligen.errors import AimNotMetError
from kaligen.formats.limits import MAX_LEVELS
from kaligen.formats.problems import refusal

if TYPE_CHECKING:
    from kaligen.balance.tune.request import TuneRequest

_DEFAULT_VARY = "spawn.rate=0.5:10"
_COUNT, _QUICK_COUNT = 40_000, 2000
_MOST_EDITS = 50
_CLOSEST = "closest.json"


@click.command("tune")
@click.argument("source")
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
    help="A setting that may change, and its limits or choices. Repeatable. "
    f"[default without --edits: {_DEFAULT_VARY}]",
)
@options.number("--edits", 1, _MOST_EDITS, "Change at most that many squares of a level's board.")
@click.option(
    "--keep",
    multiple=True,
    metavar="WHAT",
    help="What --edits must leave: targets, knots, pieces, symmetry, or squares such as c3:e5. "
    "Repeatable.",
)
@options.path("--out", "FILE", "The new profile or level.", required=True)
@options.report_folder("--report")
@options.number(
    "--count",
    100,
    MAX_LEVELS,
    f"Fresh games that confirm the result; the search scales with it. [default: {_COUNT}]",
)
@options.shared("seed set level jobs scheduler quick no-plots force json")
def command(
    flags: Flags,
    source: str,
    player: str,
    win_rate: str,
    moves: str | None,
    vary: tuple[str, ...],
    edits: int | None,
    keep: tuple[str, ...],
    out: Path,
    report: Path | None,
    count: int | None,
) -> None:
    """Write the nearest profile or level that meets an aim.

    SOURCE is a profile, a level, or a pack with --level. If the aim cannot be met, --out is not
    written: it says what can be reached, and exits 1.

    \b
    Example:
      kaligen tune normal --player casual --win-rate 0.5 --vary spawn.rate=1:5 --out even.yaml
      kaligen tune boss.yaml --win-rate 0.35 --edits 5 --keep targets --out boss2.yaml
    """
    from kaligen.balance.sources import load_subject
    from kaligen.balance.tune.keep import parse_keep
    from kaligen.formats.flags import parse_span, parse_vary, parse_win_rate
    from kaligen.formats.values import Number

    if keep and not edits:
        raise click.UsageError("--keep says what --edits must leave as it is; give that too")
    varied = parse_vary(vary if vary or edits else [_DEFAULT_VARY], choices=True)
    wanted, kept = parse_win_rate(win_rate), parse_keep(keep)
    length = None if moves is None else parse_span("moves", moves, Number(0, MAX_MOVES))
    subject, written, original = load_subject(source, flags)

    from kaligen.balance.tune.aim import Aim
    from kaligen.balance.tune.method import tune
    from kaligen.balance.tune.report import tune_report, tune_summary, tuned_text
    from kaligen.balance.tune.request import TuneRequest
    from kaligen.formats.documents import YAML_SUFFIXES
    from kaligen.formats.level_data import level_text
    from kaligen.formats.syntax.text import name_from
    from kaligen.measure.trials import affordable
    from kaligen.players import load_player
    from kaligen.store.levels import LevelsPlace, put_levels
    from kaligen.store.results import result_folder

    bot = load_player(player)
    if count is None:
        count = affordable(_QUICK_COUNT, bot, 10) if flags.quick else affordable(_COUNT, bot, 100)
    aim = Aim.of(wanted, length, count)
    request = TuneRequest(subject, varied, bot, aim, count, flags.seed, written, edits or 0, kept)
    with flags.output() as output:
        file = output.file(out)
        assert original
        _check_out(out, original, request, flags.force)
        folder = result_folder(output, report, "tune", subject.name, request.to_data())
        with flags.working() as (workers, progress):
            result = tune(request, workers, progress)
        tuned, extras = result.tuned, {}
        if not result.met:
            if isinstance(tuned, Level) and not result.objection:
                extras[_CLOSEST] = level_text(tuned)
        elif isinstance(tuned, Level) and out.suffix.lower() not in YAML_SUFFIXES:
            put_levels(LevelsPlace(output, file), [tuned])
        else:
            file.write(tuned_text(result, name_from(out)))
        data = result.to_data()
        page = flags.write_report(folder, data, tune_report(result), extras)
    kind = "level" if isinstance(subject, Level) else "profile"
    lines = [f"{kind.title()}: {out}" if result.met else f"No {kind} was written."]
    lines += [f"The closest: {folder.path / name}" for name in extras]
    flags.print(
        data | {"out": str(out) if result.met else None, "report": str(page)},
        lambda: [*tune_summary(result), *lines, f"Report: {page}"],
    )
    if not result.met:
        click.get_current_context().exit(AimNotMetError.exit_status)


def _check_out(out: Path, original: Path, request: "TuneRequest", force: bool) -> None:
    from kaligen.formats.documents import SUFFIXES, YAML_SUFFIXES

    problem, is_yaml = None, out.suffix.lower() in YAML_SUFFIXES
    if not is_yaml and not isinstance(request.subject, Level):
        problem = "a profile is YAML, so its name must end in .yaml"
    elif out.suffix.lower() not in SUFFIXES:
        problem = "a level's name must end in .yaml, .json, .jsonl, .tmj or .tmx"
    elif out.is_file() and out.samefile(original):
        problem = "that is the original, which tune never changes. Choose another name"
    elif out.resolve().parent == original.resolve():
        problem = f"{original} already holds the original. Choose a place outside that folder"
    elif is_yaml and out.is_file() and not force and request.stamp.encode() not in out.read_bytes():
        problem = "it already exists and differs. Use --force to replace it"
    if problem:
        raise refusal(f"--out {out}: {problem}")
