"""A campaign, slot by slot."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kaligen.balance.campaign.mends import mends_of
from kaligen.balance.campaign.outlook import Outlook
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.slot_fit import is_within, winning_replay
from kaligen.balance.campaign.survey import Survey
from kaligen.balance.campaign.variety import Traits, traits_of, variety_data
from kaligen.balance.search.aim import Goal
from kaligen.balance.search.criteria import Rejections, reasons
from kaligen.balance.search.held import current_figure, missed_goals
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.formats.measured import MeasuredFigures, figures_of
from kaligen.formats.replay import Replay
from kaligen.measure.intervals import Estimate
from kaligen.measure.ranks import level_ranks, rank_earned
from kaligen.measure.ratios import Feel, feel_data
from kaligen.players import Player
from kaligen.players.hurry import is_tight
from kaligen.version import versions

State = Literal["new", "kept", "pinned", "frozen", "unfilled"]


@dataclass(frozen=True)
class Slot:
    """One place in the campaign's order. If it has no level, `problem` says why."""

    number: int
    state: State
    level: Level | None = None
    rejections: Rejections = field(default_factory=Counter)
    problem: str = ""
    goals: tuple[Goal, ...] = ()
    """What `expect` asks of its level, beyond the win rate of the plan's player."""

    def held(self, goal: Goal) -> Estimate | None:
        """The level's figure for one of its goals, unless that is empty."""
        held = self.level and current_figure(self.level, goal)
        if not held or held["value"] is None:
            return None
        return Estimate(held["value"], held["low"], held["high"])

    @property
    def missed(self) -> list[Goal]:
        """A level that was edited and measured again may miss goals."""
        return missed_goals(self.level, self.goals) if self.level else []

    @property
    def figures(self) -> MeasuredFigures:
        return figures_of(self.level) if self.level else {}

    @property
    def win_rate(self) -> Estimate:
        figures = self.figures
        return Estimate(figures["win_rate"], figures["win_rate_low"], figures["win_rate_high"])

    @property
    def settings(self) -> dict[str, Any]:
        """What the plan changed of the profile for this level."""
        origin = (self.level and self.state != "pinned" and self.level.origin) or {}
        settings = dict(origin["set"]) if isinstance(origin.get("set"), dict) else {}
        for mend in reversed([*mends_of(self.level)] if self.level else []):
            settings |= {key: new for key, (_, new) in mend.settings.items()}
        return settings

    @property
    def ranks(self) -> tuple[int, ...]:
        return level_ranks(self.level) if self.level else ()

    @cached_property
    def par_rank(self) -> int | None:
        """The rank that the win at par earns."""
        if not (self.level and self.ranks):
            return None
        return rank_earned(self.ranks, (winning_replay(self.level).result or {})["score"])


@dataclass(frozen=True)
class Campaign:
    plan: Plan
    player: Player
    seed: Seed
    slots: list[Slot]
    survey: Survey
    """How the players fare on `levels`."""
    outlook: Outlook | None = None
    """None unless the plan has a funnel, and every slot is filled."""

    @property
    def filled(self) -> list[Slot]:
        return [slot for slot in self.slots if slot.level]

    @property
    def levels(self) -> list[Level]:
        return [slot.level for slot in self.slots if slot.level]

    @property
    def unfilled(self) -> list[Slot]:
        return [slot for slot in self.slots if not slot.level]

    @cached_property
    def misfits(self) -> list[Slot]:
        """The slots whose level is outside its band. A pinned one may be, a frozen one has none."""
        band, slots = self.plan.band, (it for it in self.slots if it.state != "frozen")
        return [it for it in slots if it.level and not is_within(it.level, band(it.number))]

    @cached_property
    def traits(self) -> dict[int, Traits]:
        """The traits of each level, by its slot's number."""
        return dict(zip((slot.number for slot in self.filled), traits_of(self.levels), strict=True))

    @cached_property
    def feel(self) -> dict[int, Feel]:
        """How each level feels to the plan's player, by its slot's number."""
        return dict(zip((slot.number for slot in self.filled), self.survey.feel, strict=True))

    def replays(self) -> list[Replay]:
        return [winning_replay(level) for level in self.levels]

    def to_data(self) -> dict[str, Any]:
        indexes = {slot.number: index for index, slot in enumerate(self.filled)}
        tight = any(map(is_tight, self.levels))
        return {
            "name": self.plan.name,
            "complete": not self.unfilled,
            "seed": self.seed,
            "player": self.player.describe(tight=tight),
            "tolerance": self.plan.tolerance,
            "versions": versions(tight=tight),
            "slots": [self._slot_data(slot, indexes.get(slot.number)) for slot in self.slots],
            "attempts_tolerance": self.plan.attempts_tolerance,
            "variety": variety_data(list(self.traits.values())),
            "warnings": [warning.to_data() for warning in self.survey.warnings],
            **({"funnel": self.outlook and self.outlook.to_data()} if self.plan.funnel else {}),
        }

    def _slot_data(self, slot: Slot, index: int | None) -> dict[str, Any]:
        level, keys = slot.level, ("win_rate", "win_rate_low", "win_rate_high", "games", "par")
        counts = self.survey.ranks.items()
        return {
            "slot": slot.number,
            "state": slot.state,
            "level": level and level.name,
            "spawns": level and level.spawns,
            "wanted": self.plan.wanted(slot.number),
            **{key: slot.figures.get(key) for key in keys},
            "ranks": level and list(slot.ranks),
            "settings": slot.settings,
            "rejected": reasons(slot.rejections),
            "problem": slot.problem or None,
            "chapter": self.plan.chapter(slot.number) or None,
            "layout": (level and self.traits[slot.number].layout) or None,
            "needs": level and list(level.needs),
            "par_rank": slot.par_rank,
            "rank_shares": level
            and {who: it.shares(index)[: len(slot.ranks)] for who, it in counts},
            **feel_data(self.feel.get(slot.number, {})),
            **({"expect": slot.figures["expect"]} if slot.goals else {}),
            **(self._funnel_data(slot.number) if self.plan.funnel else {}),
        }

    def _funnel_data(self, slot: int) -> dict[str, Any]:
        return {
            "eased_from": self.plan.curve[slot - 1] if slot in self.plan.eased else None,
            "quit": self.outlook and self.outlook.quit(slot),
        }
