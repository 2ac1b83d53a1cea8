"""Checkers for notebook 20, separable filters."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.filter_matrix import separate
from dlref.ops.filters import filter2d


def is_separable(attempt: Callable[..., Any]) -> Verdict:
    """Whether an integer matrix has rank 1."""
    factors = ([1, 2], [1, 2, 1]), ([0, 2, -3], [0, 3, 5]), ([1, 0, -1], [2, 0, 4])
    products = [np.outer(column, row) for column, row in factors]
    spoiled = [m + one for m in products for one in np.eye(m.size, dtype=int).reshape(-1, *m.shape)]
    cases = [(matrix,) for matrix in (*products, *spoiled, np.array([[4, -1, 7]]))]
    return grade(attempt, lambda matrix: separate(matrix) is not None, cases)


def constant_border_sums(attempt: Callable[..., Any]) -> Verdict:
    """Two passes that give the sums of one, under a constant border."""

    def reference(image: Array, column: Array, row: Array, value: int) -> Array:
        matrix = np.outer(column, row)
        return filter2d(
            image, matrix, scale=1, border="constant", border_value=value, dtype="int32"
        )

    smooth, slope, long = np.array([1, 2, 1]), np.array([-1, 0, 1]), np.array([1, 4, 6, 3, 2])
    small, large = sample(2, 3, low=0, dtype=np.uint8), sample(4, 5, high=255, low=0, dtype="uint8")
    cases = [(small, smooth, smooth, value) for value in (0, 10)]
    cases += [(large, smooth, slope, 255), (large, long, smooth, 7), (small, slope, long, 200)]
    return grade(attempt, reference, cases)
