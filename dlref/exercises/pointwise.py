"""Checkers for notebook 09, pointwise convolution."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.layout import nchw_to_nhwc, nhwc_to_nchw


def pointwise_nchw(attempt: Callable[..., Any]) -> Verdict:
    """A strided 1x1 convolution with the channels first."""

    def reference(x: Array, w: Array, stride: tuple[int, int]) -> Array:
        return nhwc_to_nchw(conv2d(nchw_to_nhwc(x), w[:, None, None], stride=stride))

    shapes = [
        ((1, 2, 2, 3), 3, (1, 1)),
        ((1, 3, 4, 6), 2, (2, 2)),
        ((1, 2, 3, 5), 2, (2, 2)),
        ((2, 3, 5, 4), 1, (1, 3)),
        ((3, 1, 2, 3), 2, (3, 1)),
    ]
    cases = [(sample(*x), sample(filters, x[1], seed=1), stride) for x, filters, stride in shapes]
    return grade(attempt, reference, cases)


def merge(attempt: Callable[..., Any]) -> Verdict:
    """The weights and bias of one 1x1 layer that does the work of two."""

    def reference(w1: Array, b1: Array, w2: Array, b2: Array) -> tuple[Array, Array]:
        def both(pixels: Array) -> Array:
            middle = conv2d(pixels[None, None], w1[:, None, None], b1)
            return conv2d(middle, w2[:, None, None], b2).reshape(len(pixels), -1)

        # A pixel of zeros gives the bias, and a 1 in one channel adds that channel's weights.
        impulses = np.eye(w1.shape[1], dtype=int)
        bias = both(0 * impulses)[0]
        return (both(impulses) - bias).T, bias

    cases = [
        (sample(middle, first), sample(middle), sample(last, middle, seed=1), sample(last, seed=1))
        for first, middle, last in [(2, 2, 2), (3, 2, 4), (2, 5, 1), (4, 1, 3)]
    ]
    return grade(attempt, reference, cases)
