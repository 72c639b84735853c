"""What an analysis is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kaligen.balance.request import describe_request
from kaligen.engine.seeds import Seed
from kaligen.generate.sources import Source
from kaligen.players import Player
from kaligen.players.hurry import is_tight


@dataclass(frozen=True)
class AnalyzeRequest:
    source: Source
    player: Player
    games: int
    """How many are played on each level."""
    parts: Sequence[str]
    """Some of mechanics, scoring, farming, variety, limits, losses and squares."""
    percentiles: Sequence[float]
    """Ranks start at these percentiles of the winning scores."""
    quick: bool
    """Whether a rough fit of the farmer, and rough turning points, will do."""
    seed: Seed
    square_games: int
    """How many games a map of squares plays without each knot, piece and target."""
    mapped_levels: int
    """How many levels get a map of squares. Those with the lowest win rates are chosen."""

    def to_data(self) -> dict[str, Any]:
        squares = {"square_games": self.square_games, "mapped_levels": self.mapped_levels}
        return describe_request(
            self.seed,
            [self.player],
            tight=is_tight(self.source),
            source=self.source.describe(),
            games=self.games,
            parts=list(self.parts),
            percentiles=list(self.percentiles),
            quick=self.quick,
            **(squares if "squares" in self.parts else {}),
        )
