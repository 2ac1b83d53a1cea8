"""Checkers for notebook 23, the MobileNet block."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.net import Network
from dlref.ops.blocks import mobilenet_block


def block_cost(attempt: Callable[..., Any]) -> Verdict:
    """The multiply-adds of a block with a 3x3 depthwise stage."""

    def reference(shape: tuple[int, int, int], wide: int, out: int, stride: int) -> int:
        network, sizes = Network(), [(wide, 1, 1, shape[2]), (1, 3, 3, wide), (out, 1, 1, wide)]
        expand, depthwise, project = map(np.zeros, sizes)
        weights = expand, None, depthwise, None, project, None
        x = network.input("x", (1, *shape))
        network.layer("block", mobilenet_block, x, *weights, stride=stride)
        return network.multiply_adds

    cases = [((2, 3, 1), 2, 1, 1), ((4, 6, 2), 6, 3, 2), ((7, 5, 3), 6, 4, 2), ((7, 9, 2), 8, 2, 3)]
    return grade(attempt, reference, [*cases, ((56, 56, 24), 144, 32, 2)])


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
