"""Newton's method within bounds. SciPy's optimisers use LAPACK, and so differ between machines."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from kaligen.measure.intervals import Floats
from kaligen.measure.linear import solve_definite

_MOST_STEPS = 60
# A gain in log-likelihood this small is a move of about a hundredth of a standard error.
_SETTLED = 1e-4


def slopes(function: Callable[[Floats], Floats | float], at: Floats, steps: Floats) -> Floats:
    """The first derivatives, by central differences, with a first axis for the parameter."""
    moves = np.diag(steps)
    return np.array([(function(at + by) - function(at - by)) / (2 * by.sum()) for by in moves])


def curvature(function: Callable[[Floats], float], at: Floats, steps: Floats) -> Floats:
    """The matrix of second derivatives, negated so that it is positive definite at a peak."""
    moves, here = np.diag(steps), function(at)

    def bend(by: Floats) -> float:
        return 2 * here - function(at + by) - function(at - by)

    bends = np.diag([bend(by) for by in moves])
    for one, other in combinations(range(len(at)), 2):
        both = bend(moves[one] + moves[other]) - bends[one, one] - bends[other, other]
        bends[one, other] = bends[other, one] = both / 2
    matrix: Floats = bends / (steps[:, None] * steps)
    return matrix


def maximise(
    function: Callable[[Floats], float], start: Floats, steps: Floats, low: Floats, high: Floats
) -> Floats:
    """The parameters between `low` and `high` at which the function peaks.

    `steps` are the small changes by which slopes are measured. The function must be defined that
    far beyond the bounds.
    """
    at, best = start, function(start)
    for _ in range(_MOST_STEPS):
        # In units of the steps, one amount of damping suits every parameter.
        slope = slopes(function, at, steps) * steps
        free = ~(((at <= low) & (slope < 0)) | ((at >= high) & (slope > 0)))
        if not slope[free].any():
            break
        bends = (curvature(function, at, steps) * steps[:, None] * steps)[np.ix_(free, free)]
        for damping in (0, *(np.abs(slope[free]).max() * 4.0 ** np.arange(-6, 3))):
            move = np.zeros(len(at))
            damped = bends + damping * np.eye(len(bends))
            move[free] = solve_definite(damped, slope[free, None])[:, 0]
            trial = np.clip(at + move * steps, low, high)
            if np.isfinite(move).all() and (gain := function(trial) - best) > 0:
                at, best = trial, best + gain
                break
        else:
            break
        if gain < _SETTLED:
            break
    return at
