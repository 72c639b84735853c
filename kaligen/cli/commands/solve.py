from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from kaligen.cli import console, options
from kaligen.cli.flags import Flags
from kaligen.engine.level import MECHANICS
from kaligen.errors import IllegalActionError
from kaligen.solve.solution import DEFAULT_BUDGET, MAX_BUDGET

if TYPE_CHECKING:
    from kaligen.formats.replay import Replay
    from kaligen.solve.solver import Question

# Each question with the name of its source, and how many there are.
Asked = tuple[Iterator[tuple[str, "Question"]], int]


@click.command("solve")
@click.argument("specs", nargs=-1, required=True, metavar="SOURCE...")
@options.report_folder()
@click.option(
    "--budget",
    type=click.IntRange(1, MAX_BUDGET),
    default=DEFAULT_BUDGET,
    metavar="NODES",
    help=f"The most actions to try on each level. [default: {DEFAULT_BUDGET}]",
)
@options.number(
    "--from-move", 0, None, "SOURCE is a replay: could it still be won after N of its actions?"
)
@click.option(
    "--without",
    "barred",
    multiple=True,
    type=click.Choice(MECHANICS, case_sensitive=False),
    metavar="MECHANIC",
    help=f"Bar the actions that use one of {', '.join(MECHANICS)}. Repeatable.",
)
@options.game_seed
@options.count(100)
@options.shared("level seed set jobs scheduler force json")
def command(
    flags: Flags,
    specs: tuple[str, ...],
    out: Path | None,
    budget: int,
    from_move: int | None,
    barred: tuple[str, ...],
    game_seed: int | None,
    count: int,
) -> None:
    """Find a short win for each level, or a proof that there is none.

    The search sees the spawns to come, on the level's own seed. The verdict is solved,
    impossible, or unknown if the budget runs out first.

    \b
    Example:
      kaligen solve levels/normal --out reports/solved
      kaligen solve complaint.json --from-move 12
      kaligen solve tutorial.yaml --without group
    """
    from kaligen.play.starts import are_replays
    from kaligen.solve.mechanics import checked_mechanics
    from kaligen.solve.output import SOLUTIONS_FILE, solution_data, write_solutions
    from kaligen.solve.report import SolvingSummary
    from kaligen.solve.solver import Question, solve_questions

    flags.recover(out)
    if are_replays(specs, from_move, bool(flags.overrides) or game_seed is not None):
        from_move = from_move or 0
        asked, total = _ask_of_replays(specs, flags.picks, from_move)
    else:
        sources = flags.sources(specs, count)
        asked = ((each.name, Question(level, game_seed)) for each in sources for level in each)
        total = sum(map(len, sources))
    without = checked_mechanics(barred)
    summary = SolvingSummary(from_move, without)
    kept: list[dict[str, Any]] = []

    def lines() -> Iterator[dict[str, Any]]:
        ahead, behind = tee(asked)
        questions = (each._replace(without=without) for _, each in ahead)
        solutions = solve_questions(questions, workers, progress, budget=budget)
        for solution, (source, question) in zip(solutions, behind, strict=True):
            summary.add(source, solution)
            line = solution_data(
                solution, question.level, source=source, budget=budget, from_move=from_move
            )
            if flags.as_json:
                kept.append(line)
            yield line

    with flags.output() as output, flags.working() as (workers, progress):
        folder = output.folder(out or output.numbered("solve"), "solutions")
        progress.start("Solving", total)
        write_solutions(folder, lines())
    file = folder.path / SOLUTIONS_FILE
    data = {"file": str(file), "results": summary.results(), "solutions": kept}
    flags.print(data, lambda: summary.blocks(file))


def _ask_of_replays(specs: Sequence[str], picks: Sequence[str], from_move: int) -> Asked:
    from kaligen.formats.recordings import load_recordings
    from kaligen.formats.syntax.text import name_from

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
