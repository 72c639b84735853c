"""Easing a plan's curve as little as its `funnel` allows. All arrays go by place, in log-odds."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.special import expit, logit

from kaligen.balance.campaign.outlook import Forecaster
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.slot_fit import is_within
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.search.halving import bracket
from kaligen.engine.level import Level
from kaligen.errors import AimNotMetError
from kaligen.formats.measured import figures_of
from kaligen.measure.intervals import Floats
from kaligen.measure.warnings import skill_of
from kaligen.players import Player
from kaligen.wording import percent

EASIEST = 0.97
"""No slot is eased past this win rate."""

# The share of the cap that a level in hand may use, and one that is yet to be found, which may turn
# out harder than a typical one.
_IN_HAND, _UNKNOWN = 0.92, 0.8
# Each rise or fall from one slot to the next keeps at least this share of its size.
_SHAPE_KEPT = 0.25
# What is assumed of a level off the curve until it is found, and of a player that has no skill.
_LESSON_RATE, _USUAL_SKILL = 0.9, 0.6
# The quits on a level fall about this many times as fast as its odds rise, at most.
_STEEPEST = 4
_HALVINGS = 9


def refuse_boredom(plan: Plan) -> None:
    aim, slots = plan.funnel, len(plan.slots)
    if aim and (most := aim.unbored(slots)) <= aim.least:
        raise AimNotMetError(
            f"funnel: boredom alone rules the aim out. {percent(aim.audience.boredom, 2)} of the "
            f"audience leave after each win, so at most {percent(most, 1)} finish {slots:,} levels,"
            f" however easy, and passed is {percent(aim.least, 1)}. Lower it, or plan fewer levels."
            " Nothing was written"
        )


def raised_to_cap(
    excess: Callable[[Floats], Floats],
    odds: Floats,
    ceiling: Floats,
    shaped: Callable[[Floats], Floats] = lambda odds: odds,
) -> Floats:
    """Raise each place until its `excess`, its quits over the cap, is at most 1.

    Easing one place sends more players on to the later ones, so all rise together in small steps.
    """
    while (due := ((over := excess(odds)) > 1) & (odds < ceiling)).any():
        steps = np.clip(np.log(np.maximum(over, 1)) / _STEEPEST, 0.02, 0.5)
        odds = np.minimum(shaped(odds + due * steps), ceiling)
    return odds


def least_that(will_do: Callable[[float], bool], failing: float, doing: float) -> float:
    """The value nearest to `failing` that will do, found by halving."""
    return bracket(will_do, doing, failing, _HALVINGS)[0]


class CurveEasing:
    """The funnel as a function of the curve, which is only ever raised from the plan's present one.

    A level in hand counts as itself while it fits its slot's band. Any other slot counts as a
    typical level, corrected by how those in hand differ from typical ones. Slots in `locked` stay.
    """

    def __init__(
        self,
        plan: Plan,
        player: Player,
        forecaster: Forecaster,
        levels: Mapping[int, Level],
        locked: Collection[int] = (),
    ) -> None:
        self._plan, self._aim, self._slots = plan, forecaster.aim, plan.curve_slots
        self._levels = {slot: levels[slot] for slot in self._slots if slot in levels}
        self._wanted = _odds(plan.curve)
        self.start = _odds([plan.eased.get(slot, plan.curve[slot - 1]) for slot in plan.slots])
        self.ceiling = self.start.copy()
        for slot in set(self._slots) - set(locked):
            self.ceiling[slot - 1] = max(self.start[slot - 1], logit(_easiest(plan, slot)))

        skill, real = skill_of(player.name), forecaster.of(levels)
        skill = _USUAL_SKILL if skill is None else skill
        even, eased = (
            real.with_win_rates(dict.fromkeys(range(len(plan.slots)), rate), skill).odds
            for rate in (0.5, expit(1))
        )
        self._slope = eased - even
        self._even = even + self._bias(real.odds, even)
        lessons = set(plan.slots) - set(self._slots) - set(levels)
        self._real = real.with_win_rates({slot - 1: _LESSON_RATE for slot in lessons}, skill)

    def _bias(self, real: Floats, even: Floats) -> Floats:
        rates = {slot - 1: figures_of(it)["win_rate"] for slot, it in self._levels.items()}
        gaps = [
            real[at] - even[at] - self._slope[at] * logit(rate)
            for at, rate in rates.items()
            if 1 - EASIEST < rate < EASIEST
        ]
        return sum(gaps, np.zeros(real.shape[1])) / (len(gaps) + 1)

    def forget_levels(self, slots: Collection[int]) -> None:
        """Count those slots as typical, while keeping what their levels have taught."""
        self._levels = {slot: it for slot, it in self._levels.items() if slot not in slots}

    def forecast(self, odds: Floats) -> Forecast:
        return self._forecast(odds, self._unknown(odds))

    def _forecast(self, odds: Floats, unknown: list[int]) -> Forecast:
        table = self._real.odds.copy()
        table[unknown] = (self._even + self._slope * odds[:, None])[unknown]
        return replace(self._real, odds=table)

    def _unknown(self, odds: Floats) -> list[int]:
        """The places whose level would have to be found for that curve."""
        plan, levels = self._eased(odds), self._levels
        fit = {slot for slot, level in levels.items() if is_within(level, plan.band(slot))}
        return [slot - 1 for slot in self._slots if slot not in fit]

    def _eased(self, odds: Floats) -> Plan:
        raised = np.flatnonzero(odds > self.start).tolist()
        rates = {at + 1: math.ceil(round(1000 * expit(odds[at]), 6)) / 1000 for at in raised}
        return replace(self._plan, eased={**self._plan.eased, **rates})

    def passed(self, odds: Floats) -> float:
        return float(self.forecast(odds).shares().passed[-1])

    @property
    def is_needless(self) -> bool:
        """Whether the levels in hand fill the curve and meet the aim, if only just."""
        shares, aim = self.forecast(self.start).shares(), self._aim
        is_met = shares.passed[-1] >= aim.least and shares.quit.max() <= aim.cap
        return bool(is_met) and not self._unknown(self.start)

    def least(self) -> Plan:
        """Ease where the cap is broken, and then all slots alike until enough players finish.

        If no curve lets that many finish, only the cap is met.
        """
        least, room = self._aim.least, self._aim.room(len(self.start))
        odds, most = self._shifted(0), self.passed(self.ceiling)
        if self.passed(odds) < least + room and most >= least:
            goal = min(least + 1.5 * room, most)
            farthest = float((self.ceiling - self._wanted).max())
            shift = least_that(lambda it: self.passed(self._shifted(it)) >= goal, 0, farthest)
            odds = self._shifted(shift)
        return self._eased(odds)

    def _shifted(self, shift: float) -> Floats:
        odds = np.clip(self._wanted + shift, self.start, self.ceiling)
        return raised_to_cap(self._excess, odds, self.ceiling, self._shaped)

    def _excess(self, odds: Floats) -> Floats:
        unknown, caps = self._unknown(odds), np.full(len(odds), _IN_HAND * self._aim.cap)
        caps[unknown] = _UNKNOWN * self._aim.cap
        excess: Floats = self._forecast(odds, unknown).shares().quit / caps
        return excess

    def _shaped(self, odds: Floats) -> Floats:
        """Raise the easier of each two neighbours, so that it stays the easier."""
        wanted, places = self._wanted, [slot - 1 for slot in self._slots]
        pairs = [sorted(pair, key=wanted.__getitem__) for pair in pairwise(places)]
        for harder, easier in sorted(pairs, key=lambda pair: wanted[pair[0]]):
            gap = wanted[easier] - wanted[harder]
            if gap and odds[harder] > self.start[harder]:
                odds[easier] = max(odds[easier], odds[harder] + _SHAPE_KEPT * gap)
        return odds


def _odds(rates: Collection[float]) -> Floats:
    odds: Floats = logit(np.clip(list(rates), 0.001, 0.999))
    return odds


def _easiest(plan: Plan, slot: int) -> float:
    """A win rate that the plan expects of its own player holds the curve down too."""
    own = (
        it for it in plan.expect_for(slot) if (it.player, it.figure) == (plan.player, "win_rate")
    )
    return min([EASIEST, *(it.band.high for it in own)])
