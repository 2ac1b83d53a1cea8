"""Checkers for notebook 26, a whole network."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref import dequantize, quantize, softmax
from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade


def is_sure(attempt: Callable[..., Any]) -> Verdict:
    """Whether the best class is at least `odds` times as probable as the second best."""

    def reference(logits: Array, scale: float, odds: float) -> bool:
        *_, second, best = np.sort(softmax(dequantize(logits, scale, 7)))
        return bool(best >= odds * second)

    rows = [[5, 40, 10], [30, 12, 31, -4], [-90, -66], [9, 9, -50], [100, -100], [-3, 20, 0, -2]]
    settings = (0.1, 10), (0.25, 2), (0.1, 9)
    return grade(
        attempt, reference, [(np.array(row, np.int8), *each) for each in settings for row in rows]
    )


def dead_filters(attempt: Callable[..., Any]) -> Verdict:
    """The depthwise filters that one shared scale rounds to nothing."""

    def reference(w: Array) -> int:
        scale = np.abs(w).max() / 127
        return int(np.all(dequantize(quantize(w, scale), scale) == 0, axis=(0, 1, 2)).sum())

    sizes = [[1, 0.001, 0.1], [0.002, -1, 0.003, 0.006], [0.3, 1], [-4, 0.02, 0.01, 0.001, 2]]
    taps = np.array([[1, -0.5, 0.25], [0.1, 0.7, 0]])[None, :, :, None]
    return grade(attempt, reference, [(taps * np.array(size),) for size in sizes])
