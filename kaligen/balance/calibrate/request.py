"""What a calibration is asked to do."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kaligen.balance.calibrate.people import Evidence
from kaligen.engine.seeds import Seed
from kaligen.players.hurry import is_tight
from kaligen.version import versions

MIN_GAMES = 4

# With this many bot games for each of the people's, the bots' luck adds little to the interval.
_GAMES_AN_ATTEMPT = 5
_USUAL_GAMES_A_SKILL = (2_000, 20_000)


@dataclass(frozen=True)
class CalibrationRequest:
    evidence: Evidence
    seed: Seed = 0
    games: int | None = None
    """How many each skill plays on each level, if the user chose."""

    @property
    def bot_games(self) -> int:
        """How many each skill up to 1 plays on each level."""
        evidence = self.evidence
        return self.games or usual_games(evidence.everyone.games.sum(), len(evidence.levels))

    def known_data(self) -> dict[str, Any]:
        """The part of calibration.json that is known before the bots play. It holds no request."""
        return {
            "versions": versions(tight=any(map(is_tight, self.evidence.levels))),
            "seed": self.seed,
            "bot_games": self.bot_games,
            **self.evidence.everyone.totals(),
            "assisted": self.evidence.assisted,
            "unfinished": self.evidence.unfinished,
            "columns": self.evidence.columns_data(),
        }


def usual_games(attempts: float, levels: int) -> int:
    total = np.clip(_GAMES_AN_ATTEMPT * attempts, *_USUAL_GAMES_A_SKILL)
    return max(MIN_GAMES, math.ceil(total / levels))
