"""Checkers for notebook 23, the MobileNet block."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.blocks import mobilenet_block


def receptive_field(attempt: Callable[..., Any]) -> Verdict:
    """How many input cells one output spans, through a stack of (kernel, stride) layers."""

    def reference(layers: Sequence[tuple[int, int]]) -> int:
        cells = {0}
        for kernel, stride in reversed(layers):
            cells = {cell * stride + tap for cell in cells for tap in range(kernel)}
        return max(cells) + 1

    stacks = [
        [(3, 1)],
        [(1, 1), (3, 2), (1, 1)],
        [(3, 1), (3, 1)],
        [(3, 2), (3, 1)],
        [(3, 1), (3, 2)],
        [(3, 2), (1, 1), (5, 3), (2, 1)],
        [(1, 2), (3, 2), (3, 2), (3, 1)],
    ]
    return grade(attempt, reference, [(stack,) for stack in stacks])


def collapse(attempt: Callable[..., Any]) -> Verdict:
    """The weights of one convolution that equals a block with no activations."""

    def reference(expand: Array, depthwise: Array, project: Array) -> Array:
        # An image that is 1 in a single cell reads back the weight that every filter has there.
        patch, ones = (*depthwise.shape[1:3], expand.shape[3]), np.ones(len(expand), int)
        impulses = np.eye(np.prod(patch), dtype=int).reshape(-1, *patch)
        weights = expand, ones, depthwise, ones, project, None
        return mobilenet_block(impulses, *weights, padding="valid")[:, 0, 0].T.reshape(-1, *patch)

    sizes = [(1, 1, 1, (1, 2)), (1, 2, 1, (2, 1)), (2, 3, 2, (1, 2)), (3, 5, 2, (3, 2))]
    cases = [
        (sample(wide, 1, 1, c), sample(1, *kernel, wide, seed=1), sample(out, 1, 1, wide, seed=2))
        for c, wide, out, kernel in sizes
    ]
    return grade(attempt, reference, cases)
