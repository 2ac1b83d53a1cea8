"""Checkers for notebook 17, add and multiply."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.core.rounding import saturate
from dlref.exercises.grading import Verdict, grade
from dlref.ops.arithmetic import add


def broadcast_strides(attempt: Callable[..., Any]) -> Verdict:
    """The steps through a small operand, along each axis of the result."""

    def reference(shape: Shape, result_shape: Shape) -> Shape:
        return np.broadcast_to(np.zeros(shape, np.int8), result_shape).strides

    shapes = [(2, 4, 5, 3), (3,), (2, 1, 1, 3), (4, 5, 1), (2, 1, 5, 1), (4, 1, 3), ()]
    return grade(attempt, reference, [(shape, (2, 4, 5, 3)) for shape in shapes])


def saturating_add(attempt: Callable[..., Any]) -> Verdict:
    """A sum of bytes that stops at 255."""

    def stays_a_byte(result: Any, _: Any) -> str | None:
        dtype = np.asarray(result).dtype
        return None if dtype == np.uint8 else f"the values are right, but {dtype} is not uint8."

    pairs: list[Array] = [
        np.array([[1, 100, 200], [2, 100, 100]], np.uint8),
        np.array([[0, 255, 255, 128, 1], [0, 0, 255, 128, 254]], np.uint8),
        np.indices((256, 256), np.uint8),
    ]
    cases = [(a, b) for a, b in pairs]
    return grade(attempt, lambda a, b: saturate(add(a, b), np.uint8), cases, also=stays_a_byte)
