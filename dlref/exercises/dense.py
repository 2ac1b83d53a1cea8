"""Checkers for notebook 12, the fully connected layer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.dense import dense
from dlref.ops.layout import flatten


def reorder_columns(attempt: Callable[..., Any]) -> Verdict:
    """Weights for a c, h, w flatten, rearranged for an h, w, c one."""

    def reference(w: Array, shape: Shape) -> Array:
        return dense(flatten(_impulses(shape), order="chw"), w).T

    sizes = [(1, (1, 3, 2)), (2, (2, 3, 2)), (3, (3, 2, 4)), (2, (1, 1, 3)), (2, (2, 3, 1))]
    cases = [(np.arange(out * math.prod(shape)).reshape(out, -1), shape) for out, shape in sizes]
    return grade(attempt, reference, cases)


def as_matrix(attempt: Callable[..., Any]) -> Verdict:
    """The dense weights that convolve a one-channel image."""

    def reference(weights: Array, height: int, width: int) -> Array:
        return flatten(conv2d(_impulses((height, width, 1)), weights[None, :, :, None])).T

    sizes = [((1, 2), 1, 4), ((2, 2), 3, 3), ((2, 1), 3, 2), ((2, 3), 3, 5), ((2, 3), 2, 3)]
    return grade(attempt, reference, [(sample(*kernel, low=1), h, w) for kernel, h, w in sizes])


def _impulses(shape: Shape) -> Array:
    """One image for each cell, 1 there and 0 elsewhere: each reads back one column of weights."""
    return np.eye(math.prod(shape), dtype=int).reshape(-1, *shape)
