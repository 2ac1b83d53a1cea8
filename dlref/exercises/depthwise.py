"""Checkers for notebook 10, depthwise convolution."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.depthwise import depthwise_conv2d
from dlref.ops.layout import convert_layout


def from_pytorch(attempt: Callable[..., Any]) -> Verdict:
    """Depthwise weights out of PyTorch's flat buffer."""

    def reference(buffer: Array, kernel_h: int, kernel_w: int) -> Array:
        return convert_layout(buffer.reshape(-1, 1, kernel_h, kernel_w), "OIHW", "IHWO")

    sizes = [(2, 1, 2), (2, 2, 3), (4, 3, 1), (3, 3, 3), (1, 2, 2)]
    return grade(attempt, reference, [(np.arange(c * h * w) + 1, h, w) for c, h, w in sizes])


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
