"""Softmax: scores become positive numbers that add up to one."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array
from dlref.core.memory import allocate, cast, deliver
from dlref.core.method import Method, run


def softmax_loops(x: Array, out: Array) -> None:
    """x is seen as (outer, classes, inner), where `classes` is the axis that adds up to one."""
    outer_size, classes, inner_size = x.shape
    for outer, inner in np.ndindex(outer_size, inner_size):
        largest = x[outer, 0, inner]
        for label in range(1, classes):
            largest = np.maximum(largest, x[outer, label, inner])
        total = 0
        for label in range(classes):
            out[outer, label, inner] = np.exp(x[outer, label, inner] - largest)  # at most 1
            total += out[outer, label, inner]
        for label in range(classes):
            out[outer, label, inner] /= total


def softmax_fast(x: Array, out: Array) -> None:
    """The same three passes, each over the whole tensor."""
    # NumPy is quick along long runs, so a few classes are better as planes, one after another.
    planes = np.array(x.swapaxes(0, 1), order="C" if x.shape[1] <= 32 else "K")
    planes -= planes.max(axis=0)
    np.exp(planes, out=planes)
    np.divide(planes, planes.sum(axis=0), out=out.swapaxes(0, 1))


def softmax(
    x: ArrayLike, *, axis: int = -1, out: Array | None = None, method: Method = "fast"
) -> Array:
    """exp(x) / sum(exp(x)) along one axis, by default the channels. Large scores do not overflow.

    >>> softmax([1000, 999]).round(4).tolist()
    [0.7311, 0.2689]
    """
    x = checks.array(x, "x")
    axis = checks.axis(axis, x.shape)
    if x.shape[axis] == 0:
        raise ValueError(f"axis {axis} of x {x.shape} is empty, so nothing can add up to one")
    arithmetic = dtypes.floating(x)
    folded = math.prod(x.shape[:axis]), x.shape[axis], math.prod(x.shape[axis + 1 :])
    result = allocate(folded, arithmetic.work)
    run(method, softmax_loops, softmax_fast, cast(x, arithmetic.work).reshape(folded), result)
    return deliver(arithmetic.finish(result).reshape(x.shape), out)
