"""Checkers for notebook 26, a whole network."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref import conv2d, dequantize, quantize
from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample


def fold_pixels(attempt: Callable[..., Any]) -> Verdict:
    """A first layer that takes raw bytes, in place of one that takes normalised pixels."""

    def reference(w: Array, bias: Array, mean: Array, std: Array) -> tuple[Array, Array]:
        black = np.broadcast_to(-mean / std, (1, *w.shape[1:]))  # what a byte of 0 becomes
        return w / std, conv2d(black, w, bias).ravel()

    cases = [
        (
            sample(*shape, dtype=float),
            sample(shape[0], dtype=float),
            sample(shape[3], low=100, high=130, dtype=float),
            sample(shape[3], low=50, high=70, dtype=float),
        )
        for shape in [(1, 1, 2, 1), (2, 1, 1, 3), (3, 3, 3, 3), (4, 2, 3, 2)]
    ]
    return grade(attempt, reference, cases)


def dead_filters(attempt: Callable[..., Any]) -> Verdict:
    """The depthwise filters that one shared scale rounds to nothing."""

    def reference(w: Array) -> int:
        scale = np.abs(w).max() / 127
        return int(np.all(dequantize(quantize(w, scale), scale) == 0, axis=(0, 1, 2)).sum())

    sizes = [[1, 0.001, 0.1], [0.002, -1, 0.003, 0.006], [0.3, 1], [-4, 0.02, 0.01, 0.001, 2]]
    taps = np.array([[1, -0.5, 0.25], [0.1, 0.7, 0]])[None, :, :, None]
    return grade(attempt, reference, [(taps * np.array(size),) for size in sizes])
