"""Convolution: each output is a bias plus one window of the input times one filter."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate, require_size
from dlref.core.method import Method, run
from dlref.core.window import Padding, Window
from dlref.ops.bias import add_bias_fast
from dlref.ops.depthwise import depthwise_conv2d_fast

MIN_GEMM_ROWS = 256  # BLAS repacks the weights on every call, which too few rows cannot repay


def conv2d_loops(
    x: Array, w: Array, bias: Array | None, window: Window, groups: int, out: Array
) -> None:
    """For each output cell, multiply its window by its filter and add everything up."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    filters_per_group, channels_per_group = len(w) // groups, w.shape[3]
    for image, out_y, out_x, out_c in np.ndindex(out.shape):
        first_channel = out_c // filters_per_group * channels_per_group
        total = 0
        for tap_y, tap_x, tap_c in np.ndindex(w.shape[1:]):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            value = window.read(x, image, in_y, in_x, first_channel + tap_c)  # 0 in the padding
            total += value * w[out_c, tap_y, tap_x, tap_c]
        out[image, out_y, out_x, out_c] = total if bias is None else total + bias[out_c]


def conv2d_fast(
    x: Array, w: Array, bias: Array | None, window: Window, groups: int, out: Array
) -> None:
    """im2col and a matrix product for each group, on one cache-sized band of pixels at a time."""
    filters = w.reshape(groups, len(w) // groups, -1).transpose(0, 2, 1)  # (group, tap, filter)
    band = max(2 * TILE_CELLS // (groups * max(filters.shape[1:])), MIN_GEMM_ROWS)
    for where, block in window.blocks(x, band, out.dtype):
        rows, result = patch_rows(window.patches(block), groups), out[where]
        np.matmul(rows, filters, out=result.reshape(-1, groups, filters.shape[2]).swapaxes(0, 1))
        if bias is not None:
            add_bias_fast(result, bias, result)


def patch_rows(patches: Array, groups: int) -> Array:
    """The im2col copy: from a view (n, y, x, tap_y, tap_x, c) to matrices (group, pixel, tap)."""
    count, rows, columns, kernel_h, kernel_w, channels = patches.shape
    view = patches.reshape(count, rows, columns, kernel_h, kernel_w, groups, -1)
    pixels = count * rows * columns
    if kernel_w * channels < min(columns, 16):  # short runs, as in RGB: copy along the rows instead
        return view.transpose(5, 3, 4, 6, 0, 1, 2).reshape(groups, -1, pixels).swapaxes(1, 2)
    return view.transpose(5, 0, 1, 2, 3, 4, 6).reshape(groups, pixels, -1)


def pointwise_fast(
    x: Array, w: Array, bias: Array | None, window: Window, groups: int, out: Array
) -> None:
    """A 1x1 window is one pixel, and in NHWC the pixels already are the rows of a matrix."""
    filters = w[:, 0, 0, :].T
    band = max(2 * TILE_CELLS // max(filters.shape), MIN_GEMM_ROWS)
    for where, block in window.blocks(x, band, out.dtype):
        pixels, result = block[:, :: window.stride[0], :: window.stride[1]], out[where]
        if pixels.flags.c_contiguous:  # one tall matrix, and so one call to BLAS
            np.matmul(pixels.reshape(-1, len(filters)), filters, out=result.reshape(-1, len(w)))
        else:
            np.matmul(pixels, filters, out=result)
        if bias is not None:
            add_bias_fast(result, bias, result)


def _one_channel_groups_fast(
    x: Array, w: Array, bias: Array | None, window: Window, groups: int, out: Array
) -> None:
    """Groups of one input channel are a depthwise convolution."""
    depthwise_conv2d_fast(x, w.swapaxes(0, 3), bias, window, out)


def conv2d(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    groups: int = 1,
    method: Method = "fast",
) -> Array:
    """Slide filters over a batch of images, without flipping them.

    x is (n, h, w, c), w is (out, kh, kw, c // groups), bias is (out,), and the result is
    (n, oh, ow, out). Integers alone give an exact int64 result.

    >>> x, w = np.reshape([1, 2, 3, 4], (1, 1, 4, 1)), np.ones((1, 1, 3, 1), int)
    >>> conv2d(x, w, stride=2, padding="same").ravel().tolist()
    [6, 7]
    """
    sums, arithmetic = conv2d_sums(x, w, bias, stride, padding, dilation, groups, method)
    return arithmetic.finish(sums)


def conv2d_sums(
    x: ArrayLike,
    w: ArrayLike,
    bias: ArrayLike | None,
    stride: PairLike,
    padding: Padding,
    dilation: PairLike,
    groups: int,
    method: Method,
) -> tuple[Array, dtypes.Arithmetic]:
    """`conv2d`, with its result still in the working dtype."""
    x = checks.tensor(x, "x", "nhwc")
    w = checks.tensor(w, "w", ("out", "kh", "kw", "in"))
    groups = checks.integer(groups, "groups", 1)
    _check_channels(x, w, groups)
    window = Window(x.shape[1:3], w.shape[1:3], stride=stride, padding=padding, dilation=dilation)
    shape = (len(x), *window.output, len(w))
    require_size(shape, dtypes.widest_float(x, w) or dtypes.FLOAT32)
    bias = None if bias is None else checks.per_channel(bias, "bias", w.shape[:1])
    arithmetic = dtypes.weighted_sum(x, w, bias)
    out = allocate(shape, arithmetic.work)
    if groups == 1:
        fast = pointwise_fast if window.kernel == (1, 1) else conv2d_fast
    else:
        fast = _one_channel_groups_fast if w.shape[3] == 1 else conv2d_fast
    run(method, conv2d_loops, fast, *arithmetic.layer(x, w, bias), window, groups, out)
    return out, arithmetic


def _check_channels(x: Array, w: Array, groups: int) -> None:
    if x.shape[3] != w.shape[3] * groups:
        x_advice, w_advice = "nchw_to_nhwc(x)", "convert_layout(w, 'OIHW', 'OHWI')"
        guesses = {
            (3, 1): f" They would fit if w is OIHW: pass {w_advice}.",
            (1, 3): f" They would fit if x is NCHW: pass {x_advice}.",
            (1, 1): f" They would fit as NCHW and OIHW: pass {x_advice} and {w_advice}.",
        }
        raise ValueError(
            f"x {x.shape} has {x.shape[3]} channels, but w {w.shape} with groups={groups} reads "
            f"{w.shape[3] * groups}. x must be (n, h, w, c) and w (out, kh, kw, c // groups)."
            + "".join(text for (a, b), text in guesses.items() if x.shape[a] == w.shape[b] * groups)
        )
    if len(w) % groups:
        raise ValueError(f"w {w.shape} has {len(w)} filters: not a multiple of groups={groups}")
