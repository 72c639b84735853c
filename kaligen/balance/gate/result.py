"""What a gate found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from kaligen.balance.gate.causes import Cause
from kaligen.balance.gate.changes import SourceChanges
from kaligen.balance.gate.claims import Claim, ClaimResult, GateVerdict, Matchup
from kaligen.balance.gate.faults import Inspection
from kaligen.balance.gate.rounds import verdict_of
from kaligen.balance.gate.setup import Setup

EXIT_STATUS: dict[GateVerdict, int] = {"pass": 0, "fail": 1, "inconclusive": 3}


@dataclass(frozen=True)
class Accepted:
    """A figure that an update put into the baseline."""

    matchup: Matchup
    figure: str
    before: float | None
    value: float
    error: float
    games: int
    level: int | None = None


@dataclass
class GateResult:
    setup: Setup
    checks: Sequence[ClaimResult]
    inspections: Sequence[Inspection]
    games: int
    """Those that counted against the budget."""
    changes: Mapping[str, SourceChanges] = field(default_factory=dict)
    """Since the baseline, by source."""
    causes: Mapping[Claim, Cause] = field(default_factory=dict)
    updating: bool = False
    accepted: Sequence[Accepted] = ()
    """Empty unless the baseline was written."""
    dropped: Sequence[str] = ()
    """Sources that were in the baseline, and that the gate no longer has."""

    @property
    def verdict(self) -> GateVerdict:
        return "fail" if any(each.faults for each in self.inspections) else verdict_of(self.checks)

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    def source_name(self, key: str) -> str:
        return self.setup.sources[key].name

    def level_name(self, key: str, level: int | None) -> str | None:
        return None if level is None else self.setup.sources[key].names(level, level + 1)[0]
