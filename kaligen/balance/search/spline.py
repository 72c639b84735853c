"""A smoothing spline. SciPy's is solved by LAPACK, and so would differ between machines."""

import numpy as np

from kaligen.measure.intervals import Floats
from kaligen.measure.linear import dot, solve


class Spline:
    """A thin-plate spline. The smaller a value's variance, the closer the spline keeps to it."""

    def __init__(self, places: Floats, values: Floats, variances: Floats) -> None:
        self._places = places
        # A thin plate needs places that span every axis, and invalid settings can leave too few.
        # The fallback is a linear spline, which has no such need.
        for self._is_plate in (True, False):
            terms = self._terms(places)
            known, size = terms.shape
            system = np.zeros((size, size))
            system[:known, :size], system[known:, :known] = terms, terms[:, known:].T
            system[:known, :known] += np.diag(variances)
            if (weights := solve(system, np.pad(values, (0, size - known)))) is not None:
                self._weights = weights
                return
        raise ValueError("a spline needs at least one place")

    def __call__(self, places: Floats) -> Floats:
        values: Floats = dot(self._terms(places), self._weights)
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
