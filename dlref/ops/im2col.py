"""im2col lays every window out as one row, so that a convolution becomes a matrix product."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate, cast
from dlref.core.method import Method, run
from dlref.core.window import Padding, Window
from dlref.ops.layout import ORDERS


def column_of(tap_y: int, tap_x: int, channel: int, patch: Sequence[int], order: str) -> int:
    """Where one cell of a (kh, kw, c) patch goes in the patch's row."""
    kernel_h, kernel_w, channels = patch
    if order == "hwc":
        return (tap_y * kernel_w + tap_x) * channels + channel
    return (channel * kernel_h + tap_y) * kernel_w + tap_x


def im2col_loops(
    x: Array, window: Window, order: str, pad_value: Any, bias_value: Any, out: Array
) -> None:
    """One row for each output pixel, one column for each cell of its window."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    patch = (*window.kernel, x.shape[3])
    for image, out_y, out_x in np.ndindex(len(x), *window.output):
        row = out_y * window.output[1] + out_x
        for tap_y, tap_x, channel in np.ndindex(patch):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            column = column_of(tap_y, tap_x, channel, patch, order)
            out[image, row, column] = window.read(x, image, in_y, in_x, channel, pad_value)
        if bias_value is not None:
            out[image, row, -1] = bias_value


def im2col_fast(
    x: Array, window: Window, order: str, pad_value: Any, bias_value: Any, out: Array
) -> None:
    """View the input as windows and the output as windows, then copy one view to the other."""
    target = _as_patches(out, window, x.shape[3], order)
    for where, block in window.blocks(x, TILE_CELLS // x.shape[3], x.dtype, pad_value):
        target[where] = window.patches(block)
    if bias_value is not None:
        out[..., -1] = bias_value


def _as_patches(columns: Array, window: Window, channels: int, order: str) -> Array:
    """A view of an im2col matrix as (n, out_y, out_x, tap_y, tap_x, c)."""
    cells = columns[..., : math.prod(window.kernel) * channels]
    if order == "hwc":
        return cells.reshape(len(cells), *window.output, *window.kernel, channels)
    return np.moveaxis(cells.reshape(len(cells), *window.output, channels, *window.kernel), 3, 5)


def im2col(
    x: ArrayLike,
    kernel: PairLike,
    *,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    ceil_mode: bool = False,
    order: str = "hwc",
    pad_value: float = 0,
    bias_value: float | None = None,
    method: Method = "fast",
) -> Array:
    """Copy each window into a row: (n, h, w, c) to (n, oh*ow, kh*kw*c).

    Columns run in `order`: "hwc", or "chw" as in Arm's library and PyTorch. A `bias_value` adds a
    last column of that value.

    >>> im2col(np.arange(6).reshape(1, 2, 3, 1), 2, bias_value=1).tolist()
    [[[0, 1, 3, 4, 1], [1, 2, 4, 5, 1]]]
    """
    x = checks.tensor(x, "x", "nhwc")
    window = Window(
        x.shape[1:3], kernel, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode
    )
    order = checks.choice(order, "order", ORDERS)
    fill, one = check_fills(pad_value, bias_value, x.dtype)
    columns = math.prod(window.kernel) * x.shape[3] + (one is not None)
    out = allocate((len(x), math.prod(window.output), columns), x.dtype)
    run(method, im2col_loops, im2col_fast, x, window, order, fill, one, out)
    return out


def check_fills(pad_value: float, bias_value: float | None, dtype: dtypes.DType) -> tuple[Any, Any]:
    """The two constants that an im2col writes, in the matrix's dtype."""
    one = None if bias_value is None else checks.fill_value(bias_value, "bias_value", dtype)
    return checks.fill_value(pad_value, "pad_value", dtype), one


def weights_matrix_loops(w: Array, bias: Array | None, order: str, out: Array) -> None:
    """One column for each filter. Its rows follow the order of im2col's columns."""
    for out_c in range(len(w)):
        for tap_y, tap_x, channel in np.ndindex(w.shape[1:]):
            row = column_of(tap_y, tap_x, channel, w.shape[1:], order)
            out[row, out_c] = w[out_c, tap_y, tap_x, channel]
        if bias is not None:
            out[-1, out_c] = bias[out_c]


def weights_matrix_fast(w: Array, bias: Array | None, order: str, out: Array) -> None:
    """Flatten each filter, and stand it on end."""
    filters = w if order == "hwc" else w.transpose(0, 3, 1, 2)
    out[: w[0].size] = filters.reshape(len(w), -1).T
    if bias is not None:
        out[-1] = bias


def weights_matrix(
    w: ArrayLike, bias: ArrayLike | None = None, *, order: str = "hwc", method: Method = "fast"
) -> Array:
    """The right-hand side for `im2col(x, ...) @ ...`: (out, kh, kw, in) to (kh*kw*in, out).

    A bias becomes a last row, which meets im2col's bias column.

    >>> weights_matrix(np.arange(4).reshape(2, 1, 2, 1), [10, 20]).tolist()
    [[0, 2], [1, 3], [10, 20]]
    """
    w = checks.tensor(w, "w", ("out", "kh", "kw", "in"))
    bias = None if bias is None else checks.per_channel(bias, "bias", w.shape[:1])
    dtype = w.dtype if bias is None else dtypes.common(w, bias)
    out = allocate((w[0].size + (bias is not None), len(w)), dtype)
    order = checks.choice(order, "order", ORDERS)
    run(method, weights_matrix_loops, weights_matrix_fast, w, bias, order, out)
    return out


def col2im_loops(columns: Array, window: Window, order: str, out: Array) -> None:
    """im2col's loops with the copy turned round. `out` starts at zero, and overlaps add up."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    patch = (*window.kernel, out.shape[3])
    for image, out_y, out_x in np.ndindex(len(out), *window.output):
        row = out_y * window.output[1] + out_x
        for tap_y, tap_x, channel in np.ndindex(patch):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            if window.inside(in_y, in_x):
                column = column_of(tap_y, tap_x, channel, patch, order)
                out[image, in_y, in_x, channel] += columns[image, row, column]


def col2im_fast(columns: Array, window: Window, order: str, out: Array) -> None:
    """Within one tap no two windows share a cell, so a whole tap can be added at once."""
    patches = _as_patches(columns, window, out.shape[3], order)
    for tap_y, tap_x in np.ndindex(window.kernel):
        (out_ys, in_ys), (out_xs, in_xs) = window.landing(0, tap_y), window.landing(1, tap_x)
        out[:, in_ys, in_xs] += patches[:, out_ys, out_xs, tap_y, tap_x]


def col2im(
    columns: ArrayLike,
    shape: Sequence[int],
    kernel: PairLike,
    *,
    stride: PairLike = 1,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    ceil_mode: bool = False,
    order: str = "hwc",
    method: Method = "fast",
) -> Array:
    """Add each cell of an im2col matrix back where it came from, in a tensor of `shape`.

    (n, oh*ow, kh*kw*c) to (n, h, w, c). It undoes im2col only where windows do not overlap.

    >>> col2im([[[1, 2], [2, 3]]], (1, 1, 3, 1), (1, 2)).ravel().tolist()
    [1, 4, 3]
    """
    columns = checks.tensor(columns, "columns", ("n", "oh*ow", "kh*kw*c"))
    shape = checks.dimensions(shape, "shape")
    if len(shape) != 4:
        raise ValueError(f"shape must be the image's (n, h, w, c), not {shape}")
    window = Window(
        shape[1:3], kernel, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode
    )
    taps = math.prod(window.kernel)
    expected = (shape[0], math.prod(window.output), taps * shape[3])
    if columns.shape != expected:
        raise ValueError(
            f"columns has shape {columns.shape}, but im2col of {shape} with this window gives "
            f"{expected}, without a bias column"
        )
    order = checks.choice(order, "order", ORDERS)
    arithmetic = dtypes.exact(columns, bound=lambda: dtypes.magnitude(columns) * taps)
    out = allocate(shape, arithmetic.work)
    out.fill(0)
    run(method, col2im_loops, col2im_fast, cast(columns, out.dtype), window, order, out)
    return arithmetic.finish(out)
