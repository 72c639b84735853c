"""The rows of tables that were not counted, and why."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from kaligen import wording
from kaligen.formats.problems import printable, shown

_MOST_NAMES = 1000


@dataclass
class LeftOut:
    no_outcome: int = 0
    no_level: int = 0
    repeated: int = 0
    unknown_levels: Counter[str] = field(default_factory=Counter)
    other_events: Counter[str] = field(default_factory=Counter)
    own_events: Counter[str] = field(default_factory=Counter)
    """The events that were counted, to be named beside the others."""

    def sentences(self) -> list[str]:
        said = []
        if self.other_events:
            taken, left = _named(self.own_events), _named(self.other_events)
            said.append(f"Events taken: {taken}. Events left out: {left}.")
        for rows, reason in (
            (self.no_outcome, "having no outcome"),
            (self.no_level, "having no level"),
            (self.repeated, "repeating an event"),
        ):
            if rows:
                said.append(f"Left out for {reason}: {wording.counted(rows, 'row')}.")
        if self.unknown_levels:
            said.append(f"Left out for being none of the levels: {_named(self.unknown_levels)}.")
        return said

    def to_data(self) -> dict[str, Any]:
        """Only the reasons that some row had."""
        data = {key: it for key, it in vars(self).items() if it and key != "own_events"}
        return {k: dict(_most(it)) if isinstance(it, Counter) else it for k, it in data.items()}


def count_names(counts: Counter[str], found: dict[str, int]) -> None:
    """Memory stays bounded, even if the column holds a new text in each row."""
    for name, rows in found.items():
        counts[name if name in counts or len(counts) < _MOST_NAMES else "..."] += rows


def _most(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda it: (-it[1], it[0]))


def _named(counts: Counter[str]) -> str:
    names = [f"{shown(name)} ({wording.counted(rows, 'row')})" for name, rows in _most(counts)]
    return printable(wording.listed(names, 8)) if names else "none"
