"""Bias: one value for each channel, added to every pixel."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array
from dlref.core.dtypes import magnitude
from dlref.core.memory import allocate, deliver
from dlref.core.method import Method, run


def add_bias_loops(x: Array, bias: Array, out: Array) -> None:
    """The last coordinate of a cell picks its bias."""
    for index in np.ndindex(x.shape):
        channel = index[-1]
        out[index] = x[index] + bias[channel]


def add_bias_fast(x: Array, bias: Array, out: Array) -> None:
    """Broadcasting repeats the bias for every pixel."""
    np.add(x, along_rows(bias, x), out=out)


def along_rows(vector: Array, x: Array) -> Array:
    """A per-channel vector, repeated along a row of `x` where that pays.

    NumPy's inner loop then runs over a whole row, and does not start afresh at every pixel.
    """
    if x.ndim < 3 or x.size < 4096 or x.size < 4 * x.shape[-2] * x.shape[-1]:
        return vector
    return vector[None].repeat(x.shape[-2], axis=0)


def add_bias(
    x: ArrayLike, bias: ArrayLike, *, out: Array | None = None, method: Method = "fast"
) -> Array:
    """Add bias[c] to every cell of channel c: x is (..., c) and bias is (c,).

    >>> add_bias([[1, 2], [3, 4]], [10, 20]).tolist()
    [[11, 22], [13, 24]]
    """
    x = checks.array(x, "x")
    bias = checks.per_channel(bias, "bias", x.shape)
    arithmetic = dtypes.exact(x, bias, bound=lambda: magnitude(x) + magnitude(bias))
    result = allocate(x.shape, arithmetic.work)
    run(method, add_bias_loops, add_bias_fast, *arithmetic.operands(x, bias), result)
    return deliver(arithmetic.finish(result), out)
