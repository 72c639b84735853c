"""Find better weights by playing with them."""

from collections.abc import Callable, Sequence

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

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
    """Vary the named weights, at least two, by CMA-ES.

    The result is the centre of the last generation: its best member may only have been lucky.
    """
    origin = np.array([getattr(start, name) for name in names], float)
    least = [_LEAST_STEPS.get(name, _LEAST_STEP) for name in names]
    steps = np.maximum(np.abs(origin) / 2, least)

    def weights_at(point: NDArray[np.float64]) -> Weights:
        values = np.clip(np.rint(origin + point * steps), -MAX_PLAYER_WEIGHT, MAX_PLAYER_WEIGHT)
        weights = start._replace(**dict(zip(names, map(int, values), strict=True)))
        return weights._replace(special_below=min(max(weights.special_below, 0), 100))

    # It draws from NumPy's legacy generator, whose values are fixed across releases.
    search = CMA(
        np.zeros(len(names)),
        boldness,
        seed=seed_key(seed, "fit") % 2**32,
        population_size=population,
    )
    for generation in range(generations):
        points = [search.ask() for _ in range(population)]
        scores = objective([weights_at(point) for point in points], generation)
        search.tell([(point, -score) for point, score in zip(points, scores, strict=True)])
    return weights_at(search.mean)
