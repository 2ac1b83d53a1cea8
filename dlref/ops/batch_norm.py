"""Batch normalisation at inference: a multiply and an add for each channel, or nothing at all."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array
from dlref.core.dtypes import magnitude
from dlref.core.memory import allocate, cast, deliver
from dlref.core.method import Method, run
from dlref.ops.arithmetic import multiply
from dlref.ops.bias import add_bias_fast, along_rows


def batch_norm_loops(x: Array, scale: Array, offset: Array, out: Array) -> None:
    """The last coordinate of a cell picks its scale and its offset."""
    for index in np.ndindex(x.shape):
        channel = index[-1]
        out[index] = x[index] * scale[channel] + offset[channel]


def batch_norm_fast(x: Array, scale: Array, offset: Array, out: Array) -> None:
    """Two passes over the tensor."""
    np.multiply(x, along_rows(scale, x), out=out)
    add_bias_fast(out, offset, out)


def batch_norm(
    x: ArrayLike,
    scale: ArrayLike,
    offset: ArrayLike,
    *,
    out: Array | None = None,
    method: Method = "fast",
) -> Array:
    """x * scale[c] + offset[c] in every channel c: x is (..., c), and the others are (c,).

    >>> batch_norm([[1, 2], [3, 4]], [10, -1], [0, 5]).tolist()
    [[10, 3], [30, 1]]
    """
    x = checks.array(x, "x")
    scale = checks.per_channel(scale, "scale", x.shape)
    offset = checks.per_channel(offset, "offset", x.shape)
    arithmetic = dtypes.exact(
        x, scale, offset, bound=lambda: magnitude(x) * magnitude(scale) + magnitude(offset)
    )
    result = allocate(x.shape, arithmetic.work)
    run(method, batch_norm_loops, batch_norm_fast, *arithmetic.operands(x, scale, offset), result)
    return deliver(arithmetic.finish(result), out)


@np.errstate(all="ignore")
def fold_batch_norm(
    gamma: ArrayLike, beta: ArrayLike, mean: ArrayLike, variance: ArrayLike, *, epsilon: float
) -> tuple[Array, Array]:
    """The (scale, offset) that equal gamma * (x - mean) / sqrt(variance + epsilon) + beta.

    `epsilon` has no default, because frameworks disagree on it: use the one from training.

    >>> [part.tolist() for part in fold_batch_norm([6], [1], [2], [3], epsilon=1)]
    [[3.0], [-5.0]]
    """
    gamma = checks.array(gamma, "gamma")
    named = {"gamma": gamma, "beta": beta, "mean": mean, "variance": variance}
    vectors = [checks.per_channel(value, name, (gamma.size,)) for name, value in named.items()]
    dtype = dtypes.floating(*vectors).result
    gamma, beta, mean, variance = (vector.astype(np.float64) for vector in vectors)
    epsilon = checks.number(epsilon, "epsilon")
    if not 0 <= epsilon < np.inf:
        raise ValueError(f"epsilon must be zero or a small positive number, not {epsilon}")
    for channel in np.flatnonzero(~(variance >= 0) | (variance + epsilon == 0)):
        raise ValueError(
            f"variance[{channel}] is {variance[channel]:g} with epsilon {epsilon:g}, but a "
            "variance cannot be negative or NaN, and variance + epsilon must be above zero"
        )
    scale = gamma / np.sqrt(variance + epsilon)
    offset = beta - mean * scale
    return cast(scale, dtype), cast(offset, dtype)


def fuse_batch_norm(
    w: ArrayLike, bias: ArrayLike | None, scale: ArrayLike, offset: ArrayLike
) -> tuple[Array, Array]:
    """The (weights, bias) of one layer that does the work of a layer and the batch norm after it.

    `w` belongs to `conv2d`, `depthwise_conv2d` or `dense`, and `bias` may be None.

    >>> [part.tolist() for part in fuse_batch_norm([[1, 2]], [3], [10], [5])]
    [[[10, 20]], [35]]
    """
    w, scale = checks.array(w, "w"), checks.array(scale, "scale")
    if w.ndim not in (2, 4):
        raise ValueError(f"w must be a layer's weights, with 2 or 4 axes, but has shape {w.shape}")
    # Weights with a leading 1 and several scales can only be depthwise: filters on the last axis.
    filter_axis = 3 if w.ndim == 4 and len(w) == 1 and scale.size > 1 else 0
    filters = (w.shape[filter_axis],)
    scale = checks.per_channel(scale, "scale", filters)
    bias = np.zeros(filters, bool) if bias is None else checks.per_channel(bias, "bias", filters)
    per_filter = scale.reshape([-1 if axis == filter_axis else 1 for axis in range(w.ndim)])
    return multiply(w, per_filter), batch_norm(bias, scale, offset)
