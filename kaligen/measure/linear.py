"""Linear algebra in plain arithmetic.

The last digits of BLAS and LAPACK depend on the CPU, and can tip a fit or a search. What is worked
out here is the same on every machine.
"""

from typing import Any

import numpy as np

from kaligen.measure.intervals import Floats

_SINGULAR = 1e-11


def dot(rows: Floats, weights: Floats) -> Any:
    """The sums of products along the last axis, in place of `rows @ weights`."""
    return (rows * weights).sum(axis=-1)


def solve(matrix: Floats, side: Floats) -> Floats | None:
    """The x for which `matrix @ x` is `side`, or None if the matrix is singular."""
    system = np.column_stack([matrix, side])
    for column in range(len(system)):
        largest = column + int(np.abs(system[column:, column]).argmax())
        if abs(system[largest, column]) < _SINGULAR:
            return None
        system[[column, largest]] = system[[largest, column]]
        _eliminate(system, column, system[column, column])
    return system[:, -1]


def solve_definite(matrices: Floats, sides: Floats) -> Floats:
    """Solve a stack of symmetric systems, of shapes [..., n, n] and [..., n, k].

    A matrix that is not positive definite gives NaN. Any other needs no swapping of rows.
    """
    size = matrices.shape[-1]
    system = np.concatenate([matrices, sides], axis=-1)
    for column in range(size):
        pivots = system[..., column, column, None]
        _eliminate(system, column, np.where(pivots > 0, pivots, np.nan))
    return system[..., size:]


def invert_definite(matrix: Floats) -> Floats:
    return solve_definite(matrix, np.eye(len(matrix)))


def _eliminate(system: Floats, column: int, pivots: Floats) -> None:
    """One step of Gauss-Jordan elimination, in place. It clears a column but for its diagonal."""
    row = system[..., column, :] / pivots
    system -= system[..., :, column, None] * row[..., None, :]
    system[..., column, :] = row
