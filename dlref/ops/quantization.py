"""Affine quantisation: the integer `q` stands for (q - zero_point) * scale."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, Shape
from dlref.core.memory import allocate, cast, require_size
from dlref.core.rounding import saturate

QUANTIZED_DTYPES = ("int8", "uint8", "int16", "uint16", "int32")


@np.errstate(all="ignore")
def quantize(
    x: ArrayLike,
    scale: ArrayLike,
    zero_point: ArrayLike = 0,
    *,
    dtype: DTypeLike = np.int8,
    axis: int | None = None,
) -> Array:
    """round(x / scale) + zero_point, with ties to even, saturated to `dtype`.

    With `axis`, the scale and the zero point may have one value for each index of that axis.

    >>> quantize([0.25, 0.75, 100.0], 0.5, 10).tolist()
    [10, 12, 127]
    """
    x, dtype = check_not_nan(x), checks.dtype(dtype, QUANTIZED_DTYPES)
    step, zero = _parameters(working_scale(x, scale), zero_point, dtype, x.shape, axis)
    steps = np.rint(cast(x, step.dtype) / step)
    return saturate(steps + cast(zero, step.dtype if dtype.itemsize < 4 else np.float64), dtype)


def working_scale(x: Array, scale: ArrayLike) -> Array:
    """The scale, in the float type that `quantize` divides `x` in."""
    step = dtypes.operand(scale, "scale", x if x.itemsize >= 4 else 0)
    # float32 would round integers above 2**24 before they were divided.
    is_wide_integer = x.dtype.kind != "f" and x.itemsize >= 4
    return cast(step, dtypes.FLOAT64 if is_wide_integer else dtypes.floating(x, step).work)


@np.errstate(all="ignore")
def dequantize(
    q: ArrayLike, scale: ArrayLike, zero_point: ArrayLike = 0, *, axis: int | None = None
) -> Array:
    """(q - zero_point) * scale, in the float type of `scale`.

    >>> dequantize([10, 12], 0.5, 10).tolist()
    [0.0, 1.0]
    """
    q, step = checks.integers(q, "q", np.int32), checks.array(scale, "scale")
    arithmetic = dtypes.floating(step)
    holder = q.dtype if q.dtype.name in QUANTIZED_DTYPES else np.dtype(np.int32)
    step, zero = _parameters(step, zero_point, holder, q.shape, axis)
    wide = np.int16 if holder.itemsize == 1 else np.int64
    centred = np.asarray(cast(q, wide) - cast(zero, wide))
    return arithmetic.finish(
        np.asarray(cast(centred, arithmetic.work) * cast(step, arithmetic.work))
    )


def quantize_multiplier(real: ArrayLike) -> tuple[Any, Any]:
    """Integers (multiplier, right_shift) with real = multiplier / 2**(31 + right_shift).

    The multiplier has 31 significant bits. A vector of reals gives two vectors, one per channel.

    >>> quantize_multiplier(0.25), quantize_multiplier(3.0)
    ((1073741824, 1), (1610612736, -2))
    """
    reals = checks.array(real, "real")
    if reals.ndim:
        pairs = allocate((reals.size, 2), np.int32)
        for pair, one in zip(pairs, reals.ravel(), strict=True):
            pair[:] = quantize_multiplier(one)
        return pairs[:, 0].reshape(reals.shape), pairs[:, 1].reshape(reals.shape)
    if not 0 <= float(reals) <= 2**31 - 1:
        raise ValueError(f"real must be a ratio of scales, from 0 to 2**31 - 1, not {reals}")
    fraction, exponent = math.frexp(float(reals))  # fraction is in [0.5, 1)
    multiplier = math.floor(fraction * 2**31 + 0.5)
    if multiplier == 2**31:  # rounded up to 1.0, which int32 cannot hold
        multiplier, exponent = multiplier // 2, exponent + 1
    return multiplier, -exponent


def activation_clamp(
    activation: str, scale: float, zero_point: int = 0, *, dtype: DTypeLike = np.int8
) -> tuple[int, int]:
    """The `clamp=` that makes a quantised layer apply "relu" or "relu6" to its output.

    >>> activation_clamp("relu6", 0.05, -128)
    (-128, -8)
    """
    low, high = quantize(activation_range(activation, scale), scale, zero_point, dtype=dtype)
    return int(low), int(high)


def activation_range(activation: str, scale: float) -> Array:
    """An activation's lowest and highest output, in the float type of a model with this scale."""
    top = 6.0 if checks.choice(activation, "activation", ("relu", "relu6")) == "relu6" else np.inf
    checks.number(scale, "scale")
    return np.array([0.0, top], dtypes.floating(np.asarray(scale)).work)


def check_not_nan(x: ArrayLike) -> Array:
    """An array that has an integer nearest to each of its values."""
    x = checks.array(x, "x")
    require_size(x.shape, np.int8)
    if x.dtype.kind == "f" and np.isnan(x).any():
        where = tuple(np.argwhere(np.isnan(x))[0].tolist())
        raise ValueError(f"x holds NaN at index {where}, and no integer stands for NaN")
    return x


def _parameters(
    scale: Array, zero_point: ArrayLike, dtype: dtypes.DType, shape: Shape, axis: int | None
) -> tuple[Array, Array]:
    """The scale and the zero point, shaped to broadcast along `axis`."""
    for bad in scale[~((scale > 0) & np.isfinite(scale))]:
        raise ValueError(f"scale must be positive and finite as {scale.dtype}, not {bad}")
    zero = checks.integers(zero_point, "zero_point", dtype)
    return along_axis(scale, "scale", shape, axis), along_axis(zero, "zero_point", shape, axis)


def along_axis(values: Array, name: str, shape: Shape, axis: int | None) -> Array:
    """One value, or one for each index of an axis, shaped to broadcast to `shape`."""
    position = None if axis is None else checks.axis(axis, shape)
    if values.size == 1:
        return values.reshape(())
    if position is None:
        raise ValueError(f"{name} has shape {values.shape}: pass one value, or say which axis=")
    if values.shape != (shape[position],):
        raise ValueError(
            f"{name} has shape {values.shape}, but axis {axis} of {shape} needs {shape[position]} "
            "values, or one"
        )
    return values.reshape(-1, *[1] * (len(shape) - position - 1))
