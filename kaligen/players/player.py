"""A player as plain data, which can be stored with a run and sent to a worker."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np

from kaligen.engine.level import Level
from kaligen.engine.records import LevelRecords
from kaligen.engine.setting_types import RATE_UNIT
from kaligen.errors import InputError
from kaligen.formats.player import MAX_SKILL
from kaligen.players.custom import CustomFunction
from kaligen.players.evaluation import BRISK_RATE
from kaligen.players.guidance import guide_for
from kaligen.players.hurry import HURRIED_WEIGHTS, is_tight
from kaligen.players.network import expert_table, network_hash
from kaligen.players.policies import (
    CERTAIN,
    ExpertBreadth,
    ExpertPolicy,
    Faults,
    GreedyPolicy,
    GuidedPolicy,
    LookaheadPolicy,
    OwnPolicy,
    PlannerPolicy,
    Policy,
    RandomPolicy,
    Weights,
)
from kaligen.version import players_version

__all__ = ["MAX_SKILL", "QUICK_BREADTH", "Method", "Player"]

Method = Literal["random", "greedy", "expert", "planner", "python"]


# The faults at skill 0. They shrink in a straight line, to none at skill 1.
_WORST_FAULTS = Faults(
    overlook_piece=int(0.7 * CERTAIN),
    overlook_square=int(0.7 * CERTAIN),
    misjudge=2800,
    miss_chain=CERTAIN,
)

_ROOMY = 64
_BREADTH = ExpertBreadth(twice=True, parked_pieces=10, parking_squares=20)
QUICK_BREADTH = ExpertBreadth(twice=False, parked_pieces=3, parking_squares=4)
"""A narrower choice of moves, for the planner's rollouts and for training the network."""

# A weight so low that a move which earns it is played only when there is no other.
_BARRED = -(10**10)
_GAMES_A_SECOND: dict[Method, int] = {
    "random": 300_000,
    "greedy": 15_000,
    "expert": 1000,
    "planner": 20,
    "python": 20,
}
_WEIGHING = ("greedy", "expert", "planner")


@dataclass(frozen=True)
class Player:
    name: str
    method: Method
    weights: Weights | None = None
    skill: float = 1
    function: CustomFunction | None = None
    effort: tuple[int, int, int] = (12, 8, 1)
    """A planner's turns, samples and horizon."""
    expert: "Player | None" = None
    """The expert whose network a planner uses. A planner with changed weights has none."""
    hurries: bool = False
    """Whether it hurries under a tight limit. It does unless it has its own weights for that."""

    def __post_init__(self) -> None:
        for name, methods in (("weights", _WEIGHING), ("function", ("python",))):
            needed = self.method in methods
            if needed == (getattr(self, name) is None):
                verb = "needs its" if needed else "takes no"
                raise ValueError(f"{self.name}: a {self.method} player {verb} {name}")

    def version(self, *, tight: bool = False) -> int | str:
        """The version of the built-in players or, for a user's own player, a hash of its module."""
        if self.function:
            return self.function.source_hash
        return players_version(tight=tight and (self.expert or self).hurries)

    def version_at(self, level: Level) -> int | str:
        """The earliest version in which it chose on that level as it does now."""
        tight, is_brisk = is_tight(level), level.rules.spawn_rate * RATE_UNIT >= BRISK_RATE
        unchanged = self.method == "greedy" and is_brisk and not (tight and self.hurries)
        return 1 if unchanged or self.method == "random" else self.version(tight=tight)

    @property
    def pace(self) -> int:
        """Roughly how many games on 8x8 it plays in a second, to size batches and samples."""
        if self.method == "expert":
            greedy, expert = (1 / _GAMES_A_SECOND[each] for each in ("greedy", "expert"))
            return round(1 / (greedy + (self.skill - 1) * (expert - greedy)))
        return _GAMES_A_SECOND[self.method]

    def describe(self, *, tight: bool = False) -> dict[str, Any]:
        """All that tells this player from another, as JSON data. `tight` is as `is_tight` gives."""
        version = self.version(tight=tight)
        facts: dict[str, Any] = {"name": self.name, "method": self.method, "version": version}
        if self.weights:
            text = json.dumps(self.weights._asdict())
            facts |= {
                "skill": self.skill,
                "weights": hashlib.sha256(text.encode()).hexdigest()[:12],
            }
        if self.expert or self.method == "expert":
            facts["network"] = network_hash()
        return facts

    def with_skill(self, skill: float) -> Self:
        """The same player at another place on the dial."""
        return replace(self, skill=skill, method="expert" if skill > 1 else "greedy")

    def with_weights(self, weights: Weights) -> Self:
        expert = self.expert if weights == self.weights else None
        hurries = self.hurries and all(
            getattr(weights, name) == getattr(self.weights, name) for name in HURRIED_WEIGHTS
        )
        return replace(self, weights=weights, expert=expert, hurries=hurries)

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
        expert = self.expert and self.expert.barred(groups=groups, unlocking=unlocking)
        return replace(self, weights=weights, expert=expert)

    def policy(self, levels: LevelRecords | None = None) -> Policy:
        """What the compiled game loop takes. It gets a guide if any of `levels` has few spawns."""
        if self.method == "random":
            return RandomPolicy()
        own = self._own_policy()
        if (
            self.weights
            and levels is not None
            and np.any(levels["rules"]["spawn_rate"] < BRISK_RATE)
        ):
            skill = MAX_SKILL if self.method == "planner" else self.skill
            guide = guide_for(skill, lingers=self.weights.linger > 0)
            return GuidedPolicy(own, guide._replace(**_bars(self.weights)))
        return own

    def _own_policy(self) -> OwnPolicy:
        match self.method, self.weights:
            case "greedy", Weights() as weights:
                return _greedy_policy(weights, self.skill, self.hurries)
            case "expert", Weights() as weights:
                return self._expert_policy(weights)
            case "planner", _ if self.expert and self.expert.weights:
                return self._lookahead_policy(self.expert._expert_policy(self.expert.weights))
            case "planner", Weights() as weights:
                return PlannerPolicy(weights, *self.effort)
        raise ValueError(f"{self.name}: a {self.method} player has no compiled policy")

    def _expert_policy(self, weights: Weights) -> ExpertPolicy:
        share, breadth = round((self.skill - 1) * CERTAIN), _BREADTH._replace(**_bars(weights))
        greedy = _greedy_policy(weights, self.skill, self.hurries)
        return ExpertPolicy(greedy, share, expert_table(), breadth, _ROOMY)

    def _lookahead_policy(self, expert: ExpertPolicy) -> LookaheadPolicy:
        quick = QUICK_BREADTH._replace(**_bars(expert.greedy.weights))
        turns, samples, horizon = self.effort
        # A move by the network takes about four times as long as one by weights.
        actions, samples = (turns + 1) // 2, (samples + 1) // 2
        return LookaheadPolicy(expert, quick, actions, samples, horizon)


@lru_cache(maxsize=64)  # Making it takes as long as a game, and a replay is one game to a call.
def _greedy_policy(weights: Weights, skill: float, hurries: bool) -> GreedyPolicy:
    return GreedyPolicy(
        weights,
        weights._replace(ready_group=0, ready_target=0, chain=0, special=0),
        weights._replace(**HURRIED_WEIGHTS),
        hurries,
        Faults(*(round(worst * max(1 - skill, 0)) for worst in _WORST_FAULTS)),
    )


def _bars(weights: Weights) -> dict[str, bool]:
    return {"bars_groups": weights.group == _BARRED, "bars_unlocking": weights.unlock == _BARRED}
