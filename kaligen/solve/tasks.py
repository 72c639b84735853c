"""What `kaligen solve` asks of levels or of recorded games, and the lines that answer it."""

from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import Any, NamedTuple

from kaligen.caller import caller
from kaligen.engine.level import Mechanic
from kaligen.errors import IllegalActionError
from kaligen.formats.recordings import load_recordings
from kaligen.formats.replay import Replay, play_replay, result_problems
from kaligen.formats.syntax.text import name_from
from kaligen.generate.sources import Source
from kaligen.progress import Progress
from kaligen.solve.output import solution_data, write_solutions
from kaligen.solve.report import SolvingSummary
from kaligen.solve.solver import SolveTask, solve_tasks
from kaligen.store.places import OutputFolder
from kaligen.workers import Workers


class SolveTasks(NamedTuple):
    asked: Iterator[tuple[str, SolveTask]]
    """Each with the name of its source. A profile's levels are generated as they are needed."""
    total: int
    from_move: int | None = None


def level_tasks(sources: Sequence[Source], game_seed: int | None) -> SolveTasks:
    asked = ((each.name, SolveTask(level, game_seed)) for each in sources for level in each)
    return SolveTasks(asked, sum(map(len, sources)))


def replay_tasks(files: Sequence[str], picks: Sequence[str], from_move: int) -> SolveTasks:
    asked = [
        (name_from(Path(str(replay.written.file))), _task(replay, from_move))
        for replay in load_recordings([Path(file) for file in files], picks)
    ]
    return SolveTasks(iter(asked), len(asked), from_move)


def _task(replay: Replay, from_move: int) -> SolveTask:
    played = play_replay(replay, from_move).history
    try:
        ending = play_replay(replay)
    except IllegalActionError as error:
        caller().warn(f"{error}. The search starts before that")
        return SolveTask(replay.level, replay.seed, played)
    for problem in result_problems(replay, ending.result())[:1]:
        caller().warn(str(problem))
    return SolveTask(replay.level, replay.seed, played, ending.history[from_move:])


def solve_into(
    folder: OutputFolder,
    tasks: SolveTasks,
    workers: Workers,
    progress: Progress,
    *,
    budget: int,
    without: tuple[Mechanic, ...],
    keep_lines: bool,
) -> tuple[SolvingSummary, list[dict[str, Any]]]:
    """Write each solution as it is found. Its line stays in memory only with `keep_lines`."""
    summary, kept = SolvingSummary(tasks.from_move, without), []

    def lines() -> Iterator[dict[str, Any]]:
        ahead, behind = tee(tasks.asked)
        barred = (each._replace(without=without) for _, each in ahead)
        solutions = solve_tasks(barred, workers, progress, budget=budget)
        for solution, (source, task) in zip(solutions, behind, strict=True):
            summary.add(source, solution)
            line = solution_data(
                solution,
                task.level,
                source=source,
                budget=budget,
                from_move=tasks.from_move,
            )
            if keep_lines:
                kept.append(line)
            yield line

    progress.start("Solving", tasks.total)
    write_solutions(folder, lines())
    return summary, kept
