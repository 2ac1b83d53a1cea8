"""Checkers for notebook 05, crop."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.crop import crop
from dlref.ops.padding import pad
from dlref.tracing.addresses import byte_runs


def crop_runs(attempt: Callable[..., Any]) -> Verdict:
    """The fewest (offset, length) copies that make a crop."""

    def reference(shape: Shape, top: int, left: int, height: int, width: int) -> list[Shape]:
        offsets = np.arange(math.prod(shape)).reshape(1, *shape)
        taken = crop(offsets, top=top, left=left, height=height, width=width)
        return [(first, last - first + 1) for first, last in byte_runs(taken.flat, 1)]

    cases = [
        ((4, 6, 1), 1, 2, 2, 3),
        ((4, 6, 3), 1, 2, 2, 3),
        ((5, 3, 2), 0, 2, 4, 1),
        ((4, 6, 2), 3, 1, 1, 5),
        ((4, 6, 2), 1, 0, 2, 5),
        ((4, 6, 1), 1, 0, 2, 6),
        ((5, 3, 2), 2, 0, 3, 3),
    ]
    return grade(attempt, reference, cases)


def crop_anywhere(attempt: Callable[..., Any]) -> Verdict:
    """A crop of a 2-D image that gives 0 wherever the box is outside."""

    def reference(image: Array, top: int, left: int, height: int, width: int) -> Array:
        margin = max(abs(top) + height, abs(left) + width)
        framed = pad(image, [(margin, margin)] * 2)[None, :, :, None]
        box = crop(framed, top=top + margin, left=left + margin, height=height, width=width)
        return box[0, :, :, 0]

    overlapping = [(1, 1, 2, 2), (1, 2, 3, 4), (-1, 0, 3, 2), (0, -2, 2, 3), (-1, -2, 5, 7)]
    outside = [(4, 0, 2, 3), (-3, 1, 2, 2), (0, -4, 3, 2), (1, 5, 2, 4)]
    return grade(attempt, reference, [(sample(3, 4, low=1), *box) for box in overlapping + outside])
