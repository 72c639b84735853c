"""Mending the frozen levels that break a plan's `funnel`, each by the least change."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from kaligen.balance.campaign.aims import PlanAims
from kaligen.balance.campaign.easing import CurveEasing, least_that, raised_to_cap
from kaligen.balance.campaign.frozen import renewal
from kaligen.balance.campaign.mends import Mend
from kaligen.balance.campaign.outlook import Forecaster
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.slot_fit import Checked, measured_anew, with_wanted
from kaligen.balance.funnel.forecast import Forecast
from kaligen.balance.funnel.intervals import PLACES
from kaligen.balance.search.aim import Aim, Goal
from kaligen.balance.subject import check_varied, settings_of
from kaligen.balance.tune.keep import Keep
from kaligen.balance.tune.method import run_tune
from kaligen.balance.tune.request import TuneRequest
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.level_settings import apply_settings, edits_of
from kaligen.formats.measured import figures_of
from kaligen.formats.values import Span
from kaligen.measure.intervals import Floats
from kaligen.measure.ladder import bot_at
from kaligen.measure.trials import Trial, affordable, measure
from kaligen.players.player import MAX_SKILL

MOST_SQUARES = 3

_GAMES, _SECONDS = 16_000, 10
_TRIES = 3
# As shares of the cap: the quits that a mend aims under, and those that end the search.
_AIMED, _GOOD = 0.88, Span(0.45, 0.94)
# The band of a search and the most that easing can be thought to give, in log-odds.
_BAND, _FARTHEST = 0.45, 10.0
_LEAST_CAP = 0.001
# With other targets it would be another level, to which the audience's offset would not carry over.
_KEEP = Keep(frozenset({"targets"}))


class Unmended(NamedTuple):
    """A level that no allowed change brings within its cap, and that so stays as it is."""

    name: str
    cap: float
    nearest: float
    """The quits of the best change that was found."""


@dataclass(frozen=True)
class Mending:
    mends: dict[int, Mend]
    """By slot."""
    failures: list[Unmended]


class _Try(NamedTuple):
    level: Level
    squares: int
    rules: int
    quit: float


class Mender:
    """`levels` are all those in hand, by slot."""

    def __init__(
        self, plan: Plan, seed: Seed, forecaster: Forecaster, levels: Mapping[int, Level]
    ) -> None:
        self._plan, self._seed, self._forecaster = plan, seed, forecaster
        self._aims, self._aim, self._levels = PlanAims(plan), forecaster.aim, dict(levels)

    def run(self) -> Mending:
        """The worst level comes first, since mending it may be enough."""
        shipped, before = dict(self._levels), self._forecast().shares().quit
        cap, untried, failures = self._cap(), set(self._plan.frozen), []
        while slot := self._worst(untried, cap):
            untried.remove(slot)
            best = self._least_change(slot, cap)
            if best.quit <= cap or best.quit <= self._aim.cap < before[slot - 1]:
                self._levels[slot] = _as_wanted(self._measured(best.level, slot).level)
            else:
                failures.append(Unmended(best.level.name, cap, best.quit))
        quits = np.transpose([before, self._forecast().shares().quit]).round(PLACES).tolist()
        mends = {
            slot: Mend(shipped[slot], self._levels[slot], tuple(quits[slot - 1]))
            for slot in self._plan.frozen
            if self._levels[slot] is not shipped[slot]
        }
        return Mending(mends, failures)

    def _forecast(self, *, eased: bool = False) -> Forecast:
        """With `eased`, the open slots are as easy as they may be made."""
        easing = CurveEasing(self._plan, self._aims.player, self._forecaster, self._levels)
        return easing.forecast(easing.ceiling if eased else easing.start)

    def _cap(self) -> float:
        """The plan's cap, or a lower one if too few would finish however easy the open slots."""
        plan, aim = self._plan, self._aim

        def passed(forecast: Forecast, slots: list[int], cap: float) -> float:
            return float(forecast.eased(_shifts(forecast, slots, cap)).shares().passed[-1])

        if passed(self._forecast(eased=True), [*plan.frozen], aim.cap) >= aim.least:
            return aim.cap
        now, slots = self._forecast(), [*plan.frozen, *plan.curve_slots]
        if passed(now, slots, _LEAST_CAP) < self._goal:
            return aim.cap
        most = min(aim.cap, float(now.shares().quit.max()))
        return least_that(lambda cap: passed(now, slots, cap) >= self._goal, most, _LEAST_CAP)

    @property
    def _goal(self) -> float:
        return self._aim.least + self._aim.room(len(self._plan.slots))

    def _worst(self, slots: set[int], cap: float) -> int | None:
        if self._forecast(eased=True).shares().passed[-1] >= self._goal:
            cap = self._aim.cap
        quits = self._forecast().shares().quit
        over = [slot for slot in sorted(slots) if quits[slot - 1] > cap]
        return max(over, key=lambda slot: quits[slot - 1], default=None)

    def _least_change(self, slot: int, cap: float) -> _Try:
        tries = list(self._tries(slot, cap))
        if enough := [it for it in tries if it.quit <= cap]:
            good = _GOOD.high * cap
            return min(enough, key=lambda it: (it.quit > good, it.squares, it.rules, -it.quit))
        return min(tries, key=lambda it: it.quit)

    def _tries(self, slot: int, cap: float) -> Iterator[_Try]:
        """Tune the level for one bot, and correct that bot's aim by what the audience then does."""
        workers, progress = self._forecaster.workers, self._forecaster.progress
        shipped, place, now = self._levels[slot], slot - 1, self._forecast()
        # The level is judged with the crowd that it gets once the others lose no more than the cap.
        crowded = now.eased(_shifts(now, [*self._plan.frozen, *self._plan.curve_slots], cap))

        def quit_on(level: Level, shift: float = 0) -> float:
            odds = crowded.odds.copy()
            odds[place] = self._forecaster.of({slot: level}).odds[place] + shift
            return float(replace(crowded, odds=odds).shares().quit[place])

        def needed(level: Level) -> float:
            return least_that(lambda it: quit_on(level, it) <= _AIMED * cap, -2, _FARTHEST)

        # Those who quit are weaker than most.
        audience = self._aim.audience
        skill = audience.skill.mean - audience.skill.spread + audience.learning * place
        bot = bot_at(round(min(max(skill, 0), MAX_SKILL), 2))
        games, level = affordable(_GAMES, bot, _SECONDS), shipped
        yield _Try(shipped, 0, 0, quit_on(shipped))
        for _ in range(_TRIES):
            wins = measure(Trial([level], bot, self._seed, "mend", games), workers).wins
            odds = logit((wins + 0.5) / (games + 1)) + needed(level)
            band = Span(*expit([odds, odds + _BAND]).round(4).tolist())
            request = TuneRequest(
                replace(shipped, measured=None),
                list(_rules(shipped, self._plan.vary_for(slot))),
                Aim((Goal(bot, "win_rate", band, games),)),
                games,
                self._seed,
                most_edits=MOST_SQUARES,
                keep=_KEEP,
            )
            tuning = run_tune(request, workers, progress)
            assert isinstance(tuning.tuned, Level)
            if tuning.objection:
                return
            level = replace(shipped, board=tuning.tuned.board, rules=tuning.tuned.rules)
            rules = edits_of(shipped, level)
            yield _Try(level, tuning.edit_count, len(rules), share := quit_on(level))
            # The search moves all rules at once, though one of them may do next to nothing.
            for key, (old, _) in rules.items() if share <= cap and len(rules) > 1 else ():
                simpler = apply_settings(level, {key: old})
                if quit_on(simpler) <= cap and not self._measured(simpler, slot).problem:
                    yield _Try(simpler, tuning.edit_count, len(rules) - 1, quit_on(simpler))
            is_spent = share > _GOOD.high * cap and not tuning.best.may_be_met
            if is_spent or _GOOD.low * cap <= share <= _GOOD.high * cap:
                return

    def _measured(self, level: Level, slot: int) -> Checked:
        return measured_anew(renewal(level, self._aims.measuring(slot)))


def _as_wanted(level: Level) -> Level:
    """Its new win rate is the wanted one, so that no report takes it for a spike."""
    figures = figures_of(level)
    return with_wanted(level, figures.get("wanted") and figures["win_rate"])


def _shifts(forecast: Forecast, slots: list[int], cap: float) -> Floats:
    """The least that those slots must be eased by, for none to lose more than the cap."""
    none, most = np.zeros((2, len(forecast.odds)))
    most[[slot - 1 for slot in slots]] = _FARTHEST
    return raised_to_cap(lambda shifts: forecast.eased(shifts).shares().quit / cap, none, most)


def _rules(level: Level, varied: tuple[Vary, ...]) -> Iterator[Vary]:
    """The ranges that can be applied to a board that is already made."""
    for vary in varied:
        if vary.key in settings_of(level):
            with suppress(InputError):
                yield from check_varied([vary], level)
