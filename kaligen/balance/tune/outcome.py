"""What a tuning found, and why it fell short if it did."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kaligen.balance.search.aim import Aim, Games, Goal
from kaligen.balance.search.conflict import Conflict
from kaligen.balance.subject import Subject
from kaligen.balance.tune.allowed_edits import Option
from kaligen.balance.tune.request import TuneRequest
from kaligen.engine.level import Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.settings import Edits
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate, estimate_data
from kaligen.measure.performance import Performance
from kaligen.measure.warnings import FigureWarning, Reading, find_warnings, is_dithering
from kaligen.store.result_kinds import TUNE

Shortfall = Literal[
    "not proved",
    "dithering",
    "too few edits",
    "no edit helps",
    "no effect",
    "out of reach",
    "luck",
    "not both",
    "missed",
    "between steps",
]


@dataclass(frozen=True)
class Confirmed:
    """Values of the varied settings, with figures from games that had no part in choosing them."""

    settings: dict[str, Any]
    outcome: Performance
    aim: Aim
    figures: tuple[Estimate | None, ...]
    """One for each goal, or None where no game is behind it."""
    games: Games = field(compare=False, repr=False)

    @property
    def is_met(self) -> bool:
        """The values by which a search steers count too, since they leave out dithering."""
        values = [found.value if found else math.nan for found in self.figures]
        return not (self.aim.miss(values) or self.aim.miss_of(self.aim.reached(self.games)))

    @property
    def may_be_met(self) -> bool:
        """Whether the interval of each figure overlaps its goal's band."""
        return all(
            found and (found.low or 0) <= goal.band().high and goal.band().low <= (found.high or 0)
            for goal, found in zip(self.aim.goals, self.figures, strict=True)
        )

    def figures_data(self) -> dict[str, Any]:
        data = self.outcome.to_data()
        for goal, found in zip(self.aim.goals, self.figures, strict=True):
            data |= estimate_data(self.aim.key_of(goal), found)
        return data

    def to_data(self) -> dict[str, Any]:
        return {"settings": self.settings, **self.figures_data()}


class Tried(NamedTuple):
    settings: dict[str, Any]
    games: Games


class EditEffect(NamedTuple):
    """What an edit does to the win rate of `level`, which has the new rules and earlier edits."""

    option: Option
    level: Level
    change: Estimate

    def to_data(self) -> dict[str, Any]:
        squares = [
            {"square": it.square, "layer": it.layer, "from": it.before(self.level), "to": it.letter}
            for it in self.option
        ]
        return {"squares": squares, **self.change.to_data("win_rate_change")}


@dataclass(frozen=True)
class Tuning:
    request: TuneRequest
    tuned: Subject
    best: Confirmed
    original: Confirmed | None
    """None if the original gives no valid level."""
    tried: list[Tried]
    """The settings that were played on the tuned board."""
    search_games: int
    reach: dict[int, tuple[Confirmed, Confirmed]] = field(default_factory=dict)
    """If the aim is not met: by a goal's place, where its figure is least and greatest."""
    step: tuple[Tried, Tried] | None = None
    """Two neighbouring values with the aim between them, if the search found such."""
    effects: list[EditEffect] = field(default_factory=list)
    edits_tried: int = 0
    objection: str | None = None
    """Why the tuned level will not do: its `needs`, or that it can be won, could not be proved."""
    conflict: Conflict | None = None
    """If the aim is not met: two goals that were each met, but not together."""

    @property
    def met(self) -> bool:
        return self.best.is_met and not self.objection

    @property
    def changes(self) -> Edits:
        """The settings that differ from the original's file, by the search or by `--set`."""
        return self.request.changes_to(self.tuned)

    @property
    def edit_count(self) -> int:
        return sum(len(effect.option) for effect in self.effects)

    def audience_rate(self, side: Confirmed) -> Estimate | None:
        """None unless the tuning is for an audience, and asks something of its bot."""
        stand_in = self.request.stand_in
        if not stand_in or stand_in.player.name != self.request.player.name:
            return None
        return stand_in.win_rate(side.outcome.win_rate)

    def figures_data(self, side: Confirmed) -> dict[str, Any]:
        theirs = self.audience_rate(side)
        return side.figures_data() | (theirs.to_data("audience_win_rate") if theirs else {})

    def warnings(self) -> list[FigureWarning]:
        player, outcome = self.request.player, self.best.outcome
        context = {"the original": self.original and self.original.outcome} | {
            f"the {name} end": end.outcome
            for name, end in zip(("low", "high"), self.reach.get(0, ()), strict=False)
        }
        others = find_warnings(
            Reading(each, player, where)
            for where, each in context.items()
            if each and each != outcome
        )
        own = find_warnings([Reading(outcome, player, "the result")])
        # The samples for context are small by design, so their size is not worth a warning.
        return own + [each for each in others if each.kind not in ("few levels", "wide interval")]

    def shortfall(self) -> tuple[Shortfall, Goal | None]:
        """Why the aim is not met, and the goal that is out of reach, if one is."""
        goals, may_be_met = self.request.aim.goals, self.best.may_be_met
        if self.objection:
            return "not proved", None
        if goals[0].figure == "win_rate" and self._needs_dithering():
            return "dithering", None
        if self.request.most_edits and not may_be_met:
            is_spent = self.edit_count == self.request.most_edits
            return "too few edits" if is_spent else "no edit helps", None
        for index, ends in self.reach.items():
            (low, high), (lowest, highest) = goals[index].band(), (it.figures[index] for it in ends)
            if not (lowest and highest):
                return "out of reach", goals[index]
            if high < lowest.value or low > highest.value:
                has_effect = independent_difference(lowest, highest).is_significant
                return "out of reach" if has_effect else "no effect", goals[index]
        if may_be_met:
            return "luck", None
        if goals[1:]:
            return "not both", None
        return "between steps" if self.step else "missed", None

    def _needs_dithering(self) -> bool:
        """Whether win rates as low as the aim were seen only where the bot made no progress."""
        (least, most), best = self.request.aim.goals[0].band(), self.best.outcome
        if self.original and least <= self.original.outcome.win_rate.value <= most:
            return is_dithering(self.original.outcome) or is_dithering(best)
        tallies = (each.games[self.request.player.name] for each in self.tried)
        seen = [(best.win_rate.value, is_dithering(best))]
        seen += [(tally.value("win_rate"), is_dithering(tally)) for tally in tallies]
        low_enough = [dithers for rate, dithers in seen if rate <= most]
        return bool(low_enough) and (all(low_enough) or (seen[0][0] <= most and seen[0][1]))

    def to_data(self) -> dict[str, Any]:
        aim = self.request.aim
        reach = {
            aim.key_of(aim.goals[index]): {"lowest": lowest.to_data(), "highest": highest.to_data()}
            for index, (lowest, highest) in self.reach.items()
        }
        data = {
            "format": TUNE.format,
            "request": self.request.to_data(),
            "met": self.met,
            "settings": self.best.settings,
            **self.figures_data(self.best),
            "changes": {key: {"from": old, "to": new} for key, (old, new) in self.changes.items()},
            "original": self.original and self.figures_data(self.original),
            "reach": reach or None,
            "search_games": self.search_games,
        }
        if isinstance(self.tuned, Level):
            data["edits"] = [effect.to_data() for effect in self.effects]
            data |= {"level": level_to_data(self.tuned), "objection": self.objection}
        if not self.met:
            data["shortfall"] = self.shortfall()[0]
        if self.conflict:
            data["conflict"] = list(map(aim.key_of, self.conflict.goals))
        return data | {"warnings": [warning.to_data() for warning in self.warnings()]}
