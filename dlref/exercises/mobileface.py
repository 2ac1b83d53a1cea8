"""Checkers for notebook 24, the MobileFaceNet block."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from dlref.core.checks import Array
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


def share(attempt: Callable[..., Any]) -> Verdict:
    """What some of the wide channels add to the projection, before its batch norm."""

    def reference(
        x: Array, expand: ConvBN, depthwise: ConvBN, project: Array, start: int, stop: int
    ) -> Array:
        kept = np.zeros_like(project)
        kept[..., start:stop] = project[..., start:stop]
        bare = ConvBN(kept, np.ones(len(kept), int), np.zeros(len(kept), int))
        return mobileface_block(x, expand, depthwise, bare)

    cases = []
    for shape, wide, start, stop in (
        ((1, 2, 3, 1), 2, 0, 2),
        ((1, 2, 3, 2), 3, 0, 2),
        ((1, 3, 2, 2), 5, 2, 5),
        ((2, 3, 4, 3), 4, 1, 2),
    ):
        expand, depthwise, project = _weights(shape[3], wide)
        cases.append((sample(*shape), expand, depthwise, project.weights, start, stop))
    return grade(attempt, reference, cases)


def _weights(channels: int, wide: int) -> list[ConvBN]:
    shapes = (wide, 1, 1, channels), (1, 3, 3, wide), (channels, 1, 1, wide)
    return [
        ConvBN(
            sample(*shape), sample(outputs, low=1, high=3, seed=seed), sample(outputs, seed=seed)
        )
        for seed, (shape, outputs) in enumerate(zip(shapes, (wide, wide, channels), strict=True))
    ]
