"""What a funnel is asked to do."""

from collections.abc import Callable
from typing import Any

from kaligen.balance.funnel.file import MAX_PATIENCE, Audience
from kaligen.balance.funnel.intervals import PLACES
from kaligen.balance.funnel.sample import FunnelSample, usual_games
from kaligen.balance.request import describe_request
from kaligen.engine.seeds import Seed
from kaligen.generate.sources import Source
from kaligen.players.hurry import is_tight
from kaligen.players.player import MAX_SKILL

_QUICK_SHARE = 10
# Other values to try for each setting of the audience, to show how much the result rests on it.
_ALTERNATIVES: dict[str, Callable[[float], list[float]]] = {
    "skill.mean": lambda it: [min(max(it + by, 0), MAX_SKILL) for by in (-0.1, -0.05, 0.05, 0.1)],
    "skill.spread": lambda it: [it / 2, min(it * 1.5, 1)],
    "patience.median": lambda it: [
        min(max(it * by, 1), MAX_PATIENCE) for by in (0.5, 0.75, 1.5, 2)
    ],
    "patience.spread": lambda it: [it / 2, min(it * 1.5, 3)],
    "learning": lambda it: [0, min(it * 2, 1)],
    "boredom": lambda it: [0, min(it * 2, 1)],
}


class FunnelRequest:
    """`games` is how many the bots play on each level, at all skills together."""

    def __init__(
        self,
        source: Source,
        audience: Audience,
        seed: Seed = 0,
        games: int | None = None,
        *,
        quick: bool = False,
    ) -> None:
        self.source, self.audience, self.seed = source, audience, seed
        self.alternatives = {
            (key, other): audience.with_settings({key: other})
            for key, value in audience.settings().items()
            for other in (round(each, PLACES) for each in _ALTERNATIVES[key](value))
            if other != value
        }
        self.games = games or usual_games(self.sample()) // (_QUICK_SHARE if quick else 1)

    def sample(self) -> FunnelSample:
        also = list(self.alternatives.values())
        return FunnelSample(self.source, self.audience, self.seed, also=also)

    def to_data(self) -> dict[str, Any]:
        facts = {"source": self.source.describe(), "audience": self.audience.to_data()}
        bots = (each.player for each in self.sample().samples)
        return describe_request(
            self.seed, bots, tight=is_tight(self.source), **facts, games=self.games
        )
