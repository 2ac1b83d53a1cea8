"""Checkers for notebook 07, convolution."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.convolution import conv2d


def correlate(attempt: Callable[..., Any]) -> Verdict:
    """A convolution of one channel, with a stride for each axis."""

    def reference(image: Array, weights: Array, stride: tuple[int, int]) -> Array:
        return conv2d(image[None, :, :, None], weights[None, :, :, None], stride=stride)[0, :, :, 0]

    shapes = [
        ((3, 4), (2, 2), (1, 1)),
        ((4, 6), (2, 3), (1, 2)),
        ((7, 5), (3, 1), (3, 1)),
        ((2, 3), (2, 3), (2, 2)),
        ((6, 9), (1, 2), (2, 3)),
    ]
    cases = [(sample(*size), sample(*kernel, seed=1), stride) for size, kernel, stride in shapes]
    return grade(attempt, reference, cases)


def ungroup(attempt: Callable[..., Any]) -> Verdict:
    """Ordinary weights that do the work of grouped ones."""

    def reference(w: Array, groups: int) -> Array:
        # An image that is 1 in a single cell reads back the weight that every filter has there.
        patch = (*w.shape[1:3], w.shape[3] * groups)
        impulses = np.eye(np.prod(patch), dtype=int).reshape(-1, *patch)
        return conv2d(impulses, w, groups=groups)[:, 0, 0].T.reshape(len(w), *patch)

    shapes = [((2, 1, 1, 2), 2), ((4, 1, 1, 1), 2), ((6, 1, 2, 2), 3), ((3, 2, 1, 2), 1)]
    return grade(attempt, reference, [(sample(*shape, low=1), groups) for shape, groups in shapes])
