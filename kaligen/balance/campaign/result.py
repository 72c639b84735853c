"""A campaign, slot by slot."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

from kaligen.balance.criteria import Rejections, reasons
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.formats.plan import Plan
from kaligen.formats.replay import SOLVER, Replay, make_replay
from kaligen.measure.intervals import Estimate
from kaligen.players import Player
from kaligen.version import versions

State = Literal["new", "kept", "pinned", "unfilled"]


@dataclass(frozen=True)
class Slot:
    """`problem` says why it is unfilled."""

    number: int
    state: State
    level: Level | None = None
    rejections: Rejections = field(default_factory=Counter)
    problem: str = ""

    @property
    def figures(self) -> dict[str, Any]:
        return dict(self.level.measured or {}) if self.level else {}

    @property
    def win_rate(self) -> Estimate:
        figures = self.figures
        return Estimate(figures["win_rate"], figures["win_rate_low"], figures["win_rate_high"])

    @property
    def settings(self) -> dict[str, Any]:
        """What the plan changed of the profile for this level."""
        origin = (self.level and self.state != "pinned" and self.level.origin) or {}
        return dict(origin.get("set", {}))


@dataclass(frozen=True)
class Campaign:
    plan: Plan
    player: Player
    seed: Seed
    slots: list[Slot]

    @property
    def levels(self) -> list[Level]:
        return [slot.level for slot in self.slots if slot.level]

    @property
    def unfilled(self) -> list[Slot]:
        return [slot for slot in self.slots if not slot.level]

    @property
    def off_curve(self) -> list[Slot]:
        """Only a pinned level can be."""
        return [slot for slot in self.slots if slot.level and not self._fits(slot)]

    def _fits(self, slot: Slot) -> bool:
        low, high = self.plan.band(slot.number)
        return bool(low <= slot.figures["win_rate_low"] and slot.figures["win_rate_high"] <= high)

    def replays(self) -> list[Replay]:
        return [winning_replay(level) for level in self.levels]

    def to_data(self) -> dict[str, Any]:
        return {
            "name": self.plan.name,
            "complete": not self.unfilled,
            "seed": self.seed,
            "player": self.player.describe(),
            "tolerance": self.plan.tolerance,
            "versions": versions(),
            "slots": [self._slot_data(slot) for slot in self.slots],
        }

    def _slot_data(self, slot: Slot) -> dict[str, Any]:
        keys = ("win_rate", "win_rate_low", "win_rate_high", "games", "par", "ranks")
        return {
            "slot": slot.number,
            "state": slot.state,
            "level": slot.level and slot.level.name,
            "spawns": slot.level and slot.level.spawns,
            "wanted": self.plan.wanted(slot.number),
            **{key: slot.figures.get(key) for key in keys},
            "settings": slot.settings,
            "rejected": reasons(slot.rejections),
            "problem": slot.problem or None,
        }


def winning_replay(level: Level) -> Replay:
    """The stored solution, played through the engine."""
    moves = str((level.measured or {}).get("solution", "")).split()
    return make_replay(level, level.seed, moves, player=SOLVER)
