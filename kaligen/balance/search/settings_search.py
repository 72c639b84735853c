"""The search for the settings nearest the original that meet an aim.

It surveys the ranges, and then plays ever more games where the aim seems to lie.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from kaligen.balance.search.aim import Aim, Games, Reached
from kaligen.balance.search.limit_guess import LIMIT, LimitGuess
from kaligen.balance.search.space import Point, Space
from kaligen.balance.search.spline import gaps_between
from kaligen.balance.search.surface import Surface, spread_out
from kaligen.balance.subject import Subject
from kaligen.caller import argument
from kaligen.errors import InputError
from kaligen.measure.intervals import Floats
from kaligen.measure.tally import Tally

Play = Callable[[Sequence[Subject], int], Sequence[Games]]
"""Plays that many new games on each subject."""

# Each stage plays this many games at a point, as a share of the number that confirms the result.
_SURVEY = 1 / 80
_NARROWING = (1 / 20,) * 4 + (1 / 10,) * 3 + (1 / 5,) * 2
_ROUGH_NARROWING = (1 / 20,) * 2 + (1 / 10,) * 2
_SETTLING = 1 / 2
_MOST_SETTLING_ROUNDS = 8
_FEWEST_GAMES = 10
_FAR = 2  # in tolerances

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


class SettingsSearch:
    """`objection` says why a point will not do, whatever its figures."""

    def __init__(
        self,
        space: Space,
        aim: Aim,
        count: int,
        play: Play,
        objection: Callable[[Point], str | None] = lambda _: None,
    ) -> None:
        self.samples: dict[Point, Games] = {}
        self.reached: dict[Point, Reached] = {}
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
        self._look_around()
        if self._home_will_do():
            return self._space.home
        self._narrow(_NARROWING)
        if self._is_in_conflict():
            point = self._unopposed(min(self.reached, key=lambda at: self._miss(at, 0)))
            self._settle(point)
            return point
        for _ in range(_MOST_SETTLING_ROUNDS):
            point = self._unopposed(self._next())
            if self._settled.count(point) == 2:
                break
            if self._settle(point):
                return point
        found = next(filter(None, map(self._bisect, range(len(self._aim.goals)))), None)
        if not found and self._space.is_rugged:
            found = self._scatter()
        return found or self._closest()

    def roughly(self) -> Point:
        """As `best`, but sooner, for a caller that goes on to judge each level by itself."""
        self._look_around()
        for share in _ROUGH_NARROWING:
            self._sample([self._next(roughly=True)], share)
        return self._next(roughly=True)

    def _narrow(self, shares: Iterable[float]) -> None:
        for share in shares:
            self._sample([self._next()], share)

    def _is_in_conflict(self) -> bool:
        """Whether several goals are still far off after narrowing again, so that it may stop."""

        def is_far() -> bool:
            return all(self._miss(point, 1) > _FAR for point in self.reached)

        if self._aim.is_headline or len(self._aim.goals) == 1 or self._space.is_rugged:
            return False
        if is_far():
            self._narrow(_NARROWING)
        return is_far()

    def _look_around(self) -> None:
        self._sample(self._survey, _SURVEY)
        # Stored tunings of the headline figures were found without the guess, and must repeat.
        if not self._aim.is_headline and (guess := self._guess_limit()):
            self._sample([guess], _NARROWING[0])

    def _guess_limit(self) -> Point | None:
        """The original with the move limit that games without one suggest."""
        space, games = self._space, self._games(_NARROWING[0])
        start, varied = self._valid(space.home), [axis.vary for axis in space.axes]
        guess = LimitGuess.of(
            space.subject(start), self._aim, varied, lambda it: self._play([it], games)[0]
        )
        if guess is None:
            return None
        return self._valid(space.with_value(start, LIMIT, guess.best(space.settings(start)[LIMIT])))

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

    def _bisect(self, index: int) -> Point | None:
        """Halve the gap between points on either side of a goal, until one meets it.

        This finds an aim on a steep slope, which the spline smooths away. If no value lies between
        the two points, they are recorded as `step`.
        """

        def side(point: Point) -> int:
            return self._aim.goals[index].side(self.reached[point].values[index])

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

    def extreme(self, index: int, sign: int) -> Point:
        """Where the figure of that goal is greatest, or with a sign of -1 least."""

        def cost(values: list[Floats], _distances: Floats) -> Floats:
            return -sign * values[index]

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
        return self._aim.miss_of(self.reached[point], slack)

    def _next(self, *, roughly: bool = False) -> Point:
        def cost(values: list[Floats], distances: Floats) -> Floats:
            off_centre, outside = (self._aim.miss(values, s) for s in (0, _AIMED))
            return distances + _PULL * off_centre**2 + _WALL * outside

        return self._valid(self._surface().least(cost, roughly=roughly))

    def _surface(self) -> Surface:
        return Surface(self._space, self._aim, self.reached)

    def _valid(self, point: Point) -> Point:
        return self._space.last_valid(self._nearest([*self.samples], point), point)

    def _nearest(self, points: list[Point], point: Point) -> Point:
        gaps = gaps_between(self._space.places(points), self._space.places([point]))
        return points[np.round(gaps, 9).argmin()]

    def _games(self, share: float) -> int:
        return max(round(share * self._count), _FEWEST_GAMES)

    def _sample(self, points: Sequence[Point], share: float) -> None:
        played = self._play([*map(self._space.subject, points)], self._games(share))
        for point, games in zip(points, played, strict=True):
            own = self.samples.setdefault(point, {name: Tally.empty(1) for name in games})
            for name, tally in games.items():
                own[name].add(tally)
            self.reached[point] = self._aim.reached(own)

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
