"""The bot that plays for an audience, and how its win rate on a level turns into theirs."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from kaligen.balance.funnel.file import Audience
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.funnel.members import chance_to_pass, mean_attempts
from kaligen.balance.funnel.offsets import Offset, offset_spread, offsets_for
from kaligen.balance.search.aim import Aim, Goal
from kaligen.balance.subject import Subject
from kaligen.engine.level import Level
from kaligen.formats.values import Span
from kaligen.measure.intervals import CONFIDENCE, Estimate, Floats, normal_quantile
from kaligen.measure.ladder import bot_at
from kaligen.players.player import MAX_SKILL, Player

_BOT_ODDS = np.linspace(-12, 12, 97)
_SURE = 1e-12


@dataclass(frozen=True)
class StandIn:
    audience: Audience
    offset: Offset
    skill: float
    """The mean skill of those who reach the level."""
    asked: Goal | None = None
    """The win rate that the audience must have, if one was asked for."""

    @classmethod
    def of(cls, audience: Audience, subject: Subject) -> Self:
        offset = Offset(0, offset_spread(audience), "unplayed")
        if isinstance(subject, Level):
            (offset,) = offsets_for(audience, [subject])
        return cls(audience, offset, round(_arriving_skill(audience, offset), 2))

    @property
    def player(self) -> Player:
        return bot_at(self.skill)

    def taking(self, aim: Aim) -> tuple[Self, Aim]:
        """Take the bot's win rate in `aim` to be the audience's, and give the bot's own aim."""
        first, *others = aim.goals
        if (first.player.name, first.figure) != (self.player.name, "win_rate"):
            return self, aim
        ends = expit(np.interp(logit(first.band()), self._their_odds, _BOT_ODDS)).round(5)
        return replace(self, asked=first), Aim(
            (replace(first, asked=Span(*ends.tolist())), *others)
        )

    def win_rate(self, bots: Estimate) -> Estimate:
        """The audience's wins over attempts. The interval counts the offset's error too."""
        middle, *ends = _odds([bots.value, bots.low or 0, bots.high or 0])
        reach = np.hypot(middle - np.array(ends), normal_quantile(CONFIDENCE) * self.offset.error)
        odds = np.interp(
            [middle, middle - reach[0], middle + reach[1]], _BOT_ODDS, self._their_odds
        )
        return Estimate(*expit(odds).round(4).tolist())

    @cached_property
    def _their_odds(self) -> Floats:
        levels = (_level(self.audience, self.skill, odds, self.offset) for odds in _BOT_ODDS)
        return _odds([level.shares().win_rate[0] for level in levels])

    def to_data(self) -> dict[str, Any]:
        data = {"offset": self.offset.value, "offset_basis": self.offset.basis}
        asked = {"win_rate": self.asked.asked.as_data()} if self.asked else {}
        return self.audience.settings() | data | asked


def _odds(rates: ArrayLike) -> Floats:
    odds: Floats = logit(np.clip(rates, _SURE, 1 - _SURE))
    return odds


def _level(audience: Audience, skill: float, bot_odds: float, offset: Offset) -> Forecast:
    """One level, for players of that mean skill."""
    blank = Forecast.of(audience.with_settings({"skill.mean": skill}), 1)
    return blank.with_win_rates({0: expit(bot_odds)}, skill).eased(offset.value)


def _arriving_skill(audience: Audience, offset: Offset) -> float:
    """An offset records the skill behind the attempts, which is lower: the weak retry most."""
    entry = offset.entry
    if not entry or entry.skill is None or entry.bots is None:
        return audience.skill.mean
    level = _level(audience, entry.skill, entry.bots, offset)
    skills, patience, rates = level.members.skills, level.members.patience, expit(level.odds[0])
    attempts = mean_attempts(rates, patience.values, chance_to_pass(rates, patience.values))
    weights = skills.shares * (attempts * patience.shares).sum(axis=1)
    return min(2 * entry.skill - float(np.average(skills.values, weights=weights)), MAX_SKILL)
