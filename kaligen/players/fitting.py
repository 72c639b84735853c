"""Find better weights by playing with them.

A fit must repeat on every machine. So it uses no linear algebra, and no function such as `exp` or
`log` whose last digit differs between libraries: only arithmetic, square roots and exact sums.
"""

import math
from collections.abc import Callable, Sequence

from kaligen.engine.seeds import Seed, seed_key
from kaligen.formats.player import MAX_PLAYER_WEIGHT
from kaligen.players.policies import Weights

Objective = Callable[[Sequence[Weights], int], Sequence[float]]
"""Scores, higher being better, for the candidates of a generation with the given number.

All candidates should play the same games, and each generation new ones.
"""

# The size of a first step in a weight: half of the weight, or this if that is more.
_LEAST_STEPS = {"crowding": 2, "open_edge": 6, "points": 5, "special_below": 10}
_LEAST_STEP = 40
# How quickly a weight's step size adapts to the steps that the best candidates took.
_ADAPTATION = 0.3


def fit_weights(
    start: Weights,
    objective: Objective,
    names: Sequence[str],
    *,
    seed: Seed = 0,
    generations: int = 30,
    population: int = 16,
    boldness: float = 1,
) -> Weights:
    """Vary the named weights by an evolution strategy that keeps a step size for each.

    The result is the centre of the last generation: its best member may only have been lucky.
    """
    centre = [float(getattr(start, name)) for name in names]
    steps = [
        boldness * max(abs(value) / 2, _LEAST_STEPS.get(name, _LEAST_STEP))
        for name, value in zip(names, centre, strict=True)
    ]
    shares = _shares(population)

    def weights_at(offsets: Sequence[float]) -> Weights:
        values = (
            round(at + step * by) for at, step, by in zip(centre, steps, offsets, strict=True)
        )
        allowed = (min(max(value, -MAX_PLAYER_WEIGHT), MAX_PLAYER_WEIGHT) for value in values)
        weights = start._replace(**dict(zip(names, allowed, strict=True)))
        return weights._replace(special_below=min(max(weights.special_below, 0), 100))

    for generation in range(generations):
        draws = [[_normal(seed, generation, n, name) for name in names] for n in range(population)]
        scores = objective([weights_at(draw) for draw in draws], generation)
        ranked = sorted(range(population), key=lambda n: -scores[n])
        for index in range(len(names)):
            best = [(share, draws[n][index]) for share, n in zip(shares, ranked, strict=True)]
            centre[index] += steps[index] * math.fsum(share * by for share, by in best)
            # Steps grow where the best candidates strayed further than the rest, and else shrink.
            spread = math.fsum((share - 1 / population) * by * by for share, by in best)
            steps[index] *= _growth(_ADAPTATION * spread)
    return weights_at([0] * len(names))


def _shares(population: int) -> list[float]:
    """How much each candidate counts, from the best down. The worse half does not count."""
    merits = [max((population + 1) // 2 - place, 0) for place in range(population)]
    total = sum(merit * merit for merit in merits)
    return [merit * merit / total for merit in merits]


def _normal(seed: Seed, *whose: int | str) -> float:
    """Nearly a standard normal number: the sum of three uniform ones, scaled."""
    key, top = seed_key(seed, "fit", *whose), 2**21 - 1
    return 2 * sum((key >> shift) & top for shift in (0, 21, 42)) / top - 3


def _growth(power: float) -> float:
    """Close to exp(power). As with exp, the results for `power` and `-power` multiply to 1."""
    return power + math.sqrt(1 + power * power)
