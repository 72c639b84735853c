"""Measuring which way each varied setting pulls the win rate."""

import math
from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

import numpy as np

from kaligen.balance.search.edits import Wins
from kaligen.balance.search.halving import bracket
from kaligen.errors import InputError
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.measure.counting import won
from kaligen.measure.trials import FreshLevels, Trial, affordable
from kaligen.players import Player

# Each look plays so many games at each end of a range.
_LOOKS = (150, 600, 2400)
# A pull is slight if it moves the log-odds of a win by less than this: about five points.
_SLIGHT = 0.25
# Which way a slight pull is taken to go decides only which levels a seed gives. Released seeds
# depend on these keys, so none may be added or removed.
_SLIGHTLY_EASIER = frozenset(
    {
        "board.width",
        "board.height",
        "board.embellishments",
        "spawn.embellishment_chance",
        "knots.plain_share",
        "special.clears",
        "max_moves",
    }
)
_ERRORS = 3
_CENTRING_GAMES, _CENTRING_HALVINGS = 60, 4


@lru_cache(maxsize=256)
def easier_when_higher(
    profile: Profile, varied: tuple[Vary, ...], player: Player
) -> frozenset[str]:
    """The keys of the settings that raise the player's win rate as they rise."""
    eases: dict[str, bool] = {}
    centre = {vary.key: vary.snap((vary.low + vary.high) / 2) for vary in varied}
    first = 0

    def wins(settings: Mapping[str, float], count: int) -> Wins:
        try:
            levels = FreshLevels(profile.with_settings(centre | dict(settings)), count, first)
            return won(Trial(levels, player, 0, "pulls").play()[0]).ravel()
        except InputError:  # usually the board is too full, which counts as too hard
            return np.zeros(count, np.bool_)

    for most in _LOOKS:
        count, known = affordable(most, player, seconds=2), len(eases)
        for vary in (each for each in varied if each.key not in eases):
            if pull := _pull(*(wins({vary.key: end}, count) for end in (vary.low, vary.high))):
                eases[vary.key] = pull > 0
        first += count
        if known < len(eases) < len(varied):
            centre |= _even_game([it for it in varied if it.key in eases], eases, wins)
    return frozenset(it.key for it in varied if eases.get(it.key, it.key in _SLIGHTLY_EASIER))


def _pull(low: Wins, high: Wins) -> int:
    """The wins gained from one end to the other, or 0 if that is slight or may be luck."""
    gained, lost = int((high & ~low).sum()), int((low & ~high).sum())
    rate = float(low.mean() + high.mean()) / 2
    least = max(_ERRORS * math.sqrt(gained + lost), _SLIGHT * rate * (1 - rate) * len(low))
    return gained - lost if abs(gained - lost) > least else 0


def _even_game(
    varied: Collection[Vary],
    eases: Mapping[str, bool],
    wins: Callable[[Mapping[str, float], int], Wins],
) -> dict[str, float]:
    """Values at which about half of the games are won, where a weak pull shows best."""

    def settings(hardness: float) -> dict[str, float]:
        shares = ((it, 1 - hardness if eases[it.key] else hardness) for it in varied)
        return {it.key: it.snap(it.low + share * (it.high - it.low)) for it, share in shares}

    def is_easy(hardness: float) -> bool:
        return bool(wins(settings(hardness), _CENTRING_GAMES).mean() > 0.5)

    return settings(bisected(is_easy, 0, 1, _CENTRING_HALVINGS))


def bisected(is_easy: Callable[[float], bool], easy: float, hard: float, halvings: int) -> float:
    """The difficulty between `easy` and `hard` at which `is_easy` turns false."""
    return sum(bracket(is_easy, easy, hard, halvings)) / 2
