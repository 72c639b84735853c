from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options
from kaligen.engine.seeds import Seed
from kaligen.errors import IllegalActionError, InputError
from kaligen.solve.solution import DEFAULT_BUDGET, MAX_BUDGET

if TYPE_CHECKING:
    from kaligen.formats.replay import Replay
    from kaligen.report.solutions import SolvingSummary
    from kaligen.solve.solver import Question

# Each question with the name of its source, and how many there are.
Asked = tuple[Iterator[tuple[str, "Question"]], int]


@click.command("solve")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--out",
    type=options.PATH,
    metavar="DIR",
    help="Where solutions.jsonl goes. [default: a new numbered folder under reports/]",
)
@click.option(
    "--budget",
    type=click.IntRange(1, MAX_BUDGET),
    default=DEFAULT_BUDGET,
    metavar="NODES",
    help=f"The most actions to try on each level. [default: {DEFAULT_BUDGET}]",
)
@click.option(
    "--from-move",
    type=click.IntRange(min=0),
    metavar="N",
    help="SOURCE is a replay: could it still be won after N of its actions?",
)
@options.game_seed
@options.count(100)
@options.level
@options.seed
@options.settings
@options.jobs
@options.scheduler
@options.force
@options.as_json
def command(
    specs: tuple[str, ...],
    out: Path | None,
    budget: int,
    from_move: int | None,
    game_seed: int | None,
    count: int,
    picks: tuple[str, ...],
    seed: Seed,
    settings: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Find a short win for each level, or a proof that there is none.

    The search sees the spawns to come, on the level's own seed. The verdict is solved,
    impossible, or unknown if the budget runs out first.

    \b
    Example:
      kaligen solve levels/normal --out reports/solved
      kaligen solve complaint.json --from-move 12
    """
    from kaligen.formats.output import check_writable, next_numbered_folder
    from kaligen.report.solutions import SolvingSummary
    from kaligen.solve.output import SOLUTIONS_FILE, solution_data, write_solutions
    from kaligen.solve.solver import solve_questions
    from kaligen.workers import open_workers

    if _are_replays(specs, from_move):
        if settings or game_seed is not None:
            raise InputError("--set and --game-seed cannot change a recorded game")
        from_move = from_move or 0
        asked, total = _ask_of_replays(specs, picks, from_move)
    else:
        asked, total = _ask_of_levels(specs, count, seed, settings, picks, game_seed)
    if out is not None:
        check_writable(out, folder=True)
        check_writable(out / SOLUTIONS_FILE)
    summary = SolvingSummary(from_move)
    kept: list[dict[str, Any]] = []

    def lines() -> Iterator[dict[str, Any]]:
        ahead, behind = tee(asked)
        solutions = solve_questions((each for _, each in ahead), workers, progress, budget=budget)
        for solution, (source, question) in zip(solutions, behind, strict=True):
            summary.add(source, solution)
            line = solution_data(
                solution, question.level, source=source, budget=budget, from_move=from_move
            )
            if as_json:
                kept.append(line)
            yield line

    with open_workers(jobs, scheduler) as workers, console.progress() as progress:
        progress.start("Solving", total)
        folder = out or next_numbered_folder(Path("reports"), "solve")
        try:
            write_solutions(folder / SOLUTIONS_FILE, lines(), force)
        finally:
            if out is None:
                with suppress(OSError):
                    folder.rmdir()  # only if nothing was written
    if as_json:
        file = str(folder / SOLUTIONS_FILE)
        console.print_json({"file": file, "results": summary.results(), "solutions": kept})
    else:
        _print(summary, folder / SOLUTIONS_FILE)


def _are_replays(specs: Sequence[str], from_move: int | None) -> bool:
    from kaligen.formats.profile import is_builtin
    from kaligen.formats.text import missing_file
    from kaligen.play.starts import holds_replays

    others = [spec for spec in specs if not holds_replays(spec)]
    if others and from_move is not None:
        if not is_builtin(others[0]) and not Path(others[0]).exists():
            raise missing_file(Path(others[0]))
        raise InputError("--from-move needs a replay, not a profile or levels")
    if 0 < len(others) < len(specs):
        raise InputError("give either replays, or profiles and levels, but not both")
    return not others


def _ask_of_levels(
    specs: Sequence[str],
    count: int,
    seed: Seed,
    settings: Sequence[str],
    picks: Sequence[str],
    game_seed: int | None,
) -> Asked:
    from kaligen.generate.sources import load_sources
    from kaligen.solve.solver import Question

    sources = load_sources(
        specs, count=count, seed=seed, settings=settings, picks=picks, warn=console.warn
    )
    asked = ((source.name, Question(level, game_seed)) for source in sources for level in source)
    return asked, sum(map(len, sources))


def _ask_of_replays(specs: Sequence[str], picks: Sequence[str], from_move: int) -> Asked:
    from kaligen.formats.text import name_from
    from kaligen.play.recordings import load_recordings

    replays = load_recordings([Path(spec) for spec in specs], picks)
    asked = [
        (name_from(Path(str(replay.written.file))), _question(replay, from_move))
        for replay in replays
    ]
    return iter(asked), len(asked)


def _question(replay: "Replay", from_move: int) -> "Question":
    from kaligen.formats.replay import play_replay, result_problems
    from kaligen.solve.solver import Question

    played = play_replay(replay, from_move).history
    try:
        ending = play_replay(replay)
    except IllegalActionError as error:
        console.warn(f"{error}. The search starts before that")
        return Question(replay.level, replay.seed, played)
    for problem in result_problems(replay, ending.result())[:1]:
        console.warn(str(problem))
    return Question(replay.level, replay.seed, played, ending.history[from_move:])


def _print(summary: "SolvingSummary", file: Path) -> None:
    from kaligen.formats.shell import shell_command
    from kaligen.report import terminal
    from kaligen.report.document import Code

    terminal.show(*summary.blocks())
    if summary.first_win:
        command = shell_command(["kaligen", "replay", file, "--level", summary.first_win])
        terminal.show(f"Wrote {file}. To see a win:", Code(command))
    else:
        terminal.show(f"Wrote {file}.")
