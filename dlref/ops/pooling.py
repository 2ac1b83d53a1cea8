"""Pooling: the largest value, or the mean, of each window of each channel."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, PairLike
from dlref.core.memory import TILE_CELLS, allocate, require_size
from dlref.core.method import Method, run
from dlref.core.window import Padding, Window


def max_pool2d_loops(x: Array, window: Window, out: Array) -> None:
    """Padding takes no part: only real cells compete."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, _), (pad_left, _) = window.pads
    for image, out_y, out_x, channel in np.ndindex(out.shape):
        best = None
        for tap_y, tap_x in np.ndindex(window.kernel):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            if window.inside(in_y, in_x):
                value = x[image, in_y, in_x, channel]
                best = value if best is None else np.maximum(best, value)  # keeps a NaN
        out[image, out_y, out_x, channel] = best


def avg_pool2d_loops(x: Array, window: Window, count_padding: bool, out: Array) -> None:
    """The sum is never in doubt. The rules differ in which cells the divisor counts."""
    (stride_y, stride_x), (dilation_y, dilation_x) = window.stride, window.dilation
    (pad_top, pad_bottom), (pad_left, pad_right) = window.pads
    _, height, width, _ = x.shape
    for image, out_y, out_x, channel in np.ndindex(out.shape):
        total, divisor = out.dtype.type(0), 0
        for tap_y, tap_x in np.ndindex(window.kernel):
            in_y = out_y * stride_y + tap_y * dilation_y - pad_top
            in_x = out_x * stride_x + tap_x * dilation_x - pad_left
            if window.inside(in_y, in_x):
                total += x[image, in_y, in_x, channel]
                divisor += 1
            elif count_padding and in_y < height + pad_bottom and in_x < width + pad_right:
                divisor += 1  # padding counts, but not ceil mode's overhang beyond it
        out[image, out_y, out_x, channel] = total / divisor


def global_avg_pool_loops(x: Array, out: Array) -> None:
    """The window is the whole image."""
    count, height, width, channels = x.shape
    for image, channel in np.ndindex(count, channels):
        total: Any = np.float64(0)  # over a large image, a float32 sum would drift
        for in_y, in_x in np.ndindex(height, width):
            total += x[image, in_y, in_x, channel]
        out[image, 0, 0, channel] = total / (height * width)


def reduce_windows(combine: np.ufunc, neutral: Any, x: Array, window: Window, out: Array) -> None:
    """Combine down the columns, then along the rows: kh + kw passes in place of kh * kw."""
    band = TILE_CELLS // (x.shape[3] * window.stride[1])
    for where, block in window.blocks(x, band, out.dtype, neutral):
        rows, columns = out[where].shape[1:3]
        strips = _fold(combine, [block[:, taps] for taps in window.taps(0, rows)])
        _fold(combine, [strips[:, :, taps] for taps in window.taps(1, columns)], out[where])


def _fold(combine: np.ufunc, taps: list[Array], out: Array | None = None) -> Array:
    result: Array = combine(taps[0], taps[1], out=out) if len(taps) > 1 else taps[0]
    for tap in taps[2:]:
        combine(result, tap, out=result)
    if out is not None and result is not out:
        out[...] = result
    return result


def max_pool2d_fast(x: Array, window: Window, out: Array) -> None:
    """Pad with a value that can never win."""
    reduce_windows(np.maximum, dtypes.lowest(x.dtype), x, window, out)


def avg_pool2d_fast(x: Array, window: Window, count_padding: bool, out: Array) -> None:
    """Sum with zeros for padding, then divide each pixel by its own count."""
    reduce_windows(np.add, 0, x, window, out)
    divisors = pool_divisors(window, count_padding).astype(out.dtype)
    out /= divisors[0, 0] if divisors.min() == divisors.max() else divisors[:, :, None]


def global_avg_pool_fast(x: Array, out: Array) -> None:
    """Sum each column first, along whole rows at a time, and then the columns."""
    _, height, width, _ = x.shape
    wide = np.promote_types(out.dtype, np.float64)
    quick = np.promote_types(out.dtype, np.float32) if height <= 256 else wide  # long sums drift
    columns = x.sum(axis=1, keepdims=True, dtype=quick)
    if not np.isfinite(columns).all():  # the sum may have overflowed where the mean would not
        columns = x.sum(axis=1, keepdims=True, dtype=wide)
    out[...] = columns.sum(axis=2, keepdims=True, dtype=wide) / (height * width)


def pool_divisors(window: Window, count_padding: bool = False) -> Array:
    """What average pooling divides each of the (oh, ow) windows by."""
    return window.real_taps(0, count_padding)[:, None] * window.real_taps(1, count_padding)


def max_pool2d(
    x: ArrayLike,
    kernel: PairLike,
    *,
    stride: PairLike | None = None,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    ceil_mode: bool = False,
    method: Method = "fast",
) -> Array:
    """The largest real cell of each window: (n, h, w, c) to (n, oh, ow, c), in the same dtype.

    The stride is the kernel's size unless given.

    >>> max_pool2d([[[[-1], [-2]]]], (1, 2), stride=1, padding=(0, 1)).ravel().tolist()
    [-1, -1, -2]
    """
    x = checks.tensor(x, "x", "nhwc")
    window = pool_window(x, kernel, stride, padding, dilation, ceil_mode)
    out = allocate((len(x), *window.output, x.shape[3]), x.dtype)
    run(method, max_pool2d_loops, max_pool2d_fast, x, window, out)
    return out


def avg_pool2d(
    x: ArrayLike,
    kernel: PairLike,
    *,
    stride: PairLike | None = None,
    padding: Padding = "valid",
    dilation: PairLike = 1,
    ceil_mode: bool = False,
    count_padding: bool = False,
    method: Method = "fast",
) -> Array:
    """The mean of each window: (n, h, w, c) to (n, oh, ow, c), in floats.

    The stride is the kernel's size unless given. Padding is left out of the divisor unless
    `count_padding` is set; the overhang of `ceil_mode` is never counted.

    >>> avg_pool2d([[[[2], [4]]]], (1, 2), stride=1, padding=(0, 1)).ravel().tolist()
    [2.0, 3.0, 4.0]
    """
    x = checks.tensor(x, "x", "nhwc")
    window = pool_window(x, kernel, stride, padding, dilation, ceil_mode)
    count_padding = checks.flag(count_padding, "count_padding")
    arithmetic = dtypes.floating(x)
    out = allocate((len(x), *window.output, x.shape[3]), arithmetic.work)
    run(method, avg_pool2d_loops, avg_pool2d_fast, x, window, count_padding, out)
    return arithmetic.finish(out)


def global_avg_pool(x: ArrayLike, *, method: Method = "fast") -> Array:
    """The mean of each channel: (n, h, w, c) to (n, 1, 1, c), in floats.

    >>> global_avg_pool([[[[1, 10], [2, 30]]]]).tolist()
    [[[[1.5, 20.0]]]]
    """
    x = checks.tensor(x, "x", "nhwc")
    out = allocate((len(x), 1, 1, x.shape[3]), dtypes.floating(x).result)
    run(method, global_avg_pool_loops, global_avg_pool_fast, x, out)
    return out


def pool_window(
    x: Array,
    kernel: PairLike,
    stride: PairLike | None,
    padding: Padding,
    dilation: PairLike,
    ceil_mode: bool,
) -> Window:
    """A window for pooling `x`, in which every position covers at least one real cell."""
    stride = kernel if stride is None else stride
    window = Window(
        x.shape[1:3], kernel, stride=stride, padding=padding, dilation=dilation, ceil_mode=ceil_mode
    )
    require_size((len(x), *window.output, x.shape[3]), x.dtype)
    for axis, name in enumerate(("row", "column")):
        too_wide = max(window.pads[axis]) >= window.span[axis] + window.stride[axis]
        could_miss = max(window.pads[axis]) >= window.span[axis] or window.dilation[axis] > 1
        if too_wide or (could_miss and not window.real_taps(axis).all()):
            raise ValueError(
                f"a whole {name} of windows holds only padding and no real cell to pool: "
                f"{window}. Use less padding or dilation, or a larger kernel"
            )
    return window
