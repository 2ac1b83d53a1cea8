"""What can be read off an image filter's matrix: its factors, its scale and its range."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import require_size

WHITE = 255


def separate(matrix: ArrayLike) -> tuple[Array, Array] | None:
    """Integer vectors (column, row) whose outer product is the matrix, or None if there are none.

    The row has no common divisor, and its first non-zero value is positive. A matrix of zeros has
    rank 0, and gives None.

    >>> [factor.tolist() for factor in separate([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])]
    [[-1, -2, -1], [1, 0, -1]]
    """
    matrix = check_matrix(matrix)
    if not matrix.any():
        return None
    column, row = candidate_factors(matrix)
    return (column, row) if np.array_equal(np.outer(column, row), matrix) else None


def candidate_factors(matrix: Array) -> tuple[Array, Array]:
    """The only (column, row) that could work, read off the first non-zero cell's row and column."""
    # In a rank-1 matrix every row is a whole multiple of any non-zero row in its lowest terms.
    pivot_y, pivot_x = np.argwhere(matrix)[0]
    row = matrix[pivot_y] // (np.gcd.reduce(matrix[pivot_y]) * np.sign(matrix[pivot_y, pivot_x]))
    return matrix[:, pivot_x] // row[pivot_x], row


def matrix_scale(matrix: ArrayLike) -> int:
    """The divisor that keeps a flat image as bright as it was: max(1, abs(sum of the matrix)).

    >>> matrix_scale([[1, 2, 1], [2, 4, 2], [1, 2, 1]])
    16
    """
    return max(1, abs(int(check_matrix(matrix).sum())))


def sum_range(matrix: ArrayLike) -> tuple[int, int]:
    """The lowest and the highest sum that any uint8 image can give under this matrix."""
    matrix = check_matrix(matrix)
    return WHITE * int(matrix[matrix < 0].sum()), WHITE * int(matrix[matrix > 0].sum())


def narrowest(low: int, high: int, *options: type[np.integer[Any]]) -> np.dtype[Any]:
    """The first of the integer types that holds everything from `low` to `high`."""
    for option in options:
        if np.iinfo(option).min <= low and high <= np.iinfo(option).max:
            return np.dtype(option)
    raise OverflowError(
        f"matrix can give sums from {low} to {high}, more than {np.dtype(options[-1])} holds; "
        "use smaller coefficients"
    )


def accumulator_dtype(matrix: ArrayLike) -> np.dtype[Any]:
    """The narrowest of uint16, int16 and int32 in which no sum over a uint8 image can overflow.

    >>> accumulator_dtype([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]).name
    'int16'
    """
    return narrowest(*sum_range(matrix), np.uint16, np.int16, np.int32)


def check_matrix(matrix: ArrayLike) -> Array:
    """A 2-D matrix of int32 values, held as int64 so that its own sums and products are exact."""
    matrix = checks.tensor(matrix, "matrix", ("kh", "kw"))
    require_size(matrix.shape, np.int64, "matrix")
    if matrix.dtype.kind == "f":
        raise TypeError(
            f"matrix must hold integers, not {matrix.dtype}. Write fractions as integers over a "
            "scale: a 3x3 box blur is np.ones((3, 3), int) with scale=9"
        )
    return checks.integers(matrix, "matrix", np.int32).astype(np.int64, copy=False)
