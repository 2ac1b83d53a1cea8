"""Checkers for notebook 00, start here."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d


def one_output(attempt: Callable[..., Any]) -> Verdict:
    """One output of a convolution."""

    def reference(image: Array, weights: Array, top: int, left: int) -> int:
        return int(conv2d(image[None, :, :, None], weights[None, :, :, None])[0, top, left, 0])

    places = [((2, 2), 0, 0), ((2, 2), 1, 2), ((1, 3), 2, 0), ((3, 2), 0, 1)]
    cases = [(sample(3, 4, low=0), sample(*kernel), top, left) for kernel, top, left in places]
    return grade(attempt, reference, cases)


def bytes_read(attempt: Callable[..., Any]) -> Verdict:
    """The offsets under a 3x3 window."""

    def reference(width: int, top: int, left: int) -> list[int]:
        offsets = np.arange((top + 3) * width).reshape(-1, width)
        return [int(offset) for offset in offsets[top:, left : left + 3].flat]

    return grade(attempt, reference, [(6, 1, 2), (6, 0, 0), (3, 2, 0), (320, 100, 7)])
