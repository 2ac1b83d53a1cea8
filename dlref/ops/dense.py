"""The fully connected layer: every output reads every input."""

import math

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array
from dlref.core.memory import allocate, cast, require_size
from dlref.core.method import Method, run


def dense_loops(x: Array, w: Array, bias: Array | None, out: Array) -> None:
    """Each output is one row of the weights times the input vector."""
    for image, unit in np.ndindex(out.shape):
        total = 0
        for feature in range(w.shape[1]):
            total += x[image, feature] * w[unit, feature]
        out[image, unit] = total if bias is None else total + bias[unit]


def dense_fast(x: Array, w: Array, bias: Array | None, out: Array) -> None:
    """One matrix product for the whole batch."""
    np.matmul(cast(x, out.dtype), w.T, out=out)
    if bias is not None:
        out += bias


def dense(
    x: ArrayLike, w: ArrayLike, bias: ArrayLike | None = None, *, method: Method = "fast"
) -> Array:
    """Multiply each flattened input by a matrix: x is (n, ...), w is (out, in), giving (n, out).

    The last axis of x runs fastest in the flattening, so NHWC flattens in h, w, c order.

    >>> dense([[1, 2, 3]], [[1, 0, -1], [1, 1, 1]], [0, 10]).tolist()
    [[-2, 16]]
    """
    sums, arithmetic = dense_sums(x, w, bias, method)
    return arithmetic.finish(sums)


def dense_sums(
    x: ArrayLike, w: ArrayLike, bias: ArrayLike | None, method: Method
) -> tuple[Array, dtypes.Arithmetic]:
    """`dense`, with its result still in the working dtype."""
    x, w = checks.array(x, "x"), checks.tensor(w, "w", ("out", "in"))
    if x.ndim < 2:
        raise ValueError(f"x must be a batch, (n, ...), not {x.shape}. For one input, pass x[None]")
    features = math.prod(x.shape[1:])
    if features != w.shape[1]:
        raise ValueError(
            f"x {x.shape} has {features} values for each input, but w {w.shape}, read as "
            f"(out, in), takes {w.shape[1]}"
            + (". It would fit if w is (in, out): pass w.T" if features == len(w) else "")
        )
    if x.ndim > 2 and not x.flags.c_contiguous:
        require_size(x.shape, x.dtype, "the flattened copy of x")
    bias = None if bias is None else checks.per_channel(bias, "bias", w.shape[:1])
    arithmetic = dtypes.weighted_sum(x, w, bias)
    out = allocate((len(x), len(w)), arithmetic.work)
    operands = arithmetic.layer(x.reshape(len(x), features), w, bias)
    run(method, dense_loops, dense_fast, *operands, out)
    return out, arithmetic
