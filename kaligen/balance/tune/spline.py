"""A smoothing spline in plain arithmetic.

SciPy's is solved by LAPACK, whose last digits depend on the CPU and can tip the search.
"""

import numpy as np

from kaligen.measure.intervals import Floats

_SINGULAR = 1e-11


class Spline:
    """A thin plate that follows each value the more closely the smaller its variance is."""

    def __init__(self, places: Floats, values: Floats, variances: Floats) -> None:
        self._places = places
        # A thin plate needs places that span every axis, which invalid settings can prevent.
        for self._is_plate in (True, False):
            terms = self._terms(places)
            known, size = terms.shape
            system = np.zeros((size, size + 1))
            system[:known, :size], system[known:, :known] = terms, terms[:, known:].T
            system[:known, :known] += np.diag(variances)
            system[:known, size] = values
            if (weights := _solved(system)) is not None:
                self._weights = weights
                return
        raise ValueError("a spline needs at least one place")

    def __call__(self, places: Floats) -> Floats:
        values: Floats = (self._terms(places) * self._weights).sum(axis=1)
        return values

    def _terms(self, places: Floats) -> Floats:
        gaps, ones = gaps_between(places, self._places), np.ones(len(places))
        if not self._is_plate:
            return np.column_stack([-gaps, ones])
        return np.column_stack([gaps**2 * np.log(np.where(gaps > 0, gaps, 1)), ones, places])


def gaps_between(places: Floats, others: Floats) -> Floats:
    """The distances, by [place, other]."""
    gaps: Floats = np.sqrt(np.square(places[:, None] - others).sum(axis=2))
    return gaps


def _solved(system: Floats) -> Floats | None:
    """By Gauss-Jordan elimination, in place. The last column is the right-hand side."""
    for column in range(len(system)):
        pivot = column + int(np.abs(system[column:, column]).argmax())
        if abs(system[pivot, column]) < _SINGULAR:
            return None
        system[[column, pivot]] = system[[pivot, column]]
        row = system[column] / system[column, column]
        system -= system[:, column, None] * row
        system[column] = row
    return system[:, -1]
