"""The numbers of the game, under the keys that profiles and levels share."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, get_args

from kaligen.engine import level as engine
from kaligen.engine.level import Rules
from kaligen.formats.model import Model
from kaligen.formats.values import Choice, Number, Whole

DEFAULT = Rules()
KIND_NAMES = ("cutting", "shaping", "sanding", "polishing")
SPAWN_RATE = Number(0, engine.MAX_SPAWN_RATE, places=3)

Points = Annotated[int, Whole(0, engine.MAX_POINTS)]
MaxMoves = Annotated[int, Whole(1, engine.MAX_MOVES)]
GameSeed = Annotated[int, Whole(0, engine.MAX_SEED)]
SpawnsChoice = Annotated[engine.Spawns, Choice(*get_args(engine.Spawns))]
ThemeChoice = Annotated[engine.Theme, Choice(*get_args(engine.Theme))]

_TOTALS = (100, 1000, 10_000, 100_000, 1_000_000)


class Score(Model):
    target4: Points = DEFAULT.target4
    """Points for a target of four squares."""
    target6: Points = DEFAULT.target6
    """Points for a target of six squares."""
    group4: Points = DEFAULT.group4
    """Points for a group of four."""
    group6: Points = DEFAULT.group6
    """Points for a group of six."""
    move: Points = DEFAULT.move_cost
    """What each move costs."""


class Special(Model):
    threshold: Points = DEFAULT.special_threshold
    """The points with which a chain earns a special move."""
    clears: Annotated[int, Whole(0, engine.MAX_CLEARS)] = DEFAULT.special_clears
    """Loose pieces that it removes; 0 turns it off."""


def make_rules(
    rate: float, weights: Sequence[int], score: Score, special: Special, max_moves: int
) -> Rules:
    cutting, shaping, sanding, polishing, embellishment = weights
    return Rules(
        spawn_rate=rate,
        weights=(cutting, shaping, sanding, polishing, embellishment),
        target4=score.target4,
        target6=score.target6,
        group4=score.group4,
        group6=score.group6,
        move_cost=score.move,
        special_threshold=special.threshold,
        special_clears=special.clears,
        max_moves=max_moves,
    )


def whole_weights(kinds: Sequence[float], embellishment_chance: float) -> tuple[int, ...]:
    """A level's five weights: out of the smallest total that is exact, or else of a million.

    Equal weights stay equal, and only a weight of 0 becomes 0.
    """
    chance = Fraction(str(embellishment_chance))
    exact = [Fraction(str(weight)) for weight in kinds]
    shares = [*((1 - chance) * weight / (sum(exact) or 1) for weight in exact), chance]
    exact_totals = (n for n in _TOTALS if all((share * n).denominator == 1 for share in shares))
    total = next(exact_totals, _TOTALS[-1])
    return tuple(max(1, round(share * total)) if share else 0 for share in shares)
