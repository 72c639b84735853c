"""What the requests of all questions share."""

from collections.abc import Iterable
from typing import Any

from kaligen.engine.seeds import Seed, normal_seed
from kaligen.players import Player
from kaligen.version import versions


def describe_request(
    seed: Seed, players: Iterable[Player], *, tight: bool = False, **facts: Any
) -> dict[str, Any]:
    """JSON data that is equal for two requests only if their results are."""
    return {
        **facts,
        "seed": normal_seed(seed),
        "players": [player.describe(tight=tight) for player in players],
        "versions": versions(tight=tight),
    }
