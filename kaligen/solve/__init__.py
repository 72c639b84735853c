"""Search with foresight: can a level be won on one stream of spawns, and in how few moves?"""

from kaligen.solve.solution import DEFAULT_BUDGET, SOLVER_VERSION, VERDICTS, Solution
from kaligen.solve.solver import Question, solve_level, solve_levels, solve_questions

__all__ = [
    "DEFAULT_BUDGET",
    "SOLVER_VERSION",
    "VERDICTS",
    "Question",
    "Solution",
    "solve_level",
    "solve_levels",
    "solve_questions",
]
