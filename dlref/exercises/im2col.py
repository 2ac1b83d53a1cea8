"""Checkers for notebook 08, im2col."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.core.window import Pair
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.im2col import im2col, weights_matrix
from dlref.ops.layout import convert_layout


def source_of(attempt: Callable[..., Any]) -> Verdict:
    """The input cell behind one entry of a "chw" im2col matrix."""

    def reference(row: int, column: int, width: int, kernel: Pair, stride: Pair) -> Shape:
        offsets = np.arange(20 * width * 3).reshape(1, 20, width, 3)
        offset = im2col(offsets, kernel, stride=stride, order="chw")[0, row, column]
        return tuple(map(int, np.unravel_index(offset, offsets.shape[1:])))

    windows = [(4, (2, 2), (1, 1)), (7, (2, 3), (1, 2)), (5, (3, 2), (2, 1)), (9, (1, 4), (3, 2))]
    entries = [(1, 2), (4, 7), (7, 11)]
    return grade(attempt, reference, [(*entry, *window) for window in windows for entry in entries])


def chw_to_hwc(attempt: Callable[..., Any]) -> Verdict:
    """A weights matrix with its rows in the other order."""

    def reference(matrix: Array, kernel_h: int, kernel_w: int) -> Array:
        w = matrix.reshape(-1, kernel_h, kernel_w, matrix.shape[1])
        return weights_matrix(convert_layout(w, "IHWO", "OHWI"))

    shapes = [(1, 1, 2, 3), (2, 2, 2, 2), (3, 2, 3, 2), (2, 3, 1, 4)]
    cases = [(weights_matrix(sample(*s, high=99), order="chw"), s[1], s[2]) for s in shapes]
    return grade(attempt, reference, cases)
