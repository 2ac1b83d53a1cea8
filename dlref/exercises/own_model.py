"""Checkers for notebook 27, your own model."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.layout import convert_layout, nchw_to_nhwc, nhwc_to_nchw


def onnx_conv(attempt: Callable[..., Any]) -> Verdict:
    """ONNX's Conv, from NCHW to NCHW."""

    def reference(x: Array, w: Array, pads: Sequence[int]) -> Array:
        filters, padding = convert_layout(w, "OIHW", "OHWI"), (pads[::2], pads[1::2])
        return nhwc_to_nchw(conv2d(nchw_to_nhwc(x), filters, padding=padding))

    cases = [
        ((1, 1, 2, 3), (1, 1, 1, 2), [0, 0, 0, 0]),
        ((1, 2, 3, 3), (2, 2, 2, 2), [1, 1, 1, 1]),
        ((1, 1, 3, 4), (2, 1, 2, 2), [0, 0, 1, 1]),
        ((2, 3, 4, 5), (2, 3, 3, 2), [2, 0, 1, 3]),
    ]
    return grade(attempt, reference, [(sample(*x), sample(*w), pads) for x, w, pads in cases])


def moves_bytes(attempt: Callable[..., Any]) -> Verdict:
    """Whether a transposed copy has its values in another order in memory."""

    def reference(shape: Shape, perm: Shape) -> bool:
        cells = np.arange(math.prod(shape))
        return not np.array_equal(cells.reshape(shape).transpose(perm).ravel(), cells)

    shapes = [(1, 3, 4, 5), (1, 1, 28, 28), (2, 16, 1, 1), (1, 4, 4, 4), (2, 3, 1, 5), (1, 1, 1, 6)]
    perms = [(0, 2, 3, 1), (0, 1, 2, 3), (0, 3, 2, 1), (1, 0, 2, 3)]
    return grade(attempt, reference, [(shape, perm) for perm in perms for shape in shapes])
