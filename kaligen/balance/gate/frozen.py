"""Holding the levels in a plan's frozen slots to those of the baseline."""

from collections.abc import Iterator, Mapping

from kaligen.balance.campaign.mends import mends_of
from kaligen.balance.gate.baseline import SourceEntry
from kaligen.balance.gate.changes import level_edit
from kaligen.balance.gate.faults import Fault, Inspection
from kaligen.balance.gate.request import CheckRequest


def inspect_frozen(request: CheckRequest, entries: Mapping[str, SourceEntry]) -> list[Inspection]:
    """`entries` are the baseline's. A slot that it does not reach has only to be filled."""
    return [
        Inspection(key, "frozen", len(slots), list(_faults(request, key, entries.get(key))))
        for key, slots in request.frozen.items()
    ]


def _faults(request: CheckRequest, key: str, then: SourceEntry | None) -> Iterator[Fault]:
    levels, names = request.sources[key].levels(), list((then and then.levels) or ())
    for slot in request.frozen[key]:
        name = names[slot - 1] if slot <= len(names) else None
        if slot > len(levels):
            yield Fault(name, f"slot {slot} is frozen, but its level is missing.")
        elif not (then and name):
            continue
        elif (level := levels[slot - 1]).name != name:
            yield Fault(name, f"it is frozen in slot {slot}, which holds {level.name} instead.")
        elif edit := level_edit(then, name, level):
            if any(not level_edit(then, name, mend.before) for mend in mends_of(level)):
                message = f"it is frozen, and was mended since the baseline ({edit})."
                yield Fault(name, message, is_of_baseline=True)
            else:
                yield Fault(name, f"it is frozen, but differs from the baseline's ({edit}).")
