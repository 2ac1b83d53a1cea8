"""Checkers for notebook 04, windows and SAME."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.window import output_size
from dlref.exercises.grading import Verdict, grade
from dlref.ops.im2col import im2col


def readers(attempt: Callable[..., Any]) -> Verdict:
    """The outputs whose window has a tap on a cell."""

    def reference(position: int, size: int, kernel: int, stride: int, dilation: int) -> list[int]:
        row = np.arange(size).reshape(1, 1, size, 1)
        patches = im2col(row, (1, kernel), stride=stride, dilation=dilation)[0]
        return [out for out, patch in enumerate(patches) if position in patch]

    windows = [(6, 3, 1, 1), (6, 3, 2, 1), (9, 3, 1, 3), (11, 2, 3, 2), (12, 4, 2, 2)]
    cases = [(position, *window) for window in windows for position in (2, 0, 4, window[0] - 1)]
    return grade(attempt, reference, cases)


def smallest_input(attempt: Callable[..., Any]) -> Verdict:
    """The least input for a stack of VALID layers."""

    def gives(size: int, layers: list[tuple[int, int]]) -> int:
        for kernel, stride in layers:
            size = output_size(size, kernel, stride, (0, 0), ceil_mode=False)
        return size

    def reference(outputs: int, layers: list[tuple[int, int]]) -> int:
        return next(size for size in itertools.count(1) if gives(size, layers) >= outputs)

    stacks = [[(3, 1)], [(3, 2)], [(3, 2), (3, 1)], [(2, 1), (5, 3), (3, 2)], [(1, 2), (1, 2)]]
    return grade(
        attempt, reference, [(outputs, stack) for stack in stacks for outputs in (2, 1, 7)]
    )
