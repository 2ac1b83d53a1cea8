"""Checkers for notebook 08, im2col."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Shape
from dlref.core.window import Pair
from dlref.exercises.grading import Verdict, grade
from dlref.ops.im2col import im2col


def source_of(attempt: Callable[..., Any]) -> Verdict:
    """The input cell behind one entry of a "chw" im2col matrix."""

    def reference(row: int, column: int, width: int, kernel: Pair, stride: Pair) -> Shape:
        offsets = np.arange(20 * width * 3).reshape(1, 20, width, 3)
        offset = im2col(offsets, kernel, stride=stride, order="chw")[0, row, column]
        return tuple(map(int, np.unravel_index(offset, offsets.shape[1:])))

    windows = [(4, (2, 2), (1, 1)), (7, (2, 3), (1, 2)), (5, (3, 2), (2, 1)), (9, (1, 4), (3, 2))]
    entries = [(1, 2), (4, 7), (7, 11)]
    return grade(attempt, reference, [(*entry, *window) for window in windows for entry in entries])


def band_rows(attempt: Callable[..., Any]) -> Verdict:
    """The input rows that a band of output rows reads."""

    def reference(first: int, count: int, height: int, kernel: int, stride: int, pad: int) -> Pair:
        rows = np.arange(height).reshape(1, height, 1, 1)
        patches = im2col(rows, (kernel, 1), stride=stride, padding=(pad, 0), pad_value=-1)
        band = patches[0, first : first + count]
        return int(band[band >= 0].min()), int(band.max()) + 1

    layers = [(8, 3, 1, 0), (8, 3, 1, 1), (11, 3, 2, 1), (12, 5, 2, 2), (13, 2, 2, 0)]
    bands = [(1, 2), (0, 1), (3, 3)]
    return grade(attempt, reference, [(*band, *layer) for layer in layers for band in bands])
