"""What a plan asks of each slot's level, with its players loaded."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from kaligen.balance.campaign.plan import Plan
from kaligen.balance.search.aim import Goal, load_others
from kaligen.balance.search.criteria import Criteria, WinRateAim
from kaligen.balance.search.level_search import LevelSearch
from kaligen.balance.search.measured import Ranking
from kaligen.engine.seeds import Seed
from kaligen.errors import AimNotMetError, InputError
from kaligen.measure.ranks import DEFAULT_PERCENTILES
from kaligen.players import load_player


class PlanAims:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.player = load_player(plan.player, plan.folder)
        expected = (each.player for slot in plan.slots for each in plan.expect_for(slot))
        specs = list(dict.fromkeys([*plan.rank_players, *expected]))
        self._players = dict(zip(specs, load_others(specs, self.player, plan.folder), strict=True))

    @cached_property
    def ranking(self) -> Ranking:
        plan = self._plan
        players = tuple(self._players[spec] for spec in plan.rank_players)
        has_others = any(player.name != self.player.name for player in players)
        percentiles = plan.rank_percentiles or DEFAULT_PERCENTILES
        return Ranking(percentiles, plan.rank_step, players if has_others else ())

    def goals(self, slot: int) -> list[Goal]:
        """Those of `expect`, without the curve's."""
        expects = self._plan.expect_for(slot)
        return [Goal(self._players[it.player], it.figure, it.band) for it in expects]

    def measuring(self, slot: int) -> WinRateAim:
        """How the slot's win rate and ranks are measured, even if it allows any win rate."""
        return self.criteria(slot).win_rate or self._on_the_curve(slot)

    def criteria(self, slot: int) -> Criteria:
        plan, rate = self._plan, self._on_the_curve(slot)
        curve = [Goal(self.player, "win_rate", rate.band)] * plan.is_on_curve(slot)
        asked = Criteria(True, None, plan.needs_for(slot), plan.par_for(slot))
        asked = replace(asked, without=plan.without_for(slot))
        try:
            return asked.aiming_at([*curve, *self.goals(slot)], rate)
        except AimNotMetError as error:
            raise AimNotMetError(f"slot {slot}: {error}. Nothing was written") from None

    def search(self, slot: int, seed: Seed) -> LevelSearch:
        plan, criteria = self._plan, self.criteria(slot)
        profile, held, rate = plan.profile_for(slot), plan.settings_for(slot), criteria.win_rate
        is_narrowed = rate and rate.band != plan.band(slot)
        return LevelSearch(
            profile=profile,
            criteria=criteria,
            seed=seed,
            purpose=f"campaign-{slot}",
            wanted=sum(rate.band) / 2 if rate and is_narrowed else plan.wanted(slot),
            held=held,
            vary=plan.vary_for(slot),
            place=slot,
            layouts=tuple(each.as_data() for each in profile.with_settings(held).board.layout),
            gentle_for=self.player if criteria.needs and not rate else None,
        )

    def _on_the_curve(self, slot: int) -> WinRateAim:
        return WinRateAim(self.player, self._plan.band(slot), self.ranking)


def check_searches(searches: Iterable[LevelSearch]) -> None:
    """Refuse a slot that no level could fill. Slots that ask the same are checked only once."""
    seen = set()
    for search in searches:
        criteria, varied = search.criteria, [vary.key for vary in search.vary]
        asked = (
            search.profile,
            repr(search.held),
            search.vary,
            replace(criteria, win_rate=None, expect=()),
        )
        if asked not in seen:
            seen.add(asked)
            try:
                criteria.check(search.profile.with_settings(search.held), varied)
                search.check()
            except InputError as error:
                raise InputError(f"slot {search.place}: {error}") from None
