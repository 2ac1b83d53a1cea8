"""Checkers for notebook 22, quantised convolution."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.requantization import requantize


def fold_zero_point(attempt: Callable[..., Any]) -> Verdict:
    """The bias that lets a kernel multiply raw bytes."""

    def reference(w: Array, bias: Array, input_zero: int) -> Array:
        # On bytes that are all 0, the products vanish and the new bias is the whole accumulator.
        return conv2d(np.full((1, *w.shape[1:]), 0 - input_zero), w, bias).ravel()

    small = sample(2, 1, 2, 1, dtype=np.int8), np.array([10, -20], np.int32)
    full = sample(4, 3, 2, 5, low=-127, high=127, dtype=np.int8), sample(4, dtype=np.int32)
    cases = [(*layer, zero) for layer in (small, full) for zero in (3, 0, -128)]
    return grade(attempt, reference, cases)


def arm_scale(attempt: Callable[..., Any]) -> Verdict:
    """An accumulator scaled with Arm's two roundings."""

    def reference(acc: int, multiplier: int, right_shift: int) -> int:
        return int(requantize(acc, multiplier, right_shift, dtype=np.int32, rounding="double"))

    cases = [(acc, 2**30, shift) for shift in (1, 2, 0) for acc in (8, 5, 1, -5, -6, -4, -3, 11)]
    cases += [(acc, 1518500250, 7) for acc in (90, -90, 12345, 2**31 - 1, -(2**31))]
    return grade(attempt, reference, cases)
