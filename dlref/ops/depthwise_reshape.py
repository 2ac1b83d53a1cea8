"""Arm's route to a depthwise convolution: one small matrix-vector product for each channel."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate
from dlref.core.method import Method, run
from dlref.core.window import Padding, Window
from dlref.ops.depthwise import check_depthwise_weights
from dlref.ops.im2col import check_fills


def depthwise_weights_matrix_loops(w: Array, bias: Array | None, out: Array) -> None:
    """Each channel's filter becomes one row, with its bias at the end."""
    _, kernel_h, kernel_w, channels = w.shape
    for channel in range(channels):
        for tap_y, tap_x in np.ndindex(kernel_h, kernel_w):
            out[channel, tap_y * kernel_w + tap_x] = w[0, tap_y, tap_x, channel]
        if bias is not None:
            out[channel, -1] = bias[channel]


def depthwise_weights_matrix_fast(w: Array, bias: Array | None, out: Array) -> None:
    """The weights already are a (tap, channel) matrix, so this is a transpose."""
    taps = w.shape[1] * w.shape[2]
    out[:, :taps] = w.reshape(taps, -1).T
    if bias is not None:
        out[:, -1] = bias


def depthwise_weights_matrix(
    w: ArrayLike, bias: ArrayLike | None = None, *, method: Method = "fast"
) -> Array:
    """One row for each filter: (1, kh, kw, c) to (c, kh*kw), with the bias as a last column.

    The bias must have the weights' dtype, and 8-bit weights cannot carry one.

    >>> depthwise_weights_matrix([[[[1, 10], [2, 20]]]], [3, 30]).tolist()
    [[1, 2, 3], [10, 20, 30]]
    """
    w = check_depthwise_weights(w)
    if bias is not None:
        bias = checks.per_channel(bias, "bias", w.shape[3:])
        if w.itemsize == 1:
            raise TypeError(
                f"{w.dtype} weights cannot carry a bias: a quantised bias is int32, on another "
                "scale. Leave it out here, and add it to the accumulators"
            )
        if bias.dtype != w.dtype:
            raise TypeError(
                f"bias is {bias.dtype}, but it shares a row with w, which is {w.dtype}; convert it"
            )
    out = allocate((w.shape[3], w.shape[1] * w.shape[2] + (bias is not None)), w.dtype)
    run(method, depthwise_weights_matrix_loops, depthwise_weights_matrix_fast, w, bias, out)
    return out


def depthwise_im2col_loops(
    x: Array, window: Window, pad_value: Any, bias_value: Any, out: Array
) -> None:
    """A separate im2col matrix for each output channel, from the one input channel it reads."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    multiplier = out.shape[1] // x.shape[3]
    for image, out_c, out_y, out_x in np.ndindex(*out.shape[:2], *window.output):
        row, in_c = out_y * window.output[1] + out_x, out_c // multiplier
        for tap_y, tap_x in np.ndindex(window.kernel):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            column = tap_y * window.kernel[1] + tap_x
            out[image, out_c, row, column] = window.read(x, image, in_y, in_x, in_c, pad_value)
        if bias_value is not None:
            out[image, out_c, row, -1] = bias_value


def depthwise_im2col_fast(
    x: Array, window: Window, pad_value: Any, bias_value: Any, out: Array
) -> None:
    """Copy one tap of every window at a time. Broadcasting repeats it for the multiplier."""
    count, channels, multiplier = len(x), x.shape[3], out.shape[1] // x.shape[3]
    target = out.reshape(count, channels, multiplier, *window.output, out.shape[3])
    for (images, rows, columns), block in window.blocks(x, TILE_CELLS // 4, x.dtype, pad_value):
        block = np.ascontiguousarray(block.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)  # as NCHW
        planes = window.patches(block).transpose(3, 4, 0, 5, 1, 2)  # (tap_y, tap_x, n, c, y, x)
        for column, tap in enumerate(np.ndindex(window.kernel)):
            target[images, :, :, rows, columns, column] = planes[tap][:, :, None]
    if bias_value is not None:
        out[..., -1] = bias_value


def depthwise_im2col(
    x: ArrayLike,
    kernel: PairLike,
    *,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    depth_multiplier: int = 1,
    pad_value: float = 0,
    bias_value: float | None = None,
    method: Method = "fast",
) -> Array:
    """An im2col matrix for each channel: (n, h, w, c) to (n, c*depth_multiplier, oh*ow, kh*kw).

    A `bias_value` adds a last column of that value. Pad quantised input with its zero point.

    >>> depthwise_im2col([[[[1, 10], [2, 20], [3, 30]]]], (1, 2)).tolist()
    [[[[1, 2], [2, 3]], [[10, 20], [20, 30]]]]
    """
    x = checks.tensor(x, "x", "nhwc")
    window = Window(x.shape[1:3], kernel, stride=stride, padding=padding, dilation=dilation)
    channels = x.shape[3] * checks.integer(depth_multiplier, "depth_multiplier", 1)
    fill, one = check_fills(pad_value, bias_value, x.dtype)
    columns = math.prod(window.kernel) + (one is not None)
    out = allocate((len(x), channels, math.prod(window.output), columns), x.dtype)
    run(method, depthwise_im2col_loops, depthwise_im2col_fast, x, window, fill, one, out)
    return out
