"""A campaign's plan: how hard each slot should be, and what may be changed to get there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from kaligen.balance.campaign.funnel_aim import FunnelAim
from kaligen.caller import argument
from kaligen.engine.level import Level, Mechanic
from kaligen.errors import InputError
from kaligen.formats.expect import Expect
from kaligen.formats.flags import Vary, parse_span
from kaligen.formats.measured import figures_of
from kaligen.formats.profile import Profile
from kaligen.formats.settings import Overrides, parse_settings
from kaligen.formats.values import Span, Whole


@dataclass(frozen=True, kw_only=True)
class Stage:
    """What a plan asks of some slots. A field that is None is left to the earlier stages."""

    slots: Span[int]
    name: str | None = None
    title: str | None = None
    idea: str | None = None
    profile: Profile | None = None
    held: Mapping[str, Any] = field(default_factory=dict)
    vary: tuple[Vary, ...] = ()
    needs: tuple[Mechanic, ...] | None = None
    without: tuple[Mechanic, ...] | None = None
    par: Span[int] | None = None
    off_curve: bool | None = None
    expect: tuple[Expect, ...] | None = None

    def has(self, slot: int) -> bool:
        return self.slots.low <= slot <= self.slots.high


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A checked plan. Slots count from 1, and `folder` is where its paths start."""

    name: str
    folder: Path
    profile: Profile
    """The profile as its own file has it. `profile_for` and `settings_for` give a slot's."""
    builtin: str | None
    """The name of the built-in profile that `profile` is or extends, if any."""
    player: str
    seed: int | str
    curve: tuple[float, ...]
    """The wanted win rate of each slot, which means nothing for one that is off the curve."""
    tolerance: float | None
    attempts_tolerance: float | None
    vary: tuple[Vary, ...]
    expect: tuple[Expect, ...]
    settings: Mapping[str, Any]
    stages: tuple[Stage, ...]
    pins: Mapping[int, Path | Level]
    """Without those in frozen slots, whose levels come from the folder."""
    frozen: range
    rank_percentiles: tuple[float, ...] | None
    rank_players: tuple[str | None, ...]
    """Whose wins set each rank. None is the plan's player."""
    rank_step: int
    funnel: FunnelAim | None
    eased: Mapping[int, float] = field(default_factory=dict)
    """By slot, the win rates that take the place of the curve's for the funnel's sake."""

    @property
    def slots(self) -> range:
        return range(1, len(self.curve) + 1)

    @property
    def curve_slots(self) -> list[int]:
        """The slots whose levels must lie in their band: the open ones on the curve."""
        return [slot for slot in self.slots if self.is_on_curve(slot) and self.is_open(slot)]

    def is_open(self, slot: int) -> bool:
        """Whether the search fills the slot, which is so unless it is pinned or frozen."""
        return slot not in self.pins and slot not in self.frozen

    def is_on_curve(self, slot: int) -> bool:
        return not last_word(self.stages, slot, "off_curve")

    def wanted(self, slot: int) -> float | None:
        return self.eased.get(slot, self.curve[slot - 1]) if self.is_on_curve(slot) else None

    def easing_note(self, slot: int) -> dict[str, Any] | None:
        """What a level stores, as `measured.eased`, of why its slot was eased."""
        return {"from": self.curve[slot - 1], **self.funnel.to_data()} if self.funnel else None

    def eased_as(self, levels: Mapping[int, Level]) -> "Plan":
        """With the easing that these levels store, where the curve and the aim are as they were."""
        eased = {}
        for slot in self.curve_slots if self.funnel else ():
            figures = figures_of(levels[slot]) if slot in levels else {}
            rate, is_current = figures.get("wanted"), figures.get("eased") == self.easing_note(slot)
            if is_current and isinstance(rate, float) and self.curve[slot - 1] < rate < 1:
                eased[slot] = rate
        return replace(self, eased=eased)

    def band(self, slot: int) -> Span[float]:
        """The win rates that a slot allows: any, if it is off the curve."""
        wanted, low, high = self.wanted(slot), 0.0, 1.0
        if wanted is not None and (points := self.tolerance):
            low, high = max(low, wanted - points), min(high, wanted + points)
        if wanted is not None and (share := self.attempts_tolerance):
            low, high = max(low, wanted / (1 + share)), min(high, wanted / (1 - share))
        return Span(round(low, 9), round(high, 9))

    def expect_for(self, slot: int) -> list[Expect]:
        """The bands that hold in a slot, each with its player. Only an open slot has any."""
        asked: dict[tuple[str | None, str], Expect] = {}
        for expects in (self.expect, *(stage.expect for stage in self.stages if stage.has(slot))):
            if expects == ():
                asked.clear()
            named = (each._replace(player=each.player or self.player) for each in expects or ())
            asked |= {(each.player, each.figure): each for each in named}
        return list(asked.values()) if self.is_open(slot) else []

    def chapter(self, slot: int) -> str:
        return last_word(self.stages, slot, "name") or ""

    def titled(self, level: Level, slot: int) -> Level:
        """The level with the `title` and `idea` that its stages give. A pinned level's own win."""
        title, idea = (last_word(self.stages, slot, key) for key in ("title", "idea"))
        if slot in self.pins:
            return replace(level, title=level.title or title, idea=level.idea or idea)
        return replace(level, title=title or level.title, idea=idea or level.idea)

    def profile_for(self, slot: int) -> Profile:
        return last_word(self.stages, slot, "profile") or self.profile

    def needs_for(self, slot: int) -> tuple[Mechanic, ...]:
        return last_word(self.stages, slot, "needs") or ()

    def without_for(self, slot: int) -> tuple[Mechanic, ...]:
        return last_word(self.stages, slot, "without") or ()

    def par_for(self, slot: int) -> Span[int] | None:
        par: Span[int] | None = last_word(self.stages, slot, "par")
        return par

    def settings_for(self, slot: int) -> dict[str, Any]:
        """What is held fixed in a slot, over the profile's settings."""
        held = {key: it for key, it in self._asked(slot).items() if not isinstance(it, Vary)}
        return held | ({"spawns": "fixed"} if self.needs_for(slot) else {})

    def vary_for(self, slot: int) -> tuple[Vary, ...]:
        return tuple(it for _, it in sorted(self._asked(slot).items()) if isinstance(it, Vary))

    def _asked(self, slot: int) -> dict[str, Any]:
        """Each setting's value or range in a slot.

        The plan's own ranges serve to reach the curve, so a slot off the curve ignores them.
        """
        ranges = self.vary if self.is_on_curve(slot) else ()
        asked = {**self.settings, **{vary.key: vary for vary in ranges}}
        for stage in self.stages:
            if stage.has(slot):
                asked |= {**{vary.key: vary for vary in stage.vary}, **stage.held}
        return asked

    @property
    def varied_keys(self) -> list[str]:
        owners: tuple[Plan | Stage, ...] = (self, *self.stages)
        return sorted({vary.key for each in owners for vary in each.vary})

    def with_settings(self, overrides: Overrides) -> "Plan":
        """`--set` holds a setting fixed in every slot, over `vary` and the stages."""
        settings = parse_settings(overrides)
        self.profile.with_settings(settings)
        everywhere = Stage(slots=Span(1, len(self.curve)), held=settings)
        return replace(self, stages=(*self.stages, everywhere))

    def slots_to_redo(self, texts: Iterable[str]) -> set[int]:
        """The open slots among those that texts such as `17`, `3:5`, `3,8` or `all` name."""
        slots: set[int] = set()
        for text in (part for flag in texts for part in flag.split(",")):
            if text.strip().lower() == "all":
                slots.update(filter(self.is_open, self.slots))
                continue
            first, last = map(int, parse_span("redo", text, Whole(1, len(self.curve))))
            if first == last and first in self.pins:
                asked = argument("redo", first)
                raise InputError(f"{asked}: that slot is pinned, and so is never replaced")
            named = range(first, last + 1)
            if frozen := [slot for slot in named if slot in self.frozen]:
                asked = argument("redo", text.strip())
                raise InputError(f"{asked}: slot {frozen[0]} is frozen, and so is never replaced")
            slots.update(filter(self.is_open, named))
        return slots


def last_word(stages: tuple[Stage, ...], slot: int, key: str) -> Any:
    """The value of `key` in the last stage that has the slot and gives one, or else None."""
    said = (getattr(stage, key) for stage in reversed(stages) if stage.has(slot))
    return next((value for value in said if value is not None), None)
