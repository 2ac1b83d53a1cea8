"""ReLU and its relatives. They differ only in what happens below zero, and above a limit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array
from dlref.core.dtypes import magnitude
from dlref.core.memory import allocate, cast, deliver, workspace
from dlref.core.method import Kernel, Method, run
from dlref.ops.bias import along_rows


def relu(x: ArrayLike, *, out: Array | None = None) -> Array:
    """max(x, 0), in the dtype of x.

    >>> relu([-2, 0, 3]).tolist()
    [0, 0, 3]
    """
    x = checks.array(x, "x")
    low, high = x.dtype.type(0), _no_limit(x)
    return deliver(x.clip(low, high, out=workspace(out, x.shape, x.dtype)), out)


def _no_limit(x: Array) -> Any:
    """A ceiling that changes nothing. NumPy clips to two bounds much faster than to one."""
    return x.dtype.type(np.iinfo(x.dtype).max if x.dtype.kind in "iu" else np.inf)


@np.errstate(over="ignore")
def relu_clip(x: ArrayLike, limit: float, *, out: Array | None = None) -> Array:
    """min(max(x, 0), limit). A limit of 6 gives ReLU6. Integers stay integers if `limit` is one.

    >>> relu_clip([-2, 3, 9], 6).tolist()
    [0, 3, 6]
    """
    x, top = checks.array(x, "x"), checks.number(limit, "limit")
    if not top >= 0:
        raise ValueError(f"limit must be zero or more, not {top}")
    x = cast(x, dtypes.widest_float(x, dtypes.operand(limit, "limit", x)) or x.dtype)
    if x.dtype.kind in "iu":
        top = min(top, np.iinfo(x.dtype).max)
    low, high = x.dtype.type(0), x.dtype.type(top)
    return deliver(x.clip(low, high, out=workspace(out, x.shape, x.dtype)), out)


def prelu_loops(x: Array, alpha: Array, out: Array) -> None:
    """The last coordinate of a cell picks the slope for negative values."""
    for index in np.ndindex(x.shape):
        value, channel = x[index], index[-1]
        out[index] = value * alpha[channel] if value < 0 else value


def leak(x: Array, alpha: Array, out: Array) -> None:
    """x where it is positive, alpha * x where it is negative, without a branch for each cell."""
    x.clip(-_no_limit(x), 0, out=out)
    out *= along_rows(alpha, x) if alpha.ndim else alpha
    out += x.clip(0, _no_limit(x))


def leaky_relu(x: ArrayLike, alpha: float, *, out: Array | None = None) -> Array:
    """x where it is positive, and alpha * x elsewhere, with one slope for the whole tensor.

    >>> leaky_relu([-2, 3], 0.25).tolist()
    [-0.5, 3.0]
    """
    x = checks.array(x, "x")
    checks.number(alpha, "alpha")
    return _with_slope(x, dtypes.operand(alpha, "alpha", x), out, "fast", leak)


def prelu(
    x: ArrayLike, alpha: ArrayLike, *, out: Array | None = None, method: Method = "fast"
) -> Array:
    """A leaky ReLU with a slope for each channel: x is (..., c) and alpha is (c,).

    >>> prelu([[-2, -2], [3, 3]], [0.5, 0.25]).tolist()
    [[-1.0, -0.5], [3.0, 3.0]]
    """
    x = checks.array(x, "x")
    return _with_slope(x, checks.per_channel(alpha, "alpha", x.shape), out, method, prelu_loops)


def _with_slope(x: Array, alpha: Array, out: Array | None, method: Method, loops: Kernel) -> Array:
    if not np.isfinite(alpha).all():
        raise ValueError("alpha must be finite, but holds NaN or inf")
    arithmetic = dtypes.exact(x, alpha, bound=lambda: magnitude(x) * max(magnitude(alpha), 1))
    result = allocate(x.shape, arithmetic.work)
    run(method, loops, leak, *arithmetic.operands(x, alpha), result)
    return deliver(arithmetic.finish(result), out)
