"""Each level's verdict, from the solver, within one budget for the whole source."""

from collections.abc import Iterator
from dataclasses import dataclass

from kaligen.engine.level import Level
from kaligen.generate.sources import Source
from kaligen.progress import SILENT, Progress
from kaligen.simulate.run import Verdict
from kaligen.solve import Question, Solution, solve_questions
from kaligen.workers import Workers

# Nodes a level. Every level gets a quick look before any gets a long one.
ROUNDS = (100_000, 1_000_000, 5_000_000)
# Nodes for a source.
LEAST_BUDGET = 20_000_000
MOST_BUDGET = 200_000_000
BUDGET_PER_LEVEL = 20_000

_LEVELS_AT_ONCE = 256
_UNSEARCHED = "the run's budget was spent before this level; `kaligen solve` searches every level"
UNSEARCHED = Verdict("unknown", _UNSEARCHED, "not searched, for lack of budget")


@dataclass(frozen=True)
class Finding:
    index: int
    level: Level
    solution: Solution

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.solution.verdict, self.solution.reason, self.solution.cause)


def total_budget(levels: int) -> int:
    return min(max(LEAST_BUDGET, BUDGET_PER_LEVEL * levels), MOST_BUDGET)


def search_source(
    source: Source, total: int, workers: Workers, progress: Progress = SILENT
) -> Iterator[Finding]:
    """Findings as they come. An `unknown` may be followed by a better one for the same level.

    Nodes are counted in the levels' order, and whatever workers did past the level that spends the
    last of them is dropped. So the verdicts do not depend on the workers.
    """
    open_levels = list(range(len(source)))
    for budget in ROUNDS:
        progress.start("Solving", len(open_levels))
        asked: dict[int, Level] = {}
        questions = _questions(source, open_levels, asked)
        solutions = solve_questions(questions, workers, progress, budget=budget, first_win=True)
        still_open = []
        for index, solution in zip(open_levels, solutions, strict=True):
            yield Finding(index, asked.pop(index), solution)
            if (total := total - solution.nodes) <= 0:
                return
            if solution.verdict == "unknown":
                still_open.append(index)
        open_levels = still_open


def _questions(source: Source, indexes: list[int], asked: dict[int, Level]) -> Iterator[Question]:
    start, levels = 0, list[Level]()
    for index in indexes:
        if index >= start + len(levels):
            ahead = _LEVELS_AT_ONCE if len(indexes) == len(source) else 1
            start, levels = index, source.levels(index, index + ahead)
        asked[index] = levels[index - start]
        yield Question(asked[index])
