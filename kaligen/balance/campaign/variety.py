"""How levels differ in kind: taking layouts in turn, and the traits that tell levels apart."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from kaligen.balance.search.level_search import LAYOUT
from kaligen.engine.level import KNOTS, Level


class Traits(NamedTuple):
    """What a player sees or feels of a level, whatever its win rate."""

    layout: str
    targets: int
    knots: int
    spawn_rate: float


def traits_of(levels: Sequence[Level]) -> list[Traits]:
    """Layouts that were drawn in place have no name, and are numbered as they first appear."""
    traits, drawings = [], dict[str, int]()
    for level in levels:
        origin = level.origin or {}
        layout, chosen = str(origin.get("layout", "")), origin.get("set")
        if layout == "drawn" and isinstance(chosen, dict):
            layout += f"-{drawings.setdefault(str(chosen.get(LAYOUT)), len(drawings) + 1)}"
        knots = sum(letter in KNOTS for row in level.board for letter in row)
        traits.append(Traits(layout, len(level.targets), knots, level.rules.spawn_rate))
    return traits


def layouts_in_turn(
    allowed: Mapping[int, Sequence[Any]], settled: Mapping[int, Any]
) -> dict[int, tuple[Any, ...]]:
    """Each open slot's layouts in the order to try: the longest unused first, a neighbour's last.

    `allowed` has the layouts of each open slot, and `settled` the layout of each filled one.
    """
    used, last_used, orders = dict(settled), dict[Any, int](), {}
    for slot in sorted({*allowed, *settled}):
        if allowed.get(slot):
            beside = (used.get(slot - 1), used.get(slot + 1))
            waits = {it: (it in beside, last_used.get(it, 0)) for it in allowed[slot]}
            orders[slot] = tuple(sorted(waits, key=waits.__getitem__))
            used[slot] = orders[slot][0]
        if slot in used:
            last_used[used[slot]] = slot
    return orders


def variety_data(traits: Sequence[Traits]) -> dict[str, Any]:
    """How many levels have each layout and number of targets, and how many neighbours are alike."""
    targets = Counter(each.targets for each in traits)
    pairs = list(pairwise(traits))
    return {
        "layouts": dict(Counter(each.layout for each in traits if each.layout)),
        "targets": {str(count): targets[count] for count in sorted(targets)},
        "same_layout_in_a_row": sum(a.layout == b.layout != "" for a, b in pairs),
        "same_targets_in_a_row": sum(a.targets == b.targets for a, b in pairs),
    }
