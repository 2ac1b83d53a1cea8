"""Checkers for notebook 13, max pooling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.pooling import max_pool2d


def _along_a_row(row: Array, kernel: int, stride: int, pad: int = 0) -> Array:
    image = row.reshape(1, 1, len(row), -1)
    return max_pool2d(image, (1, kernel), stride=(1, stride), padding=(0, pad))[0, 0, :, :]


def max_pool_row(attempt: Callable[..., Any]) -> Verdict:
    """Max pooling of one row, with padding that takes no part."""

    def reference(row: Array, kernel: int, stride: int, pad: int) -> Array:
        return _along_a_row(row, kernel, stride, pad)[:, 0]

    cases = [
        (sample(6, low=1), 2, 2, 0),
        (sample(7, low=1), 3, 2, 1),
        (sample(5, high=-1), 3, 1, 1),
        (sample(8), 2, 3, 1),
        (sample(2), 5, 1, 2),
        (sample(9, low=-9000, high=-1000), 4, 3, 2),
    ]
    return grade(attempt, reference, cases)


def merge_pools(attempt: Callable[..., Any]) -> Verdict:
    """The one max pool that equals two in a row, if there is one."""

    def reference(first: tuple[int, int], second: tuple[int, int]) -> tuple[int, int] | None:
        # Channel i is 1 at position i alone, so an output's channels list the cells that it covers.
        covers = _along_a_row(_along_a_row(np.eye(64, dtype=int), *first), *second)
        cells, following = np.flatnonzero(covers[0]), np.flatnonzero(covers[1])
        return (len(cells), int(following[0])) if cells[-1] + 1 == len(cells) else None

    pools = [(2, 2), (3, 1), (3, 2), (2, 3), (1, 2)]
    return grade(attempt, reference, [(first, second) for first in pools for second in pools])
