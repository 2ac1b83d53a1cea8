"""Checkers for notebook 28, debugging a C kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.core.window import Window
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d
from dlref.ops.padding import pad


def corner_error(attempt: Callable[..., Any]) -> Verdict:
    """What padding with 0, and not with the zero point, does to the last window's sum."""

    def reference(w: Array, bottom: int, right: int, input_zero: int) -> int:
        real = np.full((len(w) - bottom, w.shape[1] - right), input_zero)  # their true sum is 0
        window = pad(real, [(0, bottom), (0, right)]) - input_zero
        return int(conv2d(window[None, :, :, None], w[None, :, :, None]).item())

    windows = [((2, 2), 1, 0), ((3, 3), 1, 1), ((3, 4), 0, 2), ((3, 3), 0, 0), ((5, 4), 2, 1)]
    cases = [(sample(*size), *pads, zero) for zero in (-37, 10) for size, *pads in windows]
    return grade(attempt, reference, cases)


def shows_the_side(attempt: Callable[..., Any]) -> Verdict:
    """Whether the two SAME paddings differ along one axis."""

    def reference(size: int, kernel: int, stride: int) -> bool:
        before, after = Window(size, kernel, stride=stride, padding="same").pads[0]
        return before != after

    cases = [(size, k, stride) for k in (3, 2, 5, 1) for stride in (2, 1, 3) for size in (8, 7, 6)]
    return grade(attempt, reference, cases)
