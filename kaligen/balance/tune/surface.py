"""A smooth guess at the results of every point, from the points that were played."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.optimize import Bounds, differential_evolution
from scipy.special import expit
from scipy.stats import qmc

from kaligen.balance.tune.aim import Reached
from kaligen.balance.tune.space import Point, Space
from kaligen.balance.tune.spline import Spline, gaps_between
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

Cost = Callable[[Floats, Floats, Floats], Floats]
"""Gives the cost of each of some points, from their win rates, mean moves and distances."""

_POPULATION = 64
_GENERATIONS = 80
_OUT_OF_BOUNDS = 1e12


class Surface:
    """A spline through the log odds of a win and the log of the moves.

    It follows a point the more closely the more games were played there.
    """

    def __init__(self, space: Space, samples: Mapping[Point, Tally]) -> None:
        self._space = space
        self._played = space.places(list(samples))
        games, win_rates, moves = np.array([*map(Reached.of, samples.values())]).T
        wins = np.round(games * win_rates)
        wins, losses = wins + 0.5, games - wins + 0.5
        self._odds = Spline(self._played, np.log(wins / losses), 1 / wins + 1 / losses)
        self._moves = Spline(self._played, np.log1p(moves), 1 / games)

    def least(self, cost: Cost) -> Point:
        """The point of least cost. One that is nearer an invalid point than a played one is out."""
        space = self._space
        invalid = space.invalid_points()
        barred = space.places(invalid) if invalid else None

        def costs(columns: Floats, /) -> Any:
            places = space.places(space.points(columns.reshape(len(space.axes), -1).T))
            win_rates, moves = expit(self._odds(places)), np.expm1(self._moves(places))
            # Rounded, since the last digit of a logarithm differs between machines.
            found = np.round(cost(win_rates, moves, space.distance(places)), 8)
            if barred is None:
                return found
            to_barred, to_played = (
                np.round(gaps_between(places, others).min(axis=1), 9)
                for others in (barred, self._played)
            )
            return np.where(to_barred < to_played, _OUT_OF_BOUNDS, found)

        best_played = self._played[np.argsort(costs(self._played.T), kind="stable")[:8]]
        result = differential_evolution(
            costs,
            Bounds(np.zeros(len(space.axes)), np.ones(len(space.axes))),
            strategy="rand1bin",
            init=np.vstack([best_played, spread_out(len(space.axes), _POPULATION)]),
            maxiter=_GENERATIONS,
            recombination=0.9,
            tol=1e-4,
            polish=False,
            vectorized=True,
            updating="deferred",
            # NumPy's legacy generator, whose values are fixed across releases.
            seed=np.random.RandomState(0),
        )
        return space.points(result.x[None])[0]


def spread_out(dimensions: int, count: int) -> Floats:
    """Places that cover the unit cube evenly."""
    return qmc.Halton(dimensions, scramble=False).random(count)
