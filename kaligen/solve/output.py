"""`solutions.jsonl`, written as the solutions come."""

import json
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from kaligen.engine.level import Level
from kaligen.formats.replay import SOLVER, make_replay, replay_to_data
from kaligen.formats.syntax.json_text import json_line
from kaligen.solve.file import SOLUTION_FORMAT
from kaligen.solve.solution import Solution
from kaligen.store.places import OutputFolder, needs_force
from kaligen.store.sameness import is_same_solution
from kaligen.version import SOLVER_VERSION

SOLUTIONS_FILE = "solutions.jsonl"


def solution_data(
    solution: Solution, level: Level, *, source: str, budget: int, from_move: int | None = None
) -> dict[str, Any]:
    data = {
        "format": SOLUTION_FORMAT,
        "name": solution.name,
        "source": source,
        "seed": solution.seed,
        **({} if from_move is None else {"from_move": from_move}),
        **({"without": list(solution.without)} if solution.without else {}),
        "verdict": solution.verdict,
        "reason": solution.reason,
        "nodes": solution.nodes,
        "budget": budget,
        "solver": SOLVER_VERSION,
    }
    if solution.verdict != "solved":
        return data
    replay = make_replay(level, solution.seed, solution.moves, player=SOLVER, from_move=from_move)
    return data | {
        "par": solution.par,
        "optimal": solution.optimal,
        "replay": replay_to_data(replay),
    }


def write_solutions(folder: OutputFolder, solutions: Iterable[dict[str, Any]]) -> None:
    folder.refuse_in_the_way([SOLUTIONS_FILE])
    path, lines = folder.path / SOLUTIONS_FILE, map(json_line, solutions)
    is_guarded = path.is_file() and not folder.force
    folder.write({SOLUTIONS_FILE: _unless_different(path, lines) if is_guarded else lines})


def _unless_different(path: Path, lines: Iterator[str]) -> Iterator[str]:
    """Pass the lines on, but refuse at the first that differs from the file, to waste no work."""
    with path.open(encoding="utf-8", errors="replace", newline="\n") as earlier:
        for line, before in zip_longest(lines, earlier):
            if not (line and before and _is_same(before, line)):
                raise needs_force(f"{path} already exists and differs")
            yield line


def _is_same(before: str, line: str) -> bool:
    try:
        return before == line or is_same_solution(json.loads(before), json.loads(line))
    except ValueError:
        return False
