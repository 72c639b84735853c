"""Filling a plan's slots: frozen and pinned levels first, then earlier ones, then new ones."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from kaligen.balance.campaign.aims import PlanAims, check_searches
from kaligen.balance.campaign.frozen import with_current_figures
from kaligen.balance.campaign.pins import load_pins
from kaligen.balance.campaign.plan import Plan
from kaligen.balance.campaign.settings import Adapted, adapted, with_rules_noted
from kaligen.balance.campaign.slot_fit import (
    Asked,
    Checked,
    are_current,
    measured_anew,
    measurement_of,
    meets,
    refreshed,
    slot_of,
    with_wanted,
)
from kaligen.balance.campaign.slots import Campaign, Slot, State
from kaligen.balance.campaign.survey import survey
from kaligen.balance.campaign.unfilled import Conflicts, why_unfilled
from kaligen.balance.campaign.variety import layouts_in_turn
from kaligen.balance.search.criteria import WinRateAim
from kaligen.balance.search.held import held_to
from kaligen.balance.search.level_search import LAYOUT, Found, LevelSearch, find_level
from kaligen.balance.search.measured import take
from kaligen.caller import argument
from kaligen.engine.level import Level
from kaligen.engine.seeds import Seed
from kaligen.errors import AimNotMetError
from kaligen.formats.measured import figures_of
from kaligen.formats.problems import printable, refusal
from kaligen.formats.settings import Edits
from kaligen.generate.generator import level_name
from kaligen.generate.symmetry import canonical_key
from kaligen.progress import SILENT, Progress
from kaligen.workers import Workers


class CampaignBuilder:
    """Call `freeze`, then `keep` or `keep_all`, then `fill`, and last `campaign`.

    Making a builder checks the plan against the player, the pinned files and the generator.
    """

    def __init__(self, plan: Plan, seed: Seed | None = None, earlier: Sequence[Level] = ()) -> None:
        self._plan = plan
        self._earlier = {slot: it for it in earlier if (slot := slot_of(it)) not in plan.frozen}
        self.seed = plan.seed if seed is None else seed
        self._aims = PlanAims(plan)
        self.player = self._aims.player
        self._pins = load_pins(plan)
        self._searches = {
            slot: self._aims.search(slot, self.seed) for slot in filter(plan.is_open, plan.slots)
        }
        self._slots: dict[int, Slot] = {}
        self._taken = {canonical_key(level) for level in self._pins.values()}
        self._adapted = {
            slot: found
            for slot, search in self._searches.items()
            if slot in self._earlier and (found := adapted(self._earlier[slot], search))
        }
        check_searches(self._searches.values())

    def rule_edits(self, redo: Collection[int] = ()) -> dict[int, Edits]:
        """What `keep` would change in the rules of the earlier levels, by slot."""
        return {
            slot: it.edits for slot, it in self._adapted.items() if it.edits and slot not in redo
        }

    def freeze(
        self, levels: Mapping[int, Level], remeasure: bool, workers: Workers, progress: Progress
    ) -> None:
        if levels:
            progress.start("Checking the frozen levels", len(levels))
        tasks = [(level, self._aims.measuring(slot), remeasure) for slot, level in levels.items()]
        for slot, found in zip(levels, workers.map(with_current_figures, tasks), strict=True):
            self._refuse_unsound(found)
            self._taken.add(canonical_key(found.level))
            self._slots[slot] = Slot(slot, "frozen", found.level)
            progress.advance()

    def keep(
        self, redo: Collection[int], workers: Workers, progress: Progress = SILENT
    ) -> list[Level]:
        """Keep the earlier levels that still fit. Gives the others, except those in `redo`."""
        spare = {
            slot: level
            for slot, level in self._earlier.items()
            if slot not in redo and canonical_key(level) not in self._taken
        }
        versions = [
            self._adapted.get(slot or 0, Adapted(it, {})).level for slot, it in spare.items()
        ]
        checked = self._checked(versions, workers, progress)
        for level in checked:
            if (slot := slot_of(level)) in self._adapted and self._offer(level, slot):
                del spare[slot]
        # When slots are added or the curve shifts, a level may fit a slot other than its own.
        before_edits = [spare[slot] for slot in self.rule_edits() if slot in spare]
        for level in (*checked, *self._checked(before_edits, workers, progress)):
            others = (slot for slot in self._searches if slot not in redo)
            if slot_of(level) in spare and any(self._offer(level, slot) for slot in others):
                del spare[slot_of(level)]
        self._pass_over(self._earlier.values())
        return list(spare.values())

    def keep_all(self, workers: Workers, progress: Progress = SILENT) -> None:
        """Keep every earlier level as it is, whether or not it fits, and measure it anew."""
        if odd := self._earlier.keys() - self._plan.slots or self._searches.keys() - self._earlier:
            slot = min(each or 0 for each in odd)
            lacks = "plan has no" if slot in self._earlier else "pack has no level for"
            raise refusal(
                f"{argument('remeasure')} keeps each level in its slot, but the {lacks} slot "
                f"{slot}. Use {argument('force', True)} in its place to revise the campaign"
            )
        progress.start("Measuring", len(self._searches))
        tasks = [measurement_of(*self._asked(self._earlier[slot], slot)) for slot in self._searches]
        for slot, found in zip(self._searches, workers.map(measured_anew, tasks), strict=True):
            self._refuse_unsound(found)
            self._slots[slot] = self._slot(slot, "kept", found.level, _stem(found.level, slot))
            progress.advance()

    def put_mended(self, slot: int, level: Level) -> None:
        self._taken.add(canonical_key(level))
        self._slots[slot] = Slot(slot, "frozen", level)

    def follow(self, plan: Plan) -> list[Level]:
        """Take the plan with another easing, and open the slots whose levels then miss their band.

        It gives the earlier levels among those.
        """
        self._plan, self._aims, lost = plan, PlanAims(plan), []
        for number in plan.curve_slots:
            search = self._aims.search(number, self.seed)
            self._searches[number] = replace(search, after=self._searches[number].after)
            slot = self._slots.pop(number, None)
            if slot and slot.level and meets(slot.level, search.criteria):
                again = self._slot(number, slot.state, slot.level)
                self._slots[number] = replace(again, rejections=slot.rejections)
            elif slot and slot.level and slot.state == "kept":
                lost.append(slot.level)
        return lost

    def likely_levels(self, redo: Collection[int]) -> dict[int, Level]:
        """Before `keep`: the levels that stay if they fit their own slot's band, by slot."""
        earlier = {
            slot: it.level
            for slot, it in self._adapted.items()
            if slot not in redo and are_current(it.level, self._aims.measuring(slot))
        }
        return earlier | self._pins | self.levels

    def _refuse_unsound(self, found: Checked) -> None:
        twin = canonical_key(found.level) in self._taken and f"{found.level.name} is a duplicate"
        if problem := found.problem or twin:
            raise AimNotMetError(printable(f"{problem}. Nothing was written"))

    @property
    def plan(self) -> Plan:
        return self._plan

    @property
    def levels(self) -> dict[int, Level]:
        return {slot.number: slot.level for slot in self.slots if slot.level}

    @property
    def slots(self) -> list[Slot]:
        """Those that are settled so far, in order."""
        return [slot for _, slot in sorted(self._slots.items())]

    @property
    def slots_to_fill(self) -> set[int]:
        return self._searches.keys() - self._slots.keys()

    def fill(self, workers: Workers, progress: Progress = SILENT) -> None:
        progress.start("Filling slots", len(self._plan.slots) - len(self._slots))
        for slot in self._pinned_slots(workers):
            self._slots[slot.number] = slot
            progress.advance()
        # Slots are searched side by side, so two may find the same level. The later slot
        # then stays open, and is searched again.
        conflicts = Conflicts()
        while searches := self._open_searches():
            self._search_all(searches, conflicts, workers, progress)

    def campaign(self, workers: Workers, progress: Progress = SILENT) -> Campaign:
        played = survey(list(self.levels.values()), self.player, workers, progress)
        return Campaign(self._plan, self.player, self.seed, self.slots, played)

    def _search_all(
        self,
        searches: list[LevelSearch],
        conflicts: Conflicts,
        workers: Workers,
        progress: Progress,
    ) -> None:
        """After a conflict it stops, so that the slots which that rules out are not searched."""
        for search in searches:
            if earlier := conflicts.ruling_out(search):
                problem = f"it was not tried, since it asks the same as slot {earlier}"
                self._slots[search.place] = Slot(search.place, "unfilled", problem=problem)
                progress.advance()
        searches = [search for search in searches if search.place not in self._slots]
        tasks = [(search, self._aims.measuring(search.place)) for search in searches]
        # One slot can take as long as twenty others, so all are queued and no core waits for it.
        results = workers.map(_level_for_slot, tasks, per_core=len(tasks))
        for search, found in zip(searches, results, strict=True):
            self._settle(search, found)
            progress.advance(search.place in self._slots)
            conflicts.note(search, found)
            if found.conflict:
                return

    def _asked(self, level: Level, slot: int) -> Asked:
        criteria = self._aims.criteria(slot)
        return Asked(level, self._aims.measuring(slot), bool(criteria.win_rate), criteria.expect)

    def _slot(self, number: int, state: State, level: Level, stem: str = "") -> Slot:
        self._taken.add(canonical_key(level))
        digits = max(len(str(len(self._plan.slots))), 2)
        level = replace(level, name=level_name(stem or self._plan.name, number, digits))
        level = self._plan.titled(level, number)
        # The first release stored no `wanted`, and its levels are not rewritten only to add it.
        if level != self._earlier.get(number) or "wanted" in figures_of(level):
            note = self._plan.easing_note(number) if number in self._plan.eased else None
            level = with_wanted(level, self._plan.wanted(number), note)
        goals = self._aims.criteria(number).expect
        return Slot(number, state, held_to(level, goals), goals=goals)

    def _checked(self, levels: list[Level], workers: Workers, progress: Progress) -> list[Level]:
        """The levels that are proved solvable and to have their needs, with current figures."""
        slots = [min(slot_of(level) or 1, len(self._plan.slots)) for level in levels]
        tasks = map(self._asked, levels, slots)
        sound = []
        if levels:
            progress.start("Checking the earlier levels", len(levels))
        for checked in workers.map(refreshed, list(tasks)):
            sound += [] if checked.problem else [checked.level]
            progress.advance()
        return sound

    def _offer(self, level: Level, slot: int) -> bool:
        """Put the level into the slot if that is free and the level fits. Tells whether it did."""
        search = self._searches[slot]
        if slot in self._slots or not meets(level, search.criteria):
            return False
        if adapted(level, search) != Adapted(level, {}) or canonical_key(level) in self._taken:
            return False
        self._slots[slot] = self._slot(slot, "kept", level)
        return True

    def _pass_over(self, earlier: Iterable[Level]) -> None:
        """Start each search after the candidate that it gave before, so that a redo moves on."""
        searches = {search.purpose: search for search in self._searches.values()}
        for level in earlier:
            origin = level.origin or {}
            search, index = searches.get(str(origin.get("purpose"))), origin.get("index")
            if search and isinstance(index, int) and 0 < index < 2**32:
                self._searches[search.place] = replace(search, after=index)

    def _pinned_slots(self, workers: Workers) -> Iterator[Slot]:
        pins = {slot: level for slot, level in self._pins.items() if slot not in self._slots}
        tasks = [
            measurement_of(level, self._aims.measuring(slot), "confirmed" in figures_of(level))
            for slot, level in pins.items()
        ]
        for slot, checked in zip(pins, workers.map(measured_anew, tasks), strict=True):
            if checked.problem:
                yield Slot(slot, "unfilled", problem=f"the pinned level {checked.problem}")
            else:
                yield self._slot(slot, "pinned", checked.level, _stem(checked.level, slot))

    def _open_searches(self) -> list[LevelSearch]:
        searches = {slot: it for slot, it in self._searches.items() if slot not in self._slots}
        layouts = {number: slot.settings.get(LAYOUT) for number, slot in self._slots.items()}
        settled = {slot: layout for slot, layout in layouts.items() if isinstance(layout, str)}
        turns = layouts_in_turn({slot: it.layouts for slot, it in searches.items()}, settled)
        taken = frozenset(self._taken)
        return [replace(it, taken=taken, layouts=turns.get(n, ())) for n, it in searches.items()]

    def _settle(self, search: LevelSearch, found: Found) -> None:
        slot = search.place
        if not found.level:
            problem = why_unfilled(search.criteria, found)
            self._slots[slot] = Slot(slot, "unfilled", None, found.rejections, problem)
        elif canonical_key(found.level) not in self._taken:
            filled = self._slot(slot, "new", found.level)
            self._slots[slot] = replace(filled, rejections=found.rejections)


def _stem(level: Level, slot: int) -> str:
    """The level's name, without the number of this slot if it ends in that."""
    return level.name.rpartition("-")[0] if slot_of(level) == slot else level.name


def _level_for_slot(task: tuple[LevelSearch, WinRateAim]) -> Found:
    """A level off the curve is picked without games, and is played afterwards for its ranks."""
    search, aim = task
    found = find_level(search)
    if not (level := found.level):
        return found
    if not search.criteria.win_rate:
        level, _ = take(measurement_of(level, aim, False, search.criteria.expect))
    return replace(found, level=with_rules_noted(level, search.profile))
