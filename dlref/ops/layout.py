"""Layout conversion: the same values, in another order in memory."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import allocate
from dlref.core.method import Method, run

ORDERS = ("hwc", "chw")


def convert_layout_loops(x: Array, source: str, target: str, out: Array) -> None:
    """Write the output in order. Each cell keeps its coordinates; only their order changes."""
    for out_index in np.ndindex(out.shape):
        coordinate = dict(zip(target, out_index, strict=True))  # such as {"N": 0, "C": 2, ...}
        in_index = tuple(coordinate[axis] for axis in source)
        out[out_index] = x[in_index]


def convert_layout_fast(x: Array, source: str, target: str, out: Array) -> None:
    """`transpose` only reorders the strides. The assignment is what moves the bytes."""
    out[...] = x.transpose([source.index(axis) for axis in target])


def convert_layout(x: ArrayLike, source: str, target: str, *, method: Method = "fast") -> Array:
    """A contiguous copy of `x` with its axes reordered, as from "NHWC" to "NCHW".

    >>> convert_layout(np.zeros((8, 3, 5, 7)), "OIHW", "OHWI").shape
    (8, 5, 7, 3)
    """
    x = checks.array(x, "x")
    if not (isinstance(source, str) and isinstance(target, str)):
        raise TypeError(f"source and target must be like 'NHWC', not {source!r} and {target!r}")
    source, target = source.upper(), target.upper()
    if sorted(source) != sorted(target) or len(set(source)) != len(source):
        raise ValueError(
            f"source {source!r} and target {target!r} must name the same axes, each once"
        )
    if x.ndim != len(source):
        raise ValueError(f"x must have {len(source)} axes to be {source}, but has shape {x.shape}")
    out = allocate(tuple(x.shape[source.index(axis)] for axis in target), x.dtype)
    run(method, convert_layout_loops, convert_layout_fast, x, source, target, out)
    return out


def nhwc_to_nchw(x: ArrayLike, *, method: Method = "fast") -> Array:
    """From channels last to channels first: (n, h, w, c) to (n, c, h, w).

    >>> nhwc_to_nchw([[[[1, 10], [2, 20]]]]).ravel().tolist()
    [1, 2, 10, 20]
    """
    return convert_layout(x, "NHWC", "NCHW", method=method)


def nchw_to_nhwc(x: ArrayLike, *, method: Method = "fast") -> Array:
    """From channels first to channels last: (n, c, h, w) to (n, h, w, c).

    >>> nchw_to_nhwc([[[[1, 2]], [[10, 20]]]]).ravel().tolist()
    [1, 10, 2, 20]
    """
    return convert_layout(x, "NCHW", "NHWC", method=method)


def flatten(x: ArrayLike, *, order: str = "hwc", method: Method = "fast") -> Array:
    """Each image as one row: (n, h, w, c) to (n, h*w*c). PyTorch's order is "chw".

    >>> flatten([[[[1, 10], [2, 20]]]], order="chw").tolist()
    [[1, 2, 10, 20]]
    """
    x = checks.tensor(x, "x", "nhwc")
    ordered = convert_layout(x, "nhwc", "n" + checks.choice(order, "order", ORDERS), method=method)
    return ordered.reshape(len(x), math.prod(x.shape[1:]))
