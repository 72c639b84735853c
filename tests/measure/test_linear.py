import numpy as np
import pytest

from kaligen.measure.linear import invert_definite, solve, solve_definite


def test_a_system_with_zeros_on_its_diagonal_is_solved_and_left_as_it_was():
    random = np.random.RandomState(0)
    matrix, side = random.normal(size=(6, 6)) * (1 - np.eye(6)), random.normal(size=6)
    before = matrix.copy()
    assert solve(matrix, side) == pytest.approx(np.linalg.solve(matrix, side))
    assert (matrix == before).all()


def test_a_singular_system_has_no_solution():
    assert solve(np.array([[1.0, 2], [2, 4]]), np.ones(2)) is None


def test_only_the_matrix_of_a_stack_that_is_not_positive_definite_gives_nan():
    matrices = np.array([[[2.0, 1], [1, 2]], [[1, 2], [2, 1]]])
    good, bad = solve_definite(matrices, np.ones((2, 2, 1)))
    assert good == pytest.approx(1 / 3) and np.isnan(bad).all()
    assert invert_definite(matrices[0]) == pytest.approx(np.linalg.inv(matrices[0]))
