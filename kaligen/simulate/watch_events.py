"""What `simulate --watch` has to tell, as it happens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kaligen.engine.level import Level
from kaligen.generate.sources import Source
from kaligen.measure.intervals import Estimate
from kaligen.measure.warnings import FigureWarning
from kaligen.players import Player
from kaligen.solve.solution import Solution


@dataclass(frozen=True)
class Watched:
    """What the files now say is to be played."""

    sources: Sequence[Source]
    players: Sequence[Player]


@dataclass(frozen=True)
class Loaded:
    subject: Watched
    boards: Sequence[Level]
    """Some of the levels that were edited, or else the first."""
    settings: Mapping[str, tuple[Any, Any]]
    """The settings of profiles that changed, before and after."""
    is_first: bool


@dataclass(frozen=True)
class Unchanged:
    """A save that changed nothing that is played."""


@dataclass(frozen=True)
class Refused:
    message: str


@dataclass(frozen=True)
class Sharpened:
    source: str
    games: int
    """The games of each player, on all levels together."""
    win_rates: Mapping[str, Estimate]
    changes: Mapping[str, Estimate]
    """The change in each win rate since the last save that was played, on the same seeds."""
    warnings: Sequence[FigureWarning]
    is_last: bool


@dataclass(frozen=True)
class Searched:
    source: str
    solutions: Sequence[Solution]


Event = Loaded | Unchanged | Refused | Sharpened | Searched
