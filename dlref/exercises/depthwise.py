"""Checkers for notebook 10, depthwise convolution."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.depthwise import depthwise_conv2d


def filter_order(attempt: Callable[..., Any]) -> Verdict:
    """The filter that each output of a kernel with in_c = out_c % channels should be given."""

    def reference(channels: int, multiplier: int) -> list[int]:
        pixel, ones = np.arange(channels), np.ones((1, 1, 1, channels * multiplier), int)
        reads = depthwise_conv2d(pixel.reshape(1, 1, 1, -1), ones).ravel()
        waiting = [np.flatnonzero(reads == channel).tolist() for channel in pixel]
        return [waiting[out_c % channels].pop(0) for out_c in range(ones.size)]

    return grade(attempt, reference, [(2, 2), (3, 2), (2, 3), (1, 4), (4, 1), (4, 3)])


def as_one_layer(attempt: Callable[..., Any]) -> Verdict:
    """The full weights that equal a depthwise layer followed by a pointwise one."""

    def reference(depthwise: Array, pointwise: Array) -> Array:
        patch = depthwise.shape[1:]
        impulses = np.eye(math.prod(patch), dtype=int).reshape(-1, *patch)
        responses = conv2d(depthwise_conv2d(impulses, depthwise), pointwise)
        return responses[:, 0, 0].T.reshape(len(pointwise), *patch)

    shapes = [((1, 2, 2), 2), ((2, 3, 2), 3), ((3, 1, 4), 1), ((2, 2, 1), 2)]
    cases = [(sample(1, *patch), sample(out, 1, 1, patch[2], seed=1)) for patch, out in shapes]
    return grade(attempt, reference, cases)
