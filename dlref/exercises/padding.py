"""Checkers for notebook 03, padding."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.exercises.grading import Verdict, grade
from dlref.ops.padding import Pads, pad, source_index


def reflect_index(attempt: Callable[..., Any]) -> Verdict:
    """The cell that "reflect" padding copies to a position."""
    near = [(2, 4), (-1, 4), (4, 4), (-3, 4), (6, 4)]
    far = [(position, size) for size in (4, 3, 2, 1) for position in (0, -4, 7, -9, 20)]
    return grade(
        attempt, lambda position, size: source_index(position, size, "reflect"), near + far
    )


def padded_offset(attempt: Callable[..., Any]) -> Verdict:
    """Where padding moves a byte of a 2-D image."""

    def reference(offset: int, width: int, pads: Pads) -> int:
        old_offsets = np.arange(5 * width).reshape(5, width)
        return int(np.flatnonzero(pad(old_offsets, pads, value=-1) == offset)[0])

    frames = [((1, 1), (1, 1)), ((0, 2), (3, 0)), ((2, 0), (0, 1))]
    cases = [(offset, width, pads) for pads in frames for width in (4, 3) for offset in (4, 0, 11)]
    return grade(attempt, reference, cases)
