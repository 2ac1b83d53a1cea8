"""What an imported layer runs where dlref has no kernel. Each returns a new array."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import dlref
from dlref.core import checks, dtypes
from dlref.core.checks import Array, Shape
from dlref.core.memory import require_size
from dlref.core.method import Method

quiet = np.errstate(all="ignore")  # NaN and inf are values here, and integers wrap, as in C


def reshape(x: Array, shape: Shape) -> Array:
    """The same bytes, under another shape."""
    return np.array(x, order="C").reshape(shape)


def strided_slice(x: Array, slices: Sequence[slice]) -> Array:
    """One slice for each axis."""
    return np.array(x[tuple(slices)], order="C")


def fixed(_: Array, values: Array) -> Array:
    """An output that is known at load."""
    return values.copy()


@quiet
def cast(x: Array, dtype: dtypes.DType) -> Array:
    """Convert as C does: floats lose their fraction."""
    return x.astype(dtype)


def clip(x: Array, low: Any, high: Any, out: Array | None = None) -> Any:
    """min(max(x, low), high)."""
    return np.minimum(np.maximum(x, low, out=out), high, out=out)


@quiet
def sigmoid(x: Array) -> Any:
    """1 / (1 + exp(-x))."""
    return (1 / (1 + np.exp(-x, dtype=dtypes.floating(x).work))).astype(x.dtype)


@quiet
def hard_sigmoid(x: Array, alpha: float, beta: float) -> Any:
    """A straight line, clipped to lie between 0 and 1."""
    return clip(alpha * x + beta, 0, 1)


@quiet
def hard_swish(x: Array) -> Any:
    """MobileNetV3's activation."""
    return x * hard_sigmoid(x, 1 / 6, 0.5)


@quiet
def broadcast_prelu(x: Array, slope: Array) -> Array:
    """PReLU with a slope that varies along more than the last axis."""
    return np.where(x < 0, x * slope, x)


@quiet
def mean(x: Array, axes: tuple[int, ...]) -> Any:
    """The mean over these axes, summed in float64. Each keeps a length of 1."""
    total = x.sum(axes, np.float64, keepdims=True)
    return (total / math.prod(x.shape[axis] for axis in axes)).astype(x.dtype)


def joint_softmax(x: Array, axes: Sequence[int], method: Method = "fast") -> Array:
    """A softmax in which the cells of several axes add up to one together."""
    ends = range(-len(axes), 0)
    moved = np.moveaxis(x, axes, ends)
    rows = moved.reshape(-1, math.prod(moved.shape[-len(axes) :]))
    return np.moveaxis(dlref.softmax(rows, method=method).reshape(moved.shape), ends, axes).copy()


def dense_rows(x: Array, w: Array, bias: Array | None, method: Method = "fast") -> Array:
    """`dense` on each vector along the last axis."""
    rows = dlref.dense(x.reshape(-1, x.shape[-1]), w, bias, method=method)
    return rows.reshape(*x.shape[:-1], len(w))


@quiet
def matmul(a: Array, b: Array) -> Any:
    """A product that is not a dense layer: of two activations, of stacks, or of integers."""
    stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    require_size((*stack, *a.shape[-2:-1], *b.shape[1:][-1:]), a.dtype)
    return a @ b


def conv_integer(
    x: Array, w: Array, input_zero: int, method: Method = "fast", **window: Any
) -> Array:
    """The int32 accumulators of a convolution. The weights have lost their zero point already."""
    sums = dlref.conv2d(np.subtract(x, input_zero, dtype=np.int16), w, method=method, **window)
    checks.require_fit(sums, np.int32, "the accumulator")
    return sums.astype(np.int32)


@quiet
def divide(a: Array, b: Array) -> Any:
    """a / b. Integers round towards zero."""
    return a / b if a.dtype.kind == "f" else (a - np.fmod(a, b)) // b


def broadcasting(function: Callable[..., Any]) -> Callable[..., Any]:
    """A NumPy function of several arrays, held to the size limit."""

    @quiet
    def checked(*arrays: Array) -> Any:
        require_size(np.broadcast_shapes(*(x.shape for x in arrays)), arrays[-1].dtype)
        return function(*arrays)

    checked.__name__ = function.__name__
    return checked


def on_one_row(kernel: Callable[..., Array]) -> Callable[..., Array]:
    """A 2-D kernel for (n, w, c), which is an image of height 1."""

    def on_row(x: Array, *args: Any, method: Method = "fast", **kwargs: Any) -> Array:
        return kernel(x[:, None], *args, method=method, **kwargs)[:, 0]

    on_row.__name__ = f"{kernel.__name__} on one row"
    return on_row
