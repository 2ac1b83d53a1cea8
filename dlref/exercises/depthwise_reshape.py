"""Checkers for notebook 11, the depthwise weights reshape."""

from collections.abc import Callable
from typing import Any

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.depthwise import depthwise_conv2d
from dlref.ops.depthwise_reshape import depthwise_im2col, depthwise_weights_matrix

INT8_MAX = 127


def multiply_out(attempt: Callable[..., Any]) -> Verdict:
    """The products of the two reshaped operands, put back into NHWC."""
    shapes = [
        ((1, 2, 3, 2), (1, 1, 2, 2)),
        ((1, 3, 5, 3), (1, 2, 3, 3)),
        ((2, 4, 2, 2), (1, 2, 1, 4)),
        ((1, 2, 4, 1), (1, 2, 2, 1)),
    ]
    cases, answers = [], {}
    for x_shape, w_shape in shapes:
        x, w, bias = sample(*x_shape), sample(*w_shape, seed=1), sample(w_shape[3])
        multiplier = w_shape[3] // x_shape[3]
        patches = depthwise_im2col(x, w_shape[1:3], depth_multiplier=multiplier, bias_value=1)
        answer = answers[patches.shape] = depthwise_conv2d(x, w, bias)
        cases.append((patches, depthwise_weights_matrix(w, bias), *answer.shape[1:3]))

    def reference(patches: Array, *_: Any) -> Array:
        return answers[patches.shape]

    return grade(attempt, reference, cases)


def two_bytes(attempt: Callable[..., Any]) -> Verdict:
    """A bias as 127 * coarse + fine, with fine from -63 to 63."""

    def reference(bias: int) -> tuple[int, int]:
        coarse = min(range(-INT8_MAX, INT8_MAX + 1), key=lambda c: abs(bias - c * INT8_MAX))
        return coarse, bias - coarse * INT8_MAX

    biases = [1536, 0, 63, 64, 127, -1, -63, -64, -2560, 16192, -16192]
    return grade(attempt, reference, [(bias,) for bias in biases])
