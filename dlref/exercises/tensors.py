"""Checkers for notebook 01, tensors in memory."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Shape
from dlref.exercises.grading import Verdict, grade


def index_at(attempt: Callable[..., Any]) -> Verdict:
    """The index of the cell that holds a byte."""

    def reference(offset: int, shape: Shape, itemsize: int) -> Shape:
        return tuple(map(int, np.unravel_index(offset // itemsize, shape)))

    cases = [(15, (2, 3, 3), 1), (7, (2, 5), 1), (44, (2, 3, 4), 4), (47, (2, 3, 4), 4)]
    cases += [(9, (7,), 2), (301, (2, 4, 5, 3), 4), (0, (1, 1, 1), 8)]
    return grade(attempt, reference, cases)


def pitch_and_size(attempt: Callable[..., Any]) -> Verdict:
    """The row pitch and the size of an image whose rows are aligned."""

    def reference(height: int, width: int, channels: int, alignment: int) -> tuple[int, int]:
        pitch = -(-width * channels // alignment) * alignment
        return pitch, (height - 1) * pitch + width * channels

    cases = [(3, 3, 1, 4), (200, 300, 3, 16), (2, 4, 4, 16), (1, 5, 3, 64), (7, 5, 2, 1)]
    return grade(attempt, reference, cases)
