"""A plan's `funnel`: how many of an audience must finish, and how many one level may lose."""

from dataclasses import dataclass
from typing import Any

from kaligen.balance.funnel.file import Audience

# A forecast has the luck of its games in it, so levels are made to meet the aim with room to spare.
_MOST_ROOM, _SHARE_OF_LOSSES = 0.012, 0.1


@dataclass(frozen=True)
class FunnelAim:
    """Both figures are shares of all who started."""

    audience: Audience
    passed: float | None
    quit: float | None

    @property
    def least(self) -> float:
        return self.passed or 0

    @property
    def cap(self) -> float:
        return self.quit or 1

    def room(self, slots: int) -> float:
        """How far above `passed` to aim."""
        spare = self.unbored(slots) - self.least
        return min(_MOST_ROOM, _SHARE_OF_LOSSES * spare) if self.passed else 0

    def unbored(self, slots: int) -> float:
        """The share that would finish if no level were ever lost."""
        return (1 - self.audience.boredom) ** (slots - 1)

    def to_data(self) -> dict[str, Any]:
        return {"passed": self.passed, "quit": self.quit}
