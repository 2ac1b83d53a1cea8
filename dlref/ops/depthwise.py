"""Depthwise convolution: each channel has its own filters, and channels never mix."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate, require_size
from dlref.core.method import Method, run
from dlref.core.window import Padding, Window
from dlref.ops.bias import add_bias_fast

LONG_RUN = 64  # cells: on shorter runs, NumPy spends more time starting its loop than in it


def depthwise_conv2d_loops(
    x: Array, w: Array, bias: Array | None, window: Window, out: Array
) -> None:
    """A convolution with no loop over input channels: each output reads exactly one."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    multiplier = w.shape[3] // x.shape[3]
    for image, out_y, out_x, out_c in np.ndindex(out.shape):
        in_c = out_c // multiplier
        total = 0
        for tap_y, tap_x in np.ndindex(window.kernel):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            total += window.read(x, image, in_y, in_x, in_c) * w[0, tap_y, tap_x, out_c]
        out[image, out_y, out_x, out_c] = total if bias is None else total + bias[out_c]


def depthwise_conv2d_fast(
    x: Array, w: Array, bias: Array | None, window: Window, out: Array
) -> None:
    """Multiply and add long runs of cells, tap by tap, on one cache-sized band at a time."""
    channels, multiplier = w.shape[3], w.shape[3] // x.shape[3]
    cells = TILE_CELLS * 25 // max(w.size // channels, 25)  # large kernels need smaller bands
    for where, block in window.blocks(x, cells // channels, out.dtype):
        if multiplier > 1:
            block = block.repeat(multiplier, axis=3)
        result = out[where]
        if channels * (window.stride[1] - 1) >= LONG_RUN:  # a pixel's channels are run enough
            np.einsum("nyxijc,ijc->nyxc", window.patches(block), w[0], out=result)
        else:
            _whole_rows(block, w, window, result)
        if bias is not None:
            add_bias_fast(result, bias, result)


def _whole_rows(block: Array, w: Array, window: Window, out: Array) -> None:
    """With a window at every column, width and channels merge into one long run, k, with no copy.

    Under a stride, it is cheaper to compute the columns between and drop them than to gather.
    """
    taps = window.patches(block, stride=(window.stride[0], 1)).transpose(0, 1, 3, 4, 2, 5)
    count, rows, kernel_h, kernel_w, columns, channels = taps.shape
    taps = taps.reshape(count, rows, kernel_h, kernel_w, -1)
    weights = w[0, :, :, None, :].repeat(columns, axis=2).reshape(kernel_h, kernel_w, -1)
    sums = out if columns == out.shape[2] else np.empty((count, rows, columns, channels), out.dtype)
    np.einsum("nyijk,ijk->nyk", taps, weights, out=sums.reshape(count, rows, -1))
    if sums is not out:
        out[...] = sums[:, :, :: window.stride[1]]


def depthwise_conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    method: Method = "fast",
) -> Array:
    """Filter each channel by itself.

    x is (n, h, w, c), w is (1, kh, kw, c * multiplier), and the result is
    (n, oh, ow, c * multiplier). Output channel j reads input channel j // multiplier.

    >>> depthwise_conv2d([[[[1, 10], [2, 20]]]], [[[[1, 1], [1, -1]]]]).ravel().tolist()
    [3, -10]
    """
    sums, arithmetic = depthwise_conv2d_sums(x, w, bias, stride, padding, dilation, method)
    return arithmetic.finish(sums)


def depthwise_conv2d_sums(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None,
    stride: PairLike,
    padding: Padding,
    dilation: PairLike,
    method: Method,
) -> tuple[Array, dtypes.Arithmetic]:
    """`depthwise_conv2d`, with its result still in the working dtype."""
    x, w = checks.tensor(x, "x", "nhwc"), check_depthwise_weights(w)
    if w.shape[3] % x.shape[3]:
        fits_nchw = w.shape[3] % x.shape[1] == 0
        raise ValueError(
            f"w {w.shape} has {w.shape[3]} filters, which is not a multiple of the "
            f"{x.shape[3]} channels of x {x.shape}"
            + (". They would fit if x is NCHW: pass nchw_to_nhwc(x)" if fits_nchw else "")
        )
    window = Window(x.shape[1:3], w.shape[1:3], stride=stride, padding=padding, dilation=dilation)
    shape = (len(x), *window.output, w.shape[3])
    require_size(shape, dtypes.widest_float(x, w) or dtypes.FLOAT32)
    bias = None if bias is None else checks.per_channel(bias, "bias", w.shape[3:])
    arithmetic = dtypes.weighted_sum(x, w, bias, out_axis=3)
    out = allocate(shape, arithmetic.work)
    operands = arithmetic.layer(x, w, bias)
    run(method, depthwise_conv2d_loops, depthwise_conv2d_fast, *operands, window, out)
    return out, arithmetic


def check_depthwise_weights(w: ArrayLike) -> Array:
    """Weights of shape (1, kh, kw, c * multiplier)."""
    w = checks.tensor(w, "w", ("1", "kh", "kw", "c * multiplier"))
    if len(w) != 1:
        advice = "If it is TensorFlow's (kh, kw, c, multiplier), pass w.reshape(1, kh, kw, -1)"
        if w.shape[1] == 1:
            advice = "It would fit as PyTorch's OIHW: pass convert_layout(w, 'OIHW', 'IHWO')"
        raise ValueError(f"w must be (1, kh, kw, c * multiplier), not {w.shape}. {advice}")
    return w
