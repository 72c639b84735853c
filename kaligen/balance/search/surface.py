"""A smooth guess at the results of every point, from the points that were played."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.optimize import Bounds, differential_evolution
from scipy.special import expit
from scipy.stats import qmc

from kaligen.balance.search.aim import Aim, Goal, Reached
from kaligen.balance.search.space import Point, Space
from kaligen.balance.search.spline import Spline, gaps_between
from kaligen.measure.intervals import Floats

Cost = Callable[[list[Floats], Floats], Floats]
"""Gives the cost of each of some points, from their values for each goal and their distances."""

_POPULATION = 64
_GENERATIONS, _ROUGH_GENERATIONS = 80, 12
_OUT_OF_BOUNDS = 1e12


class Surface:
    """A spline for each goal. It follows a point the more closely the more games were played."""

    def __init__(self, space: Space, aim: Aim, reached: Mapping[Point, Reached]) -> None:
        self._space = space
        self._played = space.places(list(reached))
        values, games = np.array([*reached.values()]).transpose(1, 2, 0)
        self._fits = [
            _fit(goal, self._played, *own)
            for goal, *own in zip(aim.goals, values, games, strict=True)
        ]

    def least(self, cost: Cost, *, roughly: bool = False) -> Point:
        """The point of least cost. One that is nearer an invalid point than a played one is out."""
        space = self._space
        invalid = space.invalid_points()
        barred = space.places(invalid) if invalid else None

        def costs(columns: Floats, /) -> Any:
            places = space.places(space.points(columns.reshape(len(space.axes), -1).T))
            values = [fit(places) for fit in self._fits]
            # Rounded, since the last digit of a logarithm differs between machines.
            found = np.round(cost(values, space.distance(places)), 8)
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
            maxiter=_ROUGH_GENERATIONS if roughly else _GENERATIONS,
            recombination=0.9,
            tol=1e-4,
            polish=False,
            vectorized=True,
            updating="deferred",
            # NumPy's legacy generator, whose values are fixed across releases.
            seed=np.random.RandomState(0),
        )
        return space.points(result.x[None])[0]


def _fit(goal: Goal, places: Floats, values: Floats, games: Floats) -> Callable[[Floats], Floats]:
    """A rate is fitted in log odds, and any other figure in logarithms."""
    games = np.maximum(games, 1)
    if not goal.is_rate:
        amounts = Spline(places, goal.to_scale(values), 1 / games)
        return lambda at: goal.from_scale(amounts(at))
    hits = np.round(games * values)
    hits, misses = hits + 0.5, games - hits + 0.5
    odds = Spline(places, np.log(hits / misses), 1 / hits + 1 / misses)
    return lambda at: expit(odds(at))


def spread_out(dimensions: int, count: int) -> Floats:
    """Places that cover the unit cube evenly."""
    return qmc.Halton(dimensions, scramble=False).random(count)
