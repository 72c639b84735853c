"""What the solver says of a level."""

from dataclasses import dataclass
from typing import Literal, get_args

from kaligen.engine.level import Mechanic

DEFAULT_BUDGET = 30_000_000
MAX_BUDGET = 10**15

Verdict = Literal["solved", "impossible", "unknown"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)

# The values of `Solution.cause`. Unlike a reason, a cause names no square, so reports can count it.
WIN_FOUND = "a win was found"
GAME_OVER = "the game is already lost"
MISSING_KIND = "a kind is in short supply for ever"
LASTING_KNOT = "a knot on a target can never be cleared"
WALLED_OFF = "a target square can never be reached"
TOO_FEW_MOVES = "the move limit is too low"
EXHAUSTED = "every line of play loses"
OUT_OF_BUDGET = "the budget ran out"


@dataclass(frozen=True, slots=True)
class Solution:
    """The verdict on one level, for the stream of spawns that `seed` starts."""

    name: str
    verdict: Verdict
    reason: str
    par: int | None
    """The moves of the shortest win found. A special move is not counted."""
    optimal: bool
    """True only with a proof that no win is shorter."""
    moves: tuple[str, ...]
    """The winning actions from the start of the level, or none."""
    seed: int
    nodes: int
    """Actions tried, which is never more than the budget."""
    cause: str = ""
    """The reason without its particulars."""
    without: tuple[Mechanic, ...] = ()
    """The mechanics that the search was barred from using."""
