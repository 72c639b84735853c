"""Each level's verdict, from the solver, within one budget for the whole source."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from kaligen.engine.level import Level
from kaligen.formats.replay import SOLVER
from kaligen.generate.sources import Source
from kaligen.progress import SILENT, Progress
from kaligen.simulate.replays import replay_line
from kaligen.simulate.results import KeptGame, LevelVerdict
from kaligen.solve.solution import Solution
from kaligen.solve.solver import solve_level
from kaligen.workers import Workers

# The nodes for one level in each round. Every level gets a quick look before any gets a long one.
ROUNDS = (100_000, 1_000_000, 5_000_000)
# These two decide the nodes for a whole source.
LEAST_BUDGET = 20_000_000
BUDGET_PER_LEVEL = 20_000

_NODES_AT_ONCE = 2_000_000
_UNSEARCHED = "the run's budget was spent before this level; `kaligen solve` searches every level"
UNSEARCHED = LevelVerdict("unknown", _UNSEARCHED, "not searched, for lack of budget")


@dataclass(frozen=True)
class SearchedLevel:
    index: int
    solution: Solution
    win: KeptGame | None
    replay_line: bytes

    @property
    def verdict(self) -> LevelVerdict:
        return LevelVerdict(self.solution.verdict, self.solution.reason, self.solution.cause)


def total_budget(levels: int) -> int:
    return max(LEAST_BUDGET, BUDGET_PER_LEVEL * levels)


def search_source(
    source: Source, total: int, workers: Workers, progress: Progress = SILENT
) -> Iterator[SearchedLevel]:
    """Give each result as it comes. A level that is `unknown` may get another in a later round.

    Nodes are counted in the levels' order, and whatever workers did past the level that spends the
    last of them is dropped. So the verdicts do not depend on the workers.
    """
    open_levels = list(range(len(source)))
    for budget in ROUNDS:
        progress.start("Solving", len(open_levels))
        batches = _batches(source, open_levels, max(_NODES_AT_ONCE // budget, 1))
        open_levels = []
        for findings in workers.map(partial(_search, source.name, budget), batches):
            progress.advance(len(findings))
            for finding in findings:
                yield finding
                if (total := total - finding.solution.nodes) <= 0:
                    return
                if finding.solution.verdict == "unknown":
                    open_levels.append(finding.index)


def _batches(source: Source, indexes: list[int], size: int) -> Iterator[dict[int, Level]]:
    for start in range(0, len(indexes), size):
        yield {n: source.levels(n, n + 1)[0] for n in indexes[start : start + size]}


def _search(source: str, budget: int, levels: dict[int, Level]) -> list[SearchedLevel]:
    findings = []
    for index, level in levels.items():
        solution = solve_level(level, budget=budget, first_win=True)
        win, line = None, b""
        if solution.verdict == "solved":
            win = KeptGame("solution", SOLVER, None, solution.seed, solution.moves)
            line = replay_line(source, level, win)
        findings.append(SearchedLevel(index, solution, win, line))
    return findings
