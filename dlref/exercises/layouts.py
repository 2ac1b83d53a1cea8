"""Checkers for notebook 02, NHWC against NCHW."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade
from dlref.ops.layout import nhwc_to_nchw


def to_planar(attempt: Callable[..., Any]) -> Verdict:
    """A flat NHWC buffer in NCHW order."""

    def reference(buffer: list[int], height: int, width: int, channels: int) -> Array:
        return nhwc_to_nchw(np.reshape(buffer, (1, height, width, channels))).ravel()

    shapes = [(1, 2, 3), (2, 3, 2), (3, 1, 2), (2, 2, 1), (3, 2, 4)]
    cases = [(list(range(10, 10 + h * w * c)), h, w, c) for h, w, c in shapes]
    return grade(attempt, reference, cases)


def same_bytes(attempt: Callable[..., Any]) -> Verdict:
    """Whether a shape has the same buffer in both layouts."""

    def reference(*shape: int) -> bool:
        x = np.arange(np.prod(shape)).reshape(shape)
        return x.tobytes() == nhwc_to_nchw(x).tobytes()

    cases = [(n, h, w, c) for n in (1, 2) for c in (3, 1) for h in (3, 1) for w in (3, 1)]
    return grade(attempt, reference, cases)
