"""Steering a campaign's builder to the plan's `funnel`: ease, fill, forecast, and ease again."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean

from kaligen.balance.campaign.builder import CampaignBuilder
from kaligen.balance.campaign.easing import EASIEST, CurveEasing
from kaligen.balance.campaign.outlook import Forecaster
from kaligen.balance.campaign.plan import Plan
from kaligen.engine.level import Level
from kaligen.errors import AimNotMetError
from kaligen.wording import percent

_MOST_ROUNDS = 8
# The first guess is made anew if its levels show it to be too easy by this much, on average.
_TOO_EASY = 0.03


class Steering:
    """Call `guess` before the builder keeps any level, and `correct` once it has filled all."""

    def __init__(self, builder: CampaignBuilder, forecaster: Forecaster) -> None:
        self._builder, self._forecaster, self._first = builder, forecaster, builder.plan

    def guess(self, levels: Mapping[int, Level], locked: Collection[int]) -> None:
        plan, least = self._first, self._forecaster.aim.least
        easing = self._easing(plan, levels, locked)
        if easing.is_needless:
            return
        most = easing.passed(easing.ceiling)
        if most < least and not (plan.frozen or plan.pins or locked):
            raise AimNotMetError(
                f"funnel: only {percent(most, 1)} would finish with the curve eased as far as "
                f"it goes, to {percent(EASIEST)} or to a win_rate under expect, and passed is "
                f"{percent(least, 1)}. Lower it, or plan fewer levels. Nothing was written"
            )
        self._builder.follow(easing.least())

    def correct(self, may_replace: bool) -> list[Level]:
        """Gives the earlier levels that had to go, which is none without `may_replace`."""
        builder, lost = self._builder, []
        kept = [slot.number for slot in builder.slots if slot.state == "kept"]
        for number in range(_MOST_ROUNDS):
            if len(levels := builder.levels) < len(builder.slots):
                break
            is_all_kept = all(slot.state != "new" for slot in builder.slots)
            easing = self._easing(builder.plan, levels, () if may_replace else kept)
            if is_all_kept and easing.is_needless:
                break
            plan = (None if number else self._harder(levels, kept)) or easing.least()
            if plan.eased == builder.plan.eased:
                break
            lost += builder.follow(plan)
            builder.fill(self._forecaster.workers, self._forecaster.progress)
        return lost

    def _harder(self, levels: Mapping[int, Level], kept: Collection[int]) -> Plan | None:
        """The first guess made again, if the levels found are much gentler than typical ones."""
        now = self._builder.plan
        new = [slot for slot in now.curve_slots if slot not in kept]
        if not new or now.eased == self._first.eased:
            return None
        floors = {slot: rate for slot, rate in now.eased.items() if slot in kept}
        easing = self._easing(replace(now, eased={**self._first.eased, **floors}), levels, kept)
        easing.forget_levels(new)
        plan = easing.least()
        drop = fmean((now.wanted(slot) or 0) - (plan.wanted(slot) or 0) for slot in new)
        return plan if drop > _TOO_EASY else None

    def _easing(
        self, plan: Plan, levels: Mapping[int, Level], locked: Collection[int]
    ) -> CurveEasing:
        return CurveEasing(plan, self._builder.player, self._forecaster, levels, locked)
