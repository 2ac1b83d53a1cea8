"""Checkers for notebook 14, average pooling."""

from collections.abc import Callable
from typing import Any

from dlref.core.checks import Array
from dlref.core.window import Window
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.pooling import avg_pool2d, pool_divisors


def divisor(attempt: Callable[..., Any]) -> Verdict:
    """What one window of a row is divided by, under either rule."""

    def reference(start: int, kernel: int, size: int, pad: int, count_padding: bool) -> int:
        # Its second window is the one that starts here, unless that is the very first position.
        stride = max(start + pad, 1)
        window = Window((1, size), (1, kernel), stride=stride, padding=(0, pad), ceil_mode=True)
        return int(pool_divisors(window, count_padding)[0, int(start > -pad)])

    windows = [(1, 3, 6, 1), (-1, 3, 6, 1), (4, 3, 6, 1), (5, 3, 6, 1), (4, 3, 5, 0), (-1, 5, 2, 2)]
    cases = [(*window, counted) for window in windows for counted in (False, True)]
    return grade(attempt, reference, cases)


def overall_mean(attempt: Callable[..., Any]) -> Verdict:
    """The mean of an image, from the means of tiles that are not all the same size."""

    def reference(means: Array, size: tuple[int, int], tile: int) -> float:
        flattened = means.repeat(tile, axis=0).repeat(tile, axis=1)
        return float(flattened[: size[0], : size[1]].mean())

    cases = [
        (avg_pool2d(sample(1, *size, 1, low=0), tile, ceil_mode=True)[0, :, :, 0], size, tile)
        for size, tile in [((2, 4), 2), ((2, 3), 2), ((5, 4), 2), ((7, 5), 3), ((3, 9), 4)]
    ]
    return grade(attempt, reference, cases)
