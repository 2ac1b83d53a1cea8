"""Layers on int8 or uint8: subtract the zero points, run the ordinary kernel, and requantise.

After the subtraction a 0 means a real zero, so the kernel's zero padding is padding with the zero
point. Each result has the dtype of its input.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate, require_size, tiles
from dlref.core.method import Method
from dlref.core.rounding import RULES, divide
from dlref.core.window import Padding
from dlref.ops.arithmetic import result_shape
from dlref.ops.convolution import conv2d_sums
from dlref.ops.dense import dense_sums
from dlref.ops.depthwise import depthwise_conv2d, depthwise_conv2d_sums
from dlref.ops.pooling import pool_divisors, pool_window
from dlref.ops.requantization import (
    check_clamp,
    check_scaling,
    check_zero,
    output_stage,
    round_product,
)

MAX_SHIFT_GAP = 22  # an 8-bit difference times a 31-bit multiplier, shifted this far, fits int64


def quantized_conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    multiplier: ArrayLike,
    right_shift: ArrayLike,
    input_zero: int = 0,
    weight_zero: ArrayLike = 0,
    output_zero: int = 0,
    rounding: str = "half_even",
    clamp: Sequence[int] | None = None,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    groups: int = 1,
    method: Method = "fast",
) -> Array:
    """`conv2d` in integers: sum (x - input_zero)(w - weight_zero), add the bias, `requantize`.

    The bias is int32. `multiplier`, `right_shift` and `weight_zero` may be per output channel.

    >>> x, w = np.int8([[[[10]]]]), np.int8([[[[2]]]])
    >>> quantized_conv2d(x, w, multiplier=2**30, right_shift=0, input_zero=3).item()
    7
    """
    x = _bytes(x, "x")
    zero = check_zero(output_zero, "output_zero", x.dtype)
    operands = _centred_layer(x, w, bias, input_zero, weight_zero, filter_axis=0)
    acc, _ = conv2d_sums(*operands, stride, padding, dilation, groups, method)
    return output_stage(acc, multiplier, right_shift, zero, x.dtype, rounding, clamp)


def quantized_depthwise_conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    multiplier: ArrayLike,
    right_shift: ArrayLike,
    input_zero: int = 0,
    weight_zero: ArrayLike = 0,
    output_zero: int = 0,
    rounding: str = "half_even",
    clamp: Sequence[int] | None = None,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    method: Method = "fast",
) -> Array:
    """`depthwise_conv2d` in integers, with the keywords of `quantized_conv2d`.

    >>> x, w = np.int8([[[[10, 20]]]]), np.int8([[[[2, 3]]]])
    >>> quantized_depthwise_conv2d(x, w, multiplier=2**30, right_shift=[0, 1]).ravel().tolist()
    [10, 15]
    """
    x = _bytes(x, "x")
    zero = check_zero(output_zero, "output_zero", x.dtype)
    operands = _centred_layer(x, w, bias, input_zero, weight_zero, filter_axis=-1)
    acc, _ = depthwise_conv2d_sums(*operands, stride, padding, dilation, method)
    return output_stage(acc, multiplier, right_shift, zero, x.dtype, rounding, clamp)


def quantized_dense(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    multiplier: ArrayLike,
    right_shift: ArrayLike,
    input_zero: int = 0,
    weight_zero: ArrayLike = 0,
    output_zero: int = 0,
    rounding: str = "half_even",
    clamp: Sequence[int] | None = None,
    method: Method = "fast",
) -> Array:
    """`dense` in integers, with the keywords of `quantized_conv2d`.

    >>> quantized_dense(np.int8([[3, 4]]), np.int8([[2, 1]]), multiplier=2**30, right_shift=0)
    array([[5]], dtype=int8)
    """
    x = _bytes(x, "x")
    zero = check_zero(output_zero, "output_zero", x.dtype)
    acc, _ = dense_sums(*_centred_layer(x, w, bias, input_zero, weight_zero, filter_axis=0), method)
    return output_stage(acc, multiplier, right_shift, zero, x.dtype, rounding, clamp)


def quantized_add(
    a: ArrayLike,
    b: ArrayLike,
    *,
    multiplier: Sequence[int],
    right_shift: Sequence[int],
    input_zero: Sequence[int] = (0, 0),
    output_zero: int = 0,
    rounding: str = "half_even",
    clamp: Sequence[int] | None = None,
) -> Array:
    """Add two differently scaled tensors: bring both to the output's scale, and round once.

    `multiplier`, `right_shift` and `input_zero` are pairs, for a and for b. Get the first two
    from `quantize_multiplier([a_scale / output_scale, b_scale / output_scale])`.

    >>> quantized_add(np.int8([10]), np.int8([8]), multiplier=[2**30] * 2, right_shift=[0, 1])
    array([7], dtype=int8)
    """
    a, b = _bytes(a, "a"), _bytes(b, "b")
    out = allocate(result_shape(a, b), a.dtype)
    factor_a, factor_b, shift = over_common_shift(multiplier, right_shift)
    zero_a, zero_b = checks.pair(input_zero, "input_zero", -128, "(for a, for b)")
    zero, (low, high) = check_zero(output_zero, "output_zero", a.dtype), check_clamp(clamp, a.dtype)
    rounding = checks.choice(rounding, "rounding", RULES)
    a, b = np.broadcast_arrays(_centred(a, zero_a, "input_zero"), _centred(b, zero_b, "input_zero"))
    for where in tiles(out.shape, TILE_CELLS // 8):
        total = a[where] * factor_a + b[where] * factor_b
        out[where] = (round_product(total, shift, rounding) + zero).clip(low, high)
    return out


def over_common_shift(multiplier: ArrayLike, right_shift: ArrayLike) -> tuple[Any, Any, Any]:
    """Two scalings as (a's factor, b's factor, right_shift), over one power of two."""
    for name, value in ("multiplier", multiplier), ("right_shift", right_shift):
        if checks.array(value, name).size not in (1, 2):
            raise ValueError(f"{name} must be (for a, for b), but has shape {np.shape(value)}")
    factors, shifts = (np.resize(p, 2) for p in check_scaling(multiplier, right_shift, (2,)))
    if np.ptp(shifts) > MAX_SHIFT_GAP:
        raise ValueError(
            f"the two right_shift values may differ by at most {MAX_SHIFT_GAP}, not "
            f"{shifts.tolist()}: one input's scale is millions of times the other's"
        )
    factor_a, factor_b = factors << (shifts.max() - shifts)
    return factor_a, factor_b, shifts.max()


def quantized_avg_pool2d(
    x: ArrayLike,
    kernel: PairLike,
    *,
    zero_point: int = 0,
    rounding: str = "half_even",
    stride: PairLike | None = None,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    ceil_mode: bool = False,
    count_padding: bool = False,
    method: Method = "fast",
) -> Array:
    """`avg_pool2d` in integers. The result keeps the scale and the zero point of the input.

    >>> quantized_avg_pool2d(np.int8([[[[1], [2], [2], [3]]]]), (1, 2)).ravel().tolist()
    [2, 2]
    """
    x = checks.tensor(_bytes(x, "x"), "x", "nhwc")
    window = pool_window(x, kernel, stride, padding, dilation, ceil_mode)
    rounding = checks.choice(rounding, "rounding", RULES)
    divisors = pool_divisors(window, checks.flag(count_padding, "count_padding"))
    ones = allocate((1, *window.kernel, x.shape[3]), np.int8, "the kernel")
    ones.fill(1)
    sums = depthwise_conv2d(
        _centred(x, zero_point, "zero_point"),
        ones,
        stride=window.stride,
        padding=window.margins(),
        dilation=window.dilation,
        method=method,
    )
    sums = sums[:, : window.output[0], : window.output[1]]  # ceil_mode may drop a last window
    means: Array = divide(sums, divisors[:, :, None], rounding) + int(zero_point)
    return means.astype(x.dtype)


def _bytes(value: ArrayLike, name: str) -> Array:
    result = checks.array(value, name)
    if result.dtype not in (np.int8, np.uint8):
        raise TypeError(f"{name} must be int8 or uint8, not {result.dtype}; see quantize")
    require_size(result.shape, np.int16, f"{name}, less its zero point,")
    return result


def _centred(q: Array, zero_point: int, name: str) -> Array:
    """The distance of each value from the zero point, which needs nine bits."""
    zero = check_zero(zero_point, name, q.dtype)
    return np.subtract(q, zero, out=allocate(q.shape, np.int16), dtype=np.int16)


def _centred_layer(
    x: Array,
    w: ArrayLike,
    bias: ArrayLike | None,
    input_zero: int,
    weight_zero: ArrayLike,
    filter_axis: int,
) -> tuple[Array, Array, Array | None]:
    w = np.atleast_1d(_bytes(w, "w"))
    zeros = checks.integers(weight_zero, "weight_zero", w.dtype).astype(np.int16)
    if zeros.size != 1:
        zeros = checks.per_channel(zeros, "weight_zero", (w.shape[filter_axis],))
    centred_w = (w.swapaxes(filter_axis, -1) - zeros.ravel()).swapaxes(filter_axis, -1)
    bias = None if bias is None else checks.integers(bias, "bias", np.int32)
    return _centred(x, input_zero, "input_zero"), centred_w, bias
