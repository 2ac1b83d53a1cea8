"""Where cells lie in memory, worked out from an array's strides."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import allocate


def addresses(x: ArrayLike) -> Array:
    """The byte offset of every cell of `x`, counted from the lowest of them.

    >>> addresses(np.zeros((2, 3), np.int16).T).tolist()
    [[0, 6], [2, 8], [4, 10]]
    """
    x = x if isinstance(x, np.ndarray) else checks.array(x, "x")
    offsets = allocate(x.shape, np.int64)
    offsets.fill(0)
    for axis, stride in enumerate(x.strides):
        along_axis = np.arange(x.shape[axis]) * stride
        offsets.swapaxes(axis, -1)[...] += along_axis - along_axis.min(initial=0)
    return offsets


def byte_runs(offsets: Iterable[int], itemsize: int) -> list[tuple[int, int]]:
    """The (first, last) byte of each unbroken run, for cells visited in this order.

    >>> byte_runs([0, 2, 4, 10], itemsize=2)
    [(0, 5), (10, 11)]
    """
    runs: list[tuple[int, int]] = []
    for offset in map(int, offsets):
        first = runs.pop()[0] if runs and runs[-1][1] + 1 == offset else offset
        runs.append((first, offset + itemsize - 1))
    return runs
