"""Adding and multiplying two tensors, cell by cell."""

import operator
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import dtypes
from dlref.core.checks import Array, Shape
from dlref.core.memory import deliver, require_size, workspace


def add(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """a + b. One operand may be broadcast; the other has the result's shape. Nothing wraps.

    >>> add(np.uint8([200, 1]), np.uint8([100, 2])).tolist()
    [300, 3]
    """
    return _combine(np.add, operator.add, a, b, out)


def multiply(a: ArrayLike, b: ArrayLike, *, out: Array | None = None) -> Array:
    """a * b. One operand may be broadcast; the other has the result's shape. Nothing wraps.

    >>> multiply([[1, 2], [3, 4]], [10, 0]).tolist()
    [[10, 0], [30, 0]]
    """
    return _combine(np.multiply, operator.mul, a, b, out)


@np.errstate(all="ignore")
def _combine(
    ufunc: np.ufunc, bound: Callable[[int, int], int], a: ArrayLike, b: ArrayLike, out: Array | None
) -> Array:
    a, b = dtypes.operand(a, "a", b), dtypes.operand(b, "b", a)
    shape = result_shape(a, b)
    require_size(shape, dtypes.widest_float(a, b) or dtypes.INT64)
    arithmetic = dtypes.exact(a, b, bound=lambda: bound(dtypes.magnitude(a), dtypes.magnitude(b)))
    direct = out if arithmetic.work == arithmetic.result else None
    result = ufunc(*arithmetic.operands(a, b), out=workspace(direct, shape, arithmetic.work))
    return deliver(arithmetic.finish(result), out)


def result_shape(a: Array, b: Array) -> Shape:
    """The shape of the larger operand. If both had to stretch, an axis is in the wrong place."""
    for full, other in (a.shape, b.shape), (b.shape, a.shape):
        aligned = zip(reversed(full), reversed(other), strict=False)
        if len(other) <= len(full) and all(size in (1, whole) for whole, size in aligned):
            return full
    fits_nchw = a.ndim == b.ndim == 4 and (
        a.transpose(0, 2, 3, 1).shape == b.shape or b.transpose(0, 2, 3, 1).shape == a.shape
    )
    raise ValueError(
        f"a {a.shape} and b {b.shape} do not fit: one must have the result's shape, and each axis "
        "of the other, counted from the last, must match it or be 1"
        + (". They would fit if one is NCHW: convert it with nchw_to_nhwc" if fits_nchw else "")
    )
