"""Checkers for notebook 24, the MobileFaceNet block."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.blocks import ConvBN, mobileface_block
from dlref.tracing.recording import stages


def peak_cells(attempt: Callable[..., Any]) -> Verdict:
    """The most cells that a block's tensors hold at one time."""

    def reference(shape: tuple[int, int, int], wide: int, stride: int, shortcut: bool) -> int:
        x = np.zeros((1, *shape))
        ran = stages(mobileface_block, x, *_weights(shape[2], wide), stride=stride)
        results = [s.result.size for s in ran if s.name in ("expand", "depthwise", "project")]
        later = (before + after + x.size * shortcut for before, after in pairwise(results))
        return max(x.size + results[0], *later)

    cases = [
        ((2, 3, 1), 4, 1, False),
        ((2, 3, 1), 4, 1, True),
        ((4, 6, 1), 8, 2, False),
        ((4, 6, 3), 6, 2, False),
        ((5, 7, 1), 9, 2, False),
        ((3, 2, 5), 2, 1, True),
    ]
    return grade(attempt, reference, cases)


def fewest_slices(attempt: Callable[..., Any]) -> Verdict:
    """The fewest slices of the wide channels with which a block fits a number of cells."""

    def reference(shape: tuple[int, int, int], wide: int, budget: int) -> int | None:
        for slices in range(1, wide + 1):
            largest = max(map(len, np.array_split(np.arange(wide), slices)))
            if 2 * shape[0] * shape[1] * (shape[2] + largest) <= budget:
                return slices
        return None

    budgets = [((2, 3, 2), 12, budget) for budget in (72, 168, 900, 90, 36, 35, 10)]
    return grade(attempt, reference, [*budgets, ((7, 7, 24), 72, 5000), ((5, 4, 3), 7, 215)])


def _weights(channels: int, wide: int) -> list[ConvBN]:
    shapes = (wide, 1, 1, channels), (1, 3, 3, wide), (channels, 1, 1, wide)
    return [
        ConvBN(
            sample(*shape), sample(outputs, low=1, high=3, seed=seed), sample(outputs, seed=seed)
        )
        for seed, (shape, outputs) in enumerate(zip(shapes, (wide, wide, channels), strict=True))
    ]
