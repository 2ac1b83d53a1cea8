"""The operators that add up along axes: means, softmax and matrix products."""

from typing import Any

import numpy as np

import dlref
from dlref.core import checks
from dlref.net.onnx_import import cellwise, functions
from dlref.net.onnx_import.builder import Builder, Tensor, constant, integers, plain
from dlref.net.onnx_import.reshaping import reshaped, transpose


def global_average_pool(b: Builder, x: Tensor) -> Tensor:
    if x.ndim == 4:
        return b.apply(dlref.global_avg_pool, b.channels_last(x))
    return reduce_mean(b, x, range(2, x.ndim), noop_with_empty_axes=1)


def reduce_mean(
    b: Builder, x: Tensor, axes: Any = None, *, keepdims: int = 1, noop_with_empty_axes: int = 0
) -> Tensor:
    if x.dtype.kind != "f":
        raise ValueError(f"the mean of {x.dtype} is not supported")
    gone = {checks.axis(axis, x.shape) for axis in integers(axes, "axes")}
    if not gone and noop_with_empty_axes:
        return x
    gone = gone or set(x.order)
    positions = tuple(sorted(map(x.position, gone)))
    if positions == (1, 2) and getattr(x.data, "layout", "") == "NHWC":
        y = b.apply(dlref.global_avg_pool, x)
    else:
        y = b.apply(functions.mean, x, positions)
    left = tuple(size for axis, size in enumerate(x.shape) if axis not in gone)
    return y if keepdims else reshaped(b, y, left)


def softmax(b: Builder, x: Tensor, *, axis: int | None = None) -> Tensor:
    if b.opset >= 13:
        return b.apply(dlref.softmax, x, axis=x.position(-1 if axis is None else axis))
    # Before opset 13, the axis and all that follow it add up to one together.
    first = checks.axis(1 if axis is None else axis, x.shape)
    axes = [x.position(a) for a in range(first, x.ndim) if x.shape[a] != 1] or [x.position(first)]
    if len(axes) == 1:
        return b.apply(dlref.softmax, x, axis=axes[0])
    return b.apply(functions.joint_softmax, x, axes)


def matmul(b: Builder, x: Tensor, w: Tensor) -> Tensor:
    if _is_dense(x, w):
        return _dense(b, x, w, None)
    return plain(b.call(functions.matmul, b.stored(x), b.stored(w)))


def gemm(
    b: Builder,
    x: Tensor,
    w: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    def times(factor: float, y: Tensor) -> Tensor:
        if factor != 1 and y.dtype.kind != "f":
            raise ValueError("alpha and beta other than 1 are not supported on integers")
        return y if factor == 1 else b.apply(dlref.multiply, y, float(factor))

    if transA and x.ndim > 1:
        x = transpose(b, x, perm=[*range(x.ndim - 2), x.ndim - 1, x.ndim - 2])
    w = transpose(b, w) if transB else w
    c = times(beta, c) if c and beta else None
    is_bias = c and c.is_constant and c.shape in (w.shape[1:], (1, *w.shape[1:])) and x.ndim > 1
    if is_bias and alpha == 1 and _is_dense(x, w):
        return _dense(b, x, w, constant(c, "the bias").ravel())
    y = times(alpha, matmul(b, x, w))
    if c and np.broadcast_shapes(y.shape, c.shape) != y.shape:
        raise ValueError(f"C has shape {c.shape}, which does not fit the product's {y.shape}")
    return cellwise.add(b, y, c) if c else y


def _is_dense(x: Tensor, w: Tensor) -> bool:
    return w.is_constant and w.ndim == 2 and 0 not in w.shape and x.dtype.kind == "f"


def _dense(b: Builder, x: Tensor, w: Tensor, bias: checks.Array | None) -> Tensor:
    last = x.ndim - 1
    order = (*(axis for axis in x.order if axis != last), last)
    kernel = dlref.dense if x.ndim == 2 else functions.dense_rows
    return b.apply(kernel, Tensor(b.stored(x, order), order), constant(w, "w").T, bias)
