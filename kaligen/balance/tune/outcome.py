"""What a tuning found, and why it fell short if it did."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from kaligen.balance.subject import Subject
from kaligen.balance.tune.allowed_edits import Option
from kaligen.balance.tune.request import TuneRequest
from kaligen.engine.level import Level
from kaligen.formats.level_data import level_to_data
from kaligen.formats.settings import Edits
from kaligen.measure.differences import independent_difference
from kaligen.measure.intervals import Estimate
from kaligen.measure.performance import Performance
from kaligen.measure.tally import Tally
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

    def to_data(self) -> dict[str, Any]:
        return {"settings": self.settings, **self.outcome.to_data()}


class Tried(NamedTuple):
    settings: dict[str, Any]
    sample: Tally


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
    original: Performance | None
    """None if the original gives no valid level."""
    tried: list[Tried]
    """The settings that were played on the tuned board."""
    search_games: int
    reach: dict[str, tuple[Confirmed, Confirmed]] = field(default_factory=dict)
    """If the aim is not met: where `win_rate`, and `moves` if aimed at, are least and greatest."""
    step: tuple[Tried, Tried] | None = None
    """Two neighbouring values with the aim between them, if the search found such."""
    effects: list[EditEffect] = field(default_factory=list)
    edits_tried: int = 0
    objection: str | None = None
    """Why the tuned level will not do: its `needs`, or that it can be won, could not be proved."""

    @property
    def met(self) -> bool:
        return self.request.aim.is_met(self.best.outcome) and not self.objection

    @property
    def changes(self) -> Edits:
        """The settings that differ from the original's file, by the search or by `--set`."""
        return self.request.changes_to(self.tuned)

    @property
    def edit_count(self) -> int:
        return sum(len(effect.option) for effect in self.effects)

    def warnings(self) -> list[FigureWarning]:
        player, outcome = self.request.player, self.best.outcome
        context = {"the original": self.original} | {
            f"the {name} end": end.outcome
            for name, end in zip(("low", "high"), self.reach.get("win_rate", ()), strict=False)
        }
        others = find_warnings(
            Reading(each, player, where)
            for where, each in context.items()
            if each and each != outcome
        )
        own = find_warnings([Reading(outcome, player, "the result")])
        # The samples for context are small by design, so their size is not worth a warning.
        return own + [each for each in others if each.kind not in ("few levels", "wide interval")]

    def shortfall(self) -> tuple[Shortfall, str]:
        """Why the aim is not met, and the figure that is out of reach, if one is."""
        aim, outcome = self.request.aim, self.best.outcome
        if self.objection:
            return "not proved", ""
        if self._needs_dithering():
            return "dithering", ""
        if self.request.most_edits and not aim.may_be_met(outcome):
            is_spent = self.edit_count == self.request.most_edits
            return "too few edits" if is_spent else "no edit helps", ""
        for figure, ends in self.reach.items():
            low, high = getattr(aim, figure).band()
            lowest, highest = (getattr(end.outcome, figure) for end in ends)
            if high < lowest.value or low > highest.value:
                has_effect = independent_difference(lowest, highest).is_significant
                return "out of reach" if has_effect else "no effect", figure
        if aim.may_be_met(outcome):
            return "luck", ""
        if aim.moves:
            return "not both", ""
        return "between steps" if self.step else "missed", ""

    def _needs_dithering(self) -> bool:
        """Whether win rates as low as the aim were seen only where the bot made no progress."""
        least, most = self.request.aim.win_rate.band()
        if self.original and least <= self.original.win_rate.value <= most:
            return is_dithering(self.original) or is_dithering(self.best.outcome)
        seen = [(self.best.outcome.win_rate.value, is_dithering(self.best.outcome))]
        seen += [(it.sample.value("win_rate"), is_dithering(it.sample)) for it in self.tried]
        low_enough = [dithers for rate, dithers in seen if rate <= most]
        return bool(low_enough) and (all(low_enough) or (seen[0][0] <= most and seen[0][1]))

    def to_data(self) -> dict[str, Any]:
        reach = {
            "mean_moves" if figure == "moves" else figure: {
                "lowest": lowest.to_data(),
                "highest": highest.to_data(),
            }
            for figure, (lowest, highest) in self.reach.items()
        }
        data = {
            "format": TUNE.format,
            "request": self.request.to_data(),
            "met": self.met,
            **self.best.to_data(),
            "changes": {key: {"from": old, "to": new} for key, (old, new) in self.changes.items()},
            "original": self.original and self.original.to_data(),
            "reach": reach or None,
            "search_games": self.search_games,
        }
        if isinstance(self.tuned, Level):
            data["edits"] = [effect.to_data() for effect in self.effects]
            data |= {"level": level_to_data(self.tuned), "objection": self.objection}
        if not self.met:
            data["shortfall"] = self.shortfall()[0]
        return data | {"warnings": [warning.to_data() for warning in self.warnings()]}
