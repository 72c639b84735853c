"""The search: survey the ranges, then play ever more games where the aim seems to lie."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from kaligen.balance.tune.aim import Aim, Goal, Reached
from kaligen.balance.tune.space import Point, Space
from kaligen.balance.tune.spline import gaps_between
from kaligen.balance.tune.surface import Surface, spread_out
from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

Play = Callable[[Sequence[Point], int], Iterable[Tally]]
"""Plays that many new games at each point, and gives each point's tally so far."""

# Each stage plays this many games at a point, as a share of the number that confirms the result.
_SURVEY = 1 / 80
_NARROWING = (1 / 20,) * 4 + (1 / 10,) * 3 + (1 / 5,) * 2
_SETTLING = 1 / 2
_MOST_SETTLING_ROUNDS = 8
_FEWEST_GAMES = 10

_SURVEY_STEPS = 7
_MOST_CORNERS = 32
_SCATTERED_POINTS = 256
# If a point's level is not proved sound, points up to this many steps away are tried instead.
_SIDESTEPS = 6
# Shares of a goal's tolerance: the search aims within the first, and accepts a point within the
# second, or the original within the third. The rest allows for luck in the confirming games.
_AIMED, _ACCEPTED, _ACCEPTED_AT_HOME = 0.25, 0.3, 0.5
# The cost of a point is its distance from the original, plus these weights on its miss: a light one
# measured from the aim's centre, and a heavy one for leaving the aim.
_PULL, _WALL = 0.5, 10


class TuneSearch:
    """`objection` says why a point will not do, whatever its win rate."""

    def __init__(
        self,
        space: Space,
        aim: Aim,
        count: int,
        play: Play,
        objection: Callable[[Point], str | None] = lambda _: None,
    ) -> None:
        self.samples: dict[Point, Tally] = {}
        self.step: tuple[Point, Point] | None = None
        """Neighbours that were found to lie on either side of the aim."""
        self._objection = objection
        self._settled: list[Point] = []
        self._space, self._aim, self._count, self._play = space, aim, count, play
        self._survey = self._survey_points()

    @property
    def usual_games(self) -> int:
        """How many games the search takes if the first point that it settles on holds."""
        rounds = sum(map(self._games, (*_NARROWING, _SETTLING)))
        return len(self._survey) * self._games(_SURVEY) + rounds

    def best(self) -> Point:
        """The nearest point that meets the aim, or else the one that misses it least."""
        self._sample(self._survey, _SURVEY)
        if self._home_will_do():
            return self._space.home
        for share in _NARROWING:
            self._sample([self._next()], share)
        for _ in range(_MOST_SETTLING_ROUNDS):
            point = self._unopposed(self._next())
            if self._settled.count(point) == 2:
                break
            if self._settle(point):
                return point
        found = self._bisect(self._aim.win_rate, "win_rate")
        if not found and self._aim.moves:
            found = self._bisect(self._aim.moves, "moves")
        if not found and self._space.is_rugged:
            found = self._scatter()
        return found or self._closest()

    def will_do(self, point: Point) -> bool:
        """Whether fresh games are likely to confirm that the point meets the aim."""
        return not self._miss(point, _ACCEPTED_AT_HOME) and not self._objection(point)

    def _settle(self, point: Point) -> bool:
        """Play a large sample at the point, and tell whether the search may stop."""
        self._settled.append(point)
        self._sample([point], _SETTLING)
        return not self._miss(point, _ACCEPTED) and not self._objection(point)

    def _closest(self) -> Point:
        return min(self._settled, key=lambda at: (bool(self._objection(at)), self._miss(at, 0)))

    def _unopposed(self, point: Point) -> Point:
        if not self._objection(point):
            return point
        near = self._space.neighbours(point, _SIDESTEPS)
        return next((each for each in near if not self._objection(each)), point)

    def _bisect(self, goal: Goal, figure: str) -> Point | None:
        """Halve the gap between points on either side of the aim, until one meets it.

        This finds an aim on a steep slope, which the spline smooths away. If no value lies between
        the two points, they are recorded as `step`.
        """

        def side(point: Point) -> int:
            return goal.side(getattr(Reached.of(self.samples[point]), figure))

        near = self._closest()
        beyond = [point for point in self.samples if side(point) * side(near) < 0]
        if not beyond:
            return None
        far = self._nearest(beyond, near)
        while (middle := self._space.halfway(near, far)) and not self._space.problem(middle):
            self._sample([middle], _NARROWING[-1])
            if not self._miss(middle, 1) and self._settle(middle):
                return middle
            near, far = (middle, far) if side(middle) == side(near) else (near, middle)
        for end in (near, far):
            if end not in self._settled and self._settle(end):
                return end
        if not middle and side(near) * side(far) < 0:
            self.step = min(near, far), max(near, far)
        return None

    def _scatter(self) -> Point | None:
        """Try many points and keep the best, for when a point says nothing of its neighbours."""
        space = self._space
        places = spread_out(len(space.axes), _SCATTERED_POINTS)
        points = [at for at in dict.fromkeys(space.points(places)) if not space.problem(at)]
        for share, kept in ((_SURVEY / 2, 32), (_NARROWING[0], 4)):
            self._sample(points, share)
            points = sorted(points, key=lambda point: self._miss(point, 0))[:kept]
        return next((at for at in points if not self._miss(at, 2) and self._settle(at)), None)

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
        return self.will_do(home)

    def _miss(self, point: Point, slack: float) -> float:
        return self._aim.miss_of(Reached.of(self.samples[point]), slack)

    def _next(self) -> Point:
        def cost(win_rates: Floats, moves: Floats, distances: Floats) -> Floats:
            off_centre, outside = (self._aim.miss(win_rates, moves, s) for s in (0, _AIMED))
            return distances + _PULL * off_centre**2 + _WALL * outside

        return self._valid(self._surface().least(cost))

    def _surface(self) -> Surface:
        return Surface(self._space, self.samples)

    def _valid(self, point: Point) -> Point:
        return self._space.last_valid(self._nearest([*self.samples], point), point)

    def _nearest(self, points: list[Point], point: Point) -> Point:
        gaps = gaps_between(self._space.places(points), self._space.places([point]))
        return points[np.round(gaps, 9).argmin()]

    def _games(self, share: float) -> int:
        return max(round(share * self._count), _FEWEST_GAMES)

    def _sample(self, points: Sequence[Point], share: float) -> None:
        self.samples.update(zip(points, self._play(points, self._games(share)), strict=True))

    def _survey_points(self) -> list[Point]:
        """The original, steps along each axis from it, the corners, and an even spread."""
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
                f"no values were found within the {argument('vary')} ranges that give a valid "
                f"level. Nearest the original: {space.problem(space.home)}"
            )
        return list(dict.fromkeys(space.last_valid(valid, point) for point in points))
