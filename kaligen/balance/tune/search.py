"""The search: survey the ranges, then play ever more games where the aim seems to lie."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from kaligen.balance.tune.aim import Aim
from kaligen.balance.tune.space import Point, Space
from kaligen.balance.tune.surface import Surface, spread_out
from kaligen.errors import InputError
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

Play = Callable[[Sequence[Point], int], Iterable[Tally]]
"""Plays a game on that many new levels at each point, and gives each point's tally so far."""

# Levels at a point, as shares of the number that confirms the result.
_SURVEY = 1 / 80
_NARROWING = (1 / 20,) * 4 + (1 / 10,) * 3 + (1 / 5,) * 2
_SETTLING = 1 / 2
_MOST_SETTLING_ROUNDS = 8
_FEWEST_LEVELS = 10

_SURVEY_STEPS = 7
_MOST_CORNERS = 32
# Shares of a goal's tolerance: the search aims within the first, and accepts a point within the
# second, or the original within the third. The rest allows for luck in the confirming games.
_AIMED, _ACCEPTED, _ACCEPTED_AT_HOME = 0.25, 0.3, 0.5
# The cost of a point is its distance from the original, plus these weights on its miss: a light one
# measured from the aim's centre, and a heavy one for leaving the aim.
_PULL, _WALL = 0.5, 10


class TuneSearch:
    def __init__(self, space: Space, aim: Aim, count: int, play: Play) -> None:
        self.samples: dict[Point, Tally] = {}
        self._space, self._aim, self._count, self._play = space, aim, count, play
        self._survey = self._survey_points()

    @property
    def usual_games(self) -> int:
        """How many games the search takes if the first point that it settles on holds."""
        rounds = sum(map(self._levels, (*_NARROWING, _SETTLING)))
        return len(self._survey) * self._levels(_SURVEY) + rounds

    def best(self) -> Point:
        """The nearest point that meets the aim, or else the one that misses it least."""
        self._sample(self._survey, _SURVEY)
        if self._home_will_do():
            return self._space.home
        for share in _NARROWING:
            self._sample([self._next()], share)
        settled: list[Point] = []
        for _ in range(_MOST_SETTLING_ROUNDS):
            point = self._next()
            if settled.count(point) == 2:
                break
            settled.append(point)
            self._sample([point], _SETTLING)
            if not self._miss(point, _ACCEPTED):
                return point
        return min(settled, key=lambda point: self._miss(point, 0))

    def extreme(self, figure: str, sign: int) -> Point:
        """Where `win_rate` or `moves` is greatest, or with a sign of -1 least."""

        def cost(win_rates: Floats, moves: Floats, _distances: Floats) -> Floats:
            return -sign * (win_rates if figure == "win_rate" else moves)

        for _ in range(3):
            self._sample([self._valid(self._surface().least(cost))], _NARROWING[0])
        return self._valid(self._surface().least(cost))

    def _home_will_do(self) -> bool:
        home = self._space.home
        if home not in self.samples:
            return False
        # Play a larger sample only if the smaller one before it missed by no more than its noise.
        for luck, share in ((3, _NARROWING[-1]), (0, _SETTLING)):
            if self._miss(home, 1) > luck:
                return False
            self._sample([home], share)
        return not self._miss(home, _ACCEPTED_AT_HOME)

    def _miss(self, point: Point, slack: float) -> float:
        sample = self.samples[point]
        return float(self._aim.miss(sample.value("win_rate"), sample.value("mean_moves"), slack))

    def _next(self) -> Point:
        def cost(win_rates: Floats, moves: Floats, distances: Floats) -> Floats:
            off_centre, outside = (self._aim.miss(win_rates, moves, s) for s in (0, _AIMED))
            return distances + _PULL * off_centre**2 + _WALL * outside

        return self._valid(self._surface().least(cost))

    def _surface(self) -> Surface:
        return Surface(self._space, self.samples)

    def _valid(self, point: Point) -> Point:
        played = list(self.samples)
        gaps = np.linalg.norm(self._space.places(played) - self._space.places([point]), axis=1)
        return self._space.last_valid(played[gaps.argmin()], point)

    def _levels(self, share: float) -> int:
        return max(round(share * self._count), _FEWEST_LEVELS)

    def _sample(self, points: Sequence[Point], share: float) -> None:
        self.samples.update(zip(points, self._play(points, self._levels(share)), strict=True))

    def _survey_points(self) -> list[Point]:
        """The original, each setting on its own, the corners, and a spread between them."""
        space, dimensions = self._space, len(self._space.axes)
        (home,) = space.places([space.home])
        places = [home]
        for axis, place in product(range(dimensions), np.linspace(0, 1, _SURVEY_STEPS)):
            places.append(np.where(np.arange(dimensions) == axis, place, home))
        if 2**dimensions <= _MOST_CORNERS:
            places.extend(np.array(list(product((0.0, 1.0), repeat=dimensions))))
        places.extend(spread_out(dimensions, 8 * dimensions))
        points = space.points(np.array(places))
        valid = next((point for point in points if not space.problem(point)), None)
        if valid is None:
            raise InputError(
                "no values were found within the --vary ranges that give a valid level. "
                f"Nearest the original: {space.problem(space.home)}"
            )
        return list(dict.fromkeys(space.last_valid(valid, point) for point in points))
