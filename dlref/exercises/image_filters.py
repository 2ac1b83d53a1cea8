"""Checkers for notebook 19, image filters."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.padding import pad


def unsharp(attempt: Callable[..., Any]) -> Verdict:
    """The one matrix that gives image + amount * (image - blurred)."""

    def reference(blur: Array, amount: int) -> Array:
        unchanged = pad([[blur.sum()]], [(side // 2, side // 2) for side in blur.shape])
        return np.asarray(unchanged + amount * (unchanged - blur))

    blurs = np.array([[1, 2, 1]]), np.ones((3, 3), int), sample(3, 5, low=0), sample(5, 1, low=1)
    return grade(attempt, reference, [(blur, amount) for amount in (1, 3, 0) for blur in blurs])


def reciprocal(attempt: Callable[..., Any]) -> Verdict:
    """The smallest multiplier that, with a shift of 32, divides every sum exactly."""

    def reference(scale: int) -> int:
        totals, nearly = np.arange(255 * scale + 1), 2**32 // scale
        return next(
            multiplier
            for multiplier in (nearly, nearly + 1)
            if np.array_equal(totals * multiplier >> 32, totals // scale)
        )

    return grade(attempt, reference, [(scale,) for scale in (3, 9, 16, 41, 159, 1, 273, 4095)])
