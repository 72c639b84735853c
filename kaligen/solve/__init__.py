"""Search with foresight: can a level be won on one stream of spawns, and in how few moves?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kaligen.solve.solution import DEFAULT_BUDGET, VERDICTS, Solution

if TYPE_CHECKING:
    from kaligen.solve.solver import Question, solve_level, solve_levels, solve_questions

__all__ = [
    "DEFAULT_BUDGET",
    "VERDICTS",
    "Question",
    "Solution",
    "solve_level",
    "solve_levels",
    "solve_questions",
]


def __getattr__(name: str) -> Any:
    # Help texts and reports want the constants without waiting for the compiler to load.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.solver"), name)
