"""A player as plain data, which can be stored with a run and sent to a worker."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from kaligen.errors import InputError
from kaligen.players.custom import CustomFunction
from kaligen.players.policies import (
    CERTAIN,
    Faults,
    GreedyPolicy,
    PlannerPolicy,
    Policy,
    RandomPolicy,
    Weights,
)
from kaligen.version import PLAYERS_VERSION

Method = Literal["random", "greedy", "planner", "python"]

# The faults at skill 0. They shrink in a straight line, to none at skill 1.
_WORST_FAULTS = Faults(
    overlook_piece=int(0.7 * CERTAIN),
    overlook_square=int(0.7 * CERTAIN),
    misjudge=2800,
    miss_chain=CERTAIN,
)

# A weight so low that a move which earns it is played only when there is no other.
_BARRED = -(10**10)
_GAMES_A_SECOND: dict[Method, int] = {
    "random": 300_000,
    "greedy": 15_000,
    "planner": 20,
    "python": 20,
}


@dataclass(frozen=True)
class Player:
    name: str
    method: Method
    weights: Weights | None = None
    skill: float = 1
    function: CustomFunction | None = None
    effort: tuple[int, int, int] = (12, 8, 1)
    """A planner's turns, samples and horizon."""

    def __post_init__(self) -> None:
        for name, methods in (("weights", ("greedy", "planner")), ("function", ("python",))):
            needed = self.method in methods
            if needed == (getattr(self, name) is None):
                verb = "needs its" if needed else "takes no"
                raise ValueError(f"{self.name}: a {self.method} player {verb} {name}")

    @property
    def version(self) -> int | str:
        """For a user's own player, a hash of its module."""
        return self.function.source_hash if self.function else PLAYERS_VERSION

    @property
    def pace(self) -> int:
        """Roughly how many games on 8x8 it plays in a second. For sizing batches only."""
        return _GAMES_A_SECOND[self.method]

    def describe(self) -> dict[str, Any]:
        """All that tells this player from another, as JSON data."""
        facts: dict[str, Any] = {"name": self.name, "method": self.method, "version": self.version}
        if self.weights:
            text = json.dumps(self.weights._asdict())
            facts |= {
                "skill": self.skill,
                "weights": hashlib.sha256(text.encode()).hexdigest()[:12],
            }
        return facts

    def with_weights(self, weights: Weights) -> Self:
        return replace(self, weights=weights)

    def barred(self, *, groups: bool = False, unlocking: bool = False) -> Self:
        """The same player, who never makes a group or moves a locked piece if it can help it."""
        weights = self.weights
        if weights is None:
            raise InputError(f"{self.name} does not play by weights, so no move can be barred")
        if groups:
            no_plans = dict.fromkeys(("pair", "triple", "blocked_triple", "ready_group"), 0)
            weights = weights._replace(group=_BARRED, knot_work=0, **no_plans)
        if unlocking:
            weights = weights._replace(unlock=_BARRED)
        return self.with_weights(weights)

    def policy(self) -> Policy:
        """What the compiled game loop takes."""
        match self.method, self.weights:
            case "random", _:
                return RandomPolicy()
            case "greedy", Weights() as weights:
                return GreedyPolicy(
                    weights,
                    weights._replace(ready_group=0, ready_target=0, chain=0, special=0),
                    Faults(*(round(worst * (1 - self.skill)) for worst in _WORST_FAULTS)),
                )
            case "planner", Weights() as weights:
                return PlannerPolicy(weights, *self.effort)
        raise ValueError(f"{self.name}: a {self.method} player has no compiled policy")
