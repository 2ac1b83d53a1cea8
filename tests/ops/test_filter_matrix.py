import itertools

import numpy as np
import pytest

import dlref


def assert_separates_only_at_rank_one(matrix):
    factors = dlref.separate(matrix)
    assert (factors is not None) == (np.linalg.matrix_rank(matrix) == 1), matrix
    if factors:
        assert {factor.dtype.kind for factor in factors} == {"i"}
        np.testing.assert_array_equal(np.outer(*factors), matrix)


def test_every_small_matrix():
    for cells in itertools.product([-3, -2, 0, 1, 4, 6], repeat=4):
        assert_separates_only_at_rank_one(np.reshape(cells, (2, 2)))


def test_outer_products_and_the_same_with_one_cell_changed():
    rng = np.random.default_rng(0)
    for _ in range(400):
        matrix = np.outer(*(rng.integers(-6, 7, rng.integers(1, 10)) for _ in "yx"))
        assert_separates_only_at_rank_one(matrix)
        matrix.flat[rng.integers(matrix.size)] += 1
        assert_separates_only_at_rank_one(matrix)


def test_no_cell_goes_unchecked():
    for index in np.ndindex(5, 5):
        matrix = np.full((5, 5), 2)
        matrix[index] = 3
        assert dlref.separate(matrix) is None


def test_coefficients_at_the_ends_of_their_type():
    for matrix in np.int8([[-128, 64], [2, -1]]), np.int32([[-(2**31), 2**30], [2, -1]]):
        np.testing.assert_array_equal(np.outer(*dlref.separate(matrix)), matrix)
    top = 2**31 - 1  # the determinant is -1, which floats cannot see
    assert dlref.separate([[top, top - 1], [top - 1, top - 2]]) is None


@pytest.mark.parametrize(
    ("row", "scale"), [([1, 2, 1], 4), ([-1, 0, 1], 1), ([-3, -4, 1], 6), ([127, 127, 127], 381)]
)
def test_matrix_scale(row, scale):
    assert dlref.matrix_scale(np.int8([row])) == scale


@pytest.mark.parametrize(
    ("row", "dtype"),
    [
        ([1, 255, 1], "uint16"),
        ([1, 256, 1], "int32"),
        ([-128, 0, 128], "int16"),
        ([-129, 0, 1], "int32"),
        ([-1, 0, 129], "int32"),
    ],
)
def test_accumulator_dtype_on_each_side_of_its_limits(row, dtype):
    assert dlref.accumulator_dtype([row]) == dtype


def test_a_matrix_that_could_overflow_int32_is_refused():
    assert dlref.accumulator_dtype([[2**31 // 255]]) == "int32"
    with pytest.raises(OverflowError, match="smaller coefficients"):
        dlref.accumulator_dtype([[2**31 // 255 + 1]])
