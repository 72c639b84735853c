"""Filling a plan's slots: pinned levels first, then those of an earlier run, then new ones."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from kaligen.balance.campaign.keeping import is_on_curve, obeys_settings, refreshed, slot_of
from kaligen.balance.campaign.result import Campaign, Slot, State
from kaligen.balance.criteria import Criteria, Rejection, WinRateAim, reasons_text
from kaligen.balance.level_search import Found, LevelSearch, find_level
from kaligen.balance.measured import Measurement, take
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import InputError
from kaligen.formats.level_reading import load_levels
from kaligen.formats.plan import Plan
from kaligen.formats.problems import refusal
from kaligen.generate.feasibility import ImpossibleProfileError
from kaligen.generate.generator import level_name
from kaligen.generate.symmetry import canonical_key
from kaligen.measure.ranks import DEFAULT_PERCENTILES
from kaligen.players import load_player
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers

_ADVICE = {
    Rejection.TOO_EASY: "Allow harder settings under vary or stages, or raise the curve there",
    Rejection.TOO_HARD: "Allow easier settings under vary or stages, or lower the curve there",
    Rejection.UNBUILDABLE: "Narrow the ranges under vary to settings that fit the board",
}


class CampaignBuilder:
    """Making one checks the plan against the player, the pinned files and the generator."""

    def __init__(self, plan: Plan, seed: Seed | None = None) -> None:
        self._plan = plan
        self._seed = plan.seed if seed is None else seed
        self._player = load_player(plan.player, plan.folder)
        self._pins = _load_pins(plan)
        self._searches = {slot: self._search(slot) for slot in plan.slots if slot not in self._pins}
        self._slots: dict[int, Slot] = {}
        self._taken = {canonical_key(level) for level in self._pins.values()}
        for search in {repr(s.held): s for s in reversed(self._searches.values())}.values():
            try:
                search.check()
            except ImpossibleProfileError as refusal:
                raise InputError(f"slot {search.place}: {refusal}") from None

    def keep(
        self,
        earlier: Sequence[Level],
        redo: Collection[int],
        workers: Workers,
        progress: Progress = SILENT,
    ) -> list[Level]:
        """Take over the earlier levels that still fit. Gives those lost besides the `redo` ones."""
        spare = [level for level in earlier if slot_of(level) not in redo]
        open_slots = {slot: s for slot, s in self._searches.items() if slot not in redo}
        progress.start("Checking the earlier levels", len(spare))
        tasks = [(level, self._aim(slot_of(level))) for level in spare]
        current = []
        for level in workers.map(refreshed, tasks):
            current.append(level)
            progress.advance()
        # When slots are added or the curve shifts, a level may fit a slot other than its own.
        for own_slot_only in (True, False):
            for level in current:
                for slot, search in open_slots.items():
                    if not own_slot_only or slot == slot_of(level):
                        self._offer(level, search)
        lost = [level for level in spare if canonical_key(level) not in self._taken]
        self._pass_over(earlier)
        return lost

    @property
    def has_slots_to_fill(self) -> bool:
        return bool(self._open_searches())

    def fill(self, workers: Workers, progress: Progress = SILENT) -> Campaign:
        progress.start("Filling slots", len(self._plan.slots) - len(self._slots))
        for slot in self._pinned_slots(workers):
            self._slots[slot.number] = slot
            progress.advance()
        # Slots are searched side by side, so two may find the same level. The later looks again.
        while searches := self._open_searches():
            for search, found in zip(searches, workers.map(find_level, searches), strict=True):
                self._settle(search, found)
                progress.advance(search.place in self._slots)
        slots = [self._slots[slot] for slot in self._plan.slots]
        return Campaign(self._plan, self._player, self._seed, slots)

    def _aim(self, slot: int | None) -> WinRateAim:
        band = self._plan.band(min(slot or 1, len(self._plan.slots)))
        return WinRateAim(self._player, band, self._plan.rank_percentiles or DEFAULT_PERCENTILES)

    def _search(self, slot: int) -> LevelSearch:
        return LevelSearch(
            place=slot,
            purpose=f"campaign-{slot}",
            wanted=self._plan.wanted(slot),
            criteria=Criteria(solvable=True, win_rate=self._aim(slot)),
            profile=self._plan.profile,
            held=self._plan.settings_for(slot),
            vary=self._plan.vary_for(slot),
            seed=self._seed,
        )

    def _slot(self, number: int, state: State, level: Level, stem: str = "") -> Slot:
        self._taken.add(canonical_key(level))
        digits = max(len(str(len(self._plan.slots))), 2)
        name = level_name(stem or self._plan.name, number, digits)
        return Slot(number, state, replace(level, name=name))

    def _offer(self, level: Level, search: LevelSearch) -> None:
        if (
            search.place not in self._slots
            and is_on_curve(level, search.criteria.win_rate)
            and canonical_key(level) not in self._taken
            and obeys_settings(level, search)
        ):
            self._slots[search.place] = self._slot(search.place, "kept", level)

    def _pass_over(self, earlier: Sequence[Level]) -> None:
        """Search on from the level that a slot had, so that a second redo does not go back."""
        searches = {search.purpose: search for search in self._searches.values()}
        for level in earlier:
            origin = level.origin or {}
            search, index = searches.get(str(origin.get("purpose"))), origin.get("index")
            if search and isinstance(index, int) and 0 < index < 2**32:
                self._searches[search.place] = replace(search, after=index)

    def _pinned_slots(self, workers: Workers) -> Iterator[Slot]:
        aims = {slot: self._aim(slot) for slot in self._pins}
        tasks = [
            Measurement(self._pins[slot], True, aim.player, aim.games, aim.percentiles)
            for slot, aim in aims.items()
        ]
        for slot, (level, solution) in zip(aims, workers.map(take, tasks), strict=True):
            if solution and solution.verdict != "solved":
                problem = (
                    f"the pinned level {level.name} is not proved solvable. "
                    f"Its verdict is {solution.verdict}: {solution.reason}"
                )
                yield Slot(slot, "unfilled", problem=problem)
            else:
                yield self._slot(slot, "pinned", level, level.name.removesuffix(f"-{slot:02}"))

    def _open_searches(self) -> list[LevelSearch]:
        taken = frozenset(self._taken)
        searches = self._searches.values()
        return [replace(each, taken=taken) for each in searches if each.place not in self._slots]

    def _settle(self, search: LevelSearch, found: Found) -> None:
        if not found.level:
            problem = _why_unfilled(search, found)
            self._slots[search.place] = Slot(
                search.place, "unfilled", None, found.rejections, problem
            )
        elif canonical_key(found.level) not in self._taken:
            slot = self._slot(search.place, "new", found.level)
            self._slots[search.place] = replace(slot, rejections=found.rejections)


def _why_unfilled(search: LevelSearch, found: Found) -> str:
    low, high = (round(100 * end, 1) for end in search.criteria.win_rate.band)
    advice = _ADVICE.get(found.rejections.most_common(1)[0][0], "Widen the tolerance or vary")
    return (
        f"none of {found.rejections.total():,} candidates was solvable with a confirmed win rate "
        f"of {low:g}-{high:g}% ({reasons_text(found.rejections)}). {advice}"
    )


def _load_pins(plan: Plan) -> dict[int, Level]:
    pins: dict[int, Level] = {}
    slots_by_key: dict[str, int] = {}
    for slot, path in plan.pins.items():
        level, *others = load_levels(path)
        if others:
            message = f"pin {slot}: {path} holds {1 + len(others)} levels; a slot takes one"
            raise refusal(message)
        if (first := slots_by_key.setdefault(canonical_key(level), slot)) != slot:
            raise InputError(
                f"pin: slots {first} and {slot} hold the same level, "
                "up to rotation, reflection and renaming of kinds"
            )
        pins[slot] = level
    return pins
