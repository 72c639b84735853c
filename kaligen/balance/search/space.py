"""The values that a search may choose from: a grid, with an axis for each varied setting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kaligen.balance.subject import BOARD_SIDES, Subject, invalid_reason, settings_of, with_settings
from kaligen.engine.level import Level
from kaligen.formats.flags import Vary
from kaligen.formats.profile import Profile
from kaligen.formats.values import Span
from kaligen.measure.intervals import Floats

Point = tuple[int, ...]
"""The index of a value on each axis."""

# A setting's step is the largest power of ten that gives at least this many values.
_FEWEST_VALUES = 200
# Small values step more finely: in three significant digits down to hundredths, then in two.
_THREE_DIGITS, _TWO_DIGITS = np.arange(1, 1000), np.arange(1, 100)
_DENSITY = "knots.density"


@dataclass(frozen=True, eq=False)
class Axis:
    """The values of one setting. If the profile gives it a range, the whole range slides.

    `middles` holds each value, or the middle of each such range.
    """

    vary: Vary
    original: Span[float]
    middles: Floats

    @classmethod
    def of(cls, vary: Vary, written: Any, area: int | None) -> "Axis":
        if vary.choices:
            own = vary.choices.index(written) if written in vary.choices else 0
            return cls(vary, Span(own, own), np.arange(len(vary.choices), dtype=np.float64))
        original = Span(*written) if isinstance(written, list) else Span(written, written)
        is_range = original.low != original.high
        middle = min(max(sum(original) / 2, vary.low), vary.high)
        if vary.key == _DENSITY and area and not is_range:
            return cls(vary, original, _densities(vary, area, middle))
        inner = _round_values(vary, 0.5 if vary.whole and is_range else 10.0**-vary.places)
        marks = [vary.low, middle, vary.high]
        return cls(vary, original, np.unique(np.round(np.concatenate([inner, marks]), 9)))

    @cached_property
    def shares(self) -> Floats:
        """How far each value is from the original, as a share of the range."""
        if self.vary.choices:
            return np.where(self.middles == self.middles[self.home], 0.0, 1.0)
        return (self.middles - float(self.middles[self.home])) / (self.vary.high - self.vary.low)

    @cached_property
    def places(self) -> Floats:
        """Each value's position for the search, from 0 to 1.

        Going from 1 to 2 usually matters more than from 9 to 10, so amounts are on a log scale.
        """
        scale = self.middles
        if self.vary.high > 1 and not self.vary.choices:
            scale = np.log(scale + max(scale[self.home] / 10, 1))
        places: Floats = np.round((scale - scale[0]) / (np.ptp(scale) or 1), 12)
        return places

    @cached_property
    def home(self) -> int:
        return int(np.abs(self.middles - sum(self.original) / 2).argmin())

    def nearest(self, places: Floats) -> NDArray[np.intp]:
        own = self.places
        return np.searchsorted((own[1:] + own[:-1]) / 2, places)

    def value(self, index: int) -> Span[float]:
        """A range keeps its width, unless it must narrow to stay within the limits."""
        middle, vary = float(self.middles[index]), self.vary
        original = self.original
        if index == self.home and vary.low <= original.low and original.high <= vary.high:
            return original
        width = original.high - original.low
        half = min(width / 2, middle - vary.low, vary.high - middle)
        low, high = middle - half, middle + half
        if vary.whole and width:
            low, high = math.ceil(low), math.floor(high)
            if low > high:
                low, high = high, low
        return Span(vary.snap(low), vary.snap(high))


def _round_values(vary: Vary, finest: float) -> Floats:
    power = math.floor(math.log10((vary.high - vary.low) / _FEWEST_VALUES))
    step = max(10.0**power, finest)
    values = [np.arange(math.ceil(vary.low / step), math.floor(vary.high / step) + 1) * step]
    for finer in range(-vary.places, power):
        values.append((_THREE_DIGITS if finer >= -2 else _TWO_DIGITS) * 10.0**finer)
    every: Floats = np.concatenate(values)
    return every[(vary.low < every) & (every < vary.high)]


def _densities(vary: Vary, area: int, original: float) -> Floats:
    """One density for each number of knots, since equal numbers give the same levels."""

    def knots(density: float) -> int:
        return math.floor(round(density * area, 9) + 0.5)

    counts = range(knots(vary.low), knots(vary.high) + 1)
    densities = {count: vary.snap(round(count / area, 3)) for count in counts}
    return np.unique(np.array([*(densities | {knots(original): original}).values()], np.float64))


def _area(subject: Subject, varied: Sequence[Vary]) -> int | None:
    """The number of squares on a board, or None if boards differ in size or have a layout."""
    if not isinstance(subject, Profile) or subject.board.layout:
        return None
    if any(vary.key in BOARD_SIDES for vary in varied):
        return None
    width, height = subject.board.width, subject.board.height
    return width.low * height.low if (width.low, height.low) == (width.high, height.high) else None


def _moved(point: Point, axis: int, index: int) -> Point:
    return (*point[:axis], index, *point[axis + 1 :])


class Space:
    def __init__(self, subject: Subject, varied: Sequence[Vary]) -> None:
        self._subject = subject
        self._problems: dict[Point, str | None] = {}
        written, area = settings_of(subject), _area(subject, varied)
        self.axes = [Axis.of(vary, written[vary.key], area) for vary in varied]
        self.home: Point = tuple(axis.home for axis in self.axes)
        self.is_rugged = isinstance(subject, Level) and subject.spawns == "fixed"
        """With fixed spawns, the least change may move every later spawn, so the win rate jumps."""

    def settings(self, point: Point) -> dict[str, Any]:
        places = zip(self.axes, point, strict=True)
        return {axis.vary.key: axis.vary.value(axis.value(at).as_data()) for axis, at in places}

    def subject(self, point: Point) -> Subject:
        return with_settings(self._subject, self.settings(point))

    def with_value(self, point: Point, key: str, value: float) -> Point:
        """The point with one setting as near to that value as the grid allows."""
        number = [axis.vary.key for axis in self.axes].index(key)
        return _moved(point, number, int(np.abs(self.axes[number].middles - value).argmin()))

    def problem(self, point: Point) -> str | None:
        """Why the point gives no level, if it gives none."""
        if point not in self._problems:
            self._problems[point] = invalid_reason(self._subject, self.settings(point))
        return self._problems[point]

    def invalid_points(self) -> list[Point]:
        """The points that have so far been found to give no level."""
        return [point for point, problem in self._problems.items() if problem]

    def last_valid(self, valid: Point, towards: Point) -> Point:
        """The farthest valid point on the line from `valid` to `towards`."""
        start, end = self.places([valid, towards])
        near, far = 0.0, 1.0
        while self.problem(towards) and far - near > 1e-3:
            share = (near + far) / 2
            (point,) = self.points(np.array([start + share * (end - start)]))
            if self.problem(point):
                far = share
            else:
                near, valid = share, point
        return valid if self.problem(towards) else towards

    def halfway(self, one: Point, other: Point) -> Point | None:
        """A point between the two, or None if they are one step of one setting apart."""
        differing = [axis for axis in range(len(one)) if one[axis] != other[axis]]
        if any(abs(one[axis] - other[axis]) > 1 for axis in differing):
            return tuple((a + b) // 2 for a, b in zip(one, other, strict=True))
        return _moved(one, differing[0], other[differing[0]]) if len(differing) > 1 else None

    def neighbours(self, point: Point, steps: int) -> list[Point]:
        """The valid points that many steps of one setting away, or fewer; the nearest first."""
        near = (
            _moved(point, number, at)
            for step in range(1, steps + 1)
            for number, axis in enumerate(self.axes)
            for at in (point[number] - step, point[number] + step)
            if 0 <= at < len(axis.middles)
        )
        return [each for each in near if not self.problem(each)]

    def places(self, points: Sequence[Point]) -> Floats:
        """Points as rows of places in the unit cube."""
        indexes = np.array(points).T
        return np.column_stack([a.places[at] for a, at in zip(self.axes, indexes, strict=True)])

    def points(self, places: Floats) -> list[Point]:
        indexes = [axis.nearest(at) for axis, at in zip(self.axes, places.T, strict=True)]
        return [tuple(row) for row in np.column_stack(indexes).tolist()]

    def distance(self, places: Floats) -> Floats:
        """How far each place is from the original. A change counts as a share of its range."""
        shares = [a.shares[a.nearest(at)] for a, at in zip(self.axes, places.T, strict=True)]
        distances: Floats = np.sqrt(np.square(shares).sum(axis=0))
        return distances
