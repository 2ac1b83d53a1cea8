"""The operators that work cell by cell, in whatever layout their input has."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Array
from dlref.net.onnx_import import functions, reading
from dlref.net.onnx_import.builder import Builder, Data, Tensor, constant


def relu(b: Builder, x: Tensor) -> Tensor:
    return b.activate(x, dlref.relu)


def clip(b: Builder, x: Tensor, min: Any = None, max: Any = None) -> Tensor:
    limits = np.finfo(x.dtype) if x.dtype.kind == "f" else np.iinfo(x.dtype)
    low, high = (
        functions.cast(constant(default if given is None else given, "a limit"), x.dtype).item()
        for given, default in ((min, limits.min), (max, limits.max))
    )
    if low == 0 <= high:
        return b.activate(x, partial(dlref.relu_clip, limit=high))
    return b.activate(x, partial(functions.clip, low=low, high=high))


def leaky_relu(b: Builder, x: Tensor, *, alpha: float = 0.01) -> Tensor:
    return b.apply(dlref.leaky_relu, x, alpha)


def prelu(b: Builder, x: Tensor, slope: Tensor) -> Tensor:
    if np.broadcast_shapes(x.shape, slope.shape) != x.shape:
        raise ValueError(f"a slope of shape {slope.shape} does not fit the input {x.shape}")
    alpha = b.stored(slope, x.order)
    if isinstance(alpha, np.ndarray) and x.dtype.kind == "f":
        if alpha.size == 1:
            return leaky_relu(b, x, alpha=alpha.item())
        if alpha.size == alpha.shape[-1]:
            return b.apply(dlref.prelu, x, alpha.ravel())
    return b.apply(functions.broadcast_prelu, x, alpha)


def sigmoid(b: Builder, x: Tensor) -> Tensor:
    return b.apply(functions.sigmoid, x)


def hard_sigmoid(b: Builder, x: Tensor, *, alpha: float = 0.2, beta: float = 0.5) -> Tensor:
    return b.apply(functions.hard_sigmoid, x, alpha, beta)


def hard_swish(b: Builder, x: Tensor) -> Tensor:
    return b.apply(functions.hard_swish, x)


def cast(b: Builder, x: Tensor, *, to: int, saturate: int = 1, round_mode: str = "up") -> Tensor:
    """`saturate` and `round_mode` concern only 8-bit floats, which are refused."""
    return x if x.dtype == reading.dtype(to) else b.apply(functions.cast, x, reading.dtype(to))


def cast_like(
    b: Builder, x: Tensor, like: Tensor, *, saturate: int = 1, round_mode: str = "up"
) -> Tensor:
    return x if x.dtype == like.dtype else b.apply(functions.cast, x, like.dtype)


def batch_norm(
    b: Builder,
    x: Tensor,
    *statistics: Tensor,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    spatial: int = 1,
    training_mode: int = 0,
) -> Tensor:
    if training_mode or any(b.outputs[1:]):
        raise ValueError("it is in training mode; export the model for inference")
    if not spatial or x.ndim < 2:
        raise ValueError("only statistics for each channel are supported")
    gamma, beta, mean, variance = (constant(each, "the statistics") for each in statistics)
    folded = dlref.fold_batch_norm(gamma, beta, mean, variance, epsilon=epsilon)
    x = x if x.order[-1] == 1 else b.channels_last(x)
    y = b.apply(dlref.batch_norm, x, *folded)  # the statistics may be wider floats than x
    return cast_like(b, y, x)


def quantize(
    b: Builder,
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
    **rest: Any,
) -> Tensor:
    if {x.dtype, scale.dtype, reading.dtype(precision or 1)} != {np.dtype(np.float32)}:
        raise ValueError("only a division in float32 is supported")
    dtype = reading.dtype(output_dtype) if output_dtype else zero.dtype if zero else np.uint8
    return b.apply(dlref.quantize, x, dtype=dtype, **_scaling(x, scale, zero, **rest))


def dequantize(
    b: Builder,
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    output_dtype: int = 0,
    **rest: Any,
) -> Tensor:
    if output_dtype and reading.dtype(output_dtype) != scale.dtype:
        raise ValueError("an output_dtype other than the scale's type is not supported")
    return b.apply(dlref.dequantize, x, **_scaling(x, scale, zero, **rest))


def _scaling(
    x: Tensor, scale: Tensor, zero: Tensor | None, *, axis: int = 1, block_size: int = 0
) -> dict[str, Any]:
    if block_size:
        raise ValueError("scales for blocks are not supported")
    steps, zeros = constant(scale, "the scale"), constant(zero or 0, "the zero point")
    position = None if steps.size == 1 else x.position(axis)
    return {"scale": steps, "zero_point": zeros, "axis": position}


def aligned(b: Builder, *tensors: Tensor) -> tuple[Tensor, list[Data]]:
    """The tensor whose order all should take, and the data of each in that order.

    The largest leads, so that the least is moved. Among equals, one that a convolution has already
    put in order does.
    """
    lead = max(
        tensors,
        key=lambda t: (t.ndim, not t.is_constant, math.prod(t.shape), t.order[-1:] == (1,)),
    )
    return lead, [b.stored(each, lead.order) for each in tensors]


def add(b: Builder, *terms: Tensor) -> Tensor:
    return reduce(partial(_combine, b, np.add, dlref.add), terms)


def multiply(b: Builder, x: Tensor, y: Tensor) -> Tensor:
    return _combine(b, np.multiply, dlref.multiply, x, y)


def subtract(b: Builder, x: Tensor, y: Tensor) -> Tensor:
    return _combine(b, np.subtract, None, x, y)


def divide(b: Builder, x: Tensor, y: Tensor) -> Tensor:
    if y.dtype.kind != "f" and not constant(y, "an integer divisor").all():
        raise ValueError("it divides an integer by zero")
    return _combine(b, functions.divide, None, x, y)


def _combine(
    b: Builder, ufunc: Callable[..., Any], kernel: Callable[..., Array] | None, x: Tensor, y: Tensor
) -> Tensor:
    """dlref's kernels widen integers and stretch one operand. ONNX wraps, and may stretch both."""
    one_is_whole = np.broadcast_shapes(x.shape, y.shape) in (x.shape, y.shape)
    if kernel is None or x.dtype.kind != "f" or not one_is_whole:
        kernel = functions.broadcasting(ufunc)
    lead, operands = aligned(b, x, y)
    return Tensor(b.call(kernel, *operands, like=lead.data), lead.order)
