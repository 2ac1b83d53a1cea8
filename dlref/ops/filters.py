"""Image filters: an integer matrix slides over uint8 pixels, then the sums are scaled to fit."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import ArrayLike, DTypeLike

from dlref.core import checks, dtypes, rounding
from dlref.core.checks import Array
from dlref.core.memory import TILE_CELLS, allocate, cast, tiles
from dlref.core.method import Method, run
from dlref.core.window import Window
from dlref.ops.filter_matrix import (
    WHITE,
    accumulator_dtype,
    check_matrix,
    matrix_scale,
    narrowest,
    separate,
    sum_range,
)
from dlref.ops.padding import pad

STRIP_CELLS = 2**21
BORDERS = ("replicate", "constant", "undefined")
DIVISIONS = ("exact", "float_reciprocal")
RESULT_DTYPES = ("uint8", "int8", "uint16", "int16", "int32")


def filter2d_loops(
    image: Array, matrix: Array, window: Window, border: str, border_value: int, out: Array
) -> None:
    """The sums, before any scaling. `image` is a batch of one, (1, h, w, c)."""
    (radius_y, _), (radius_x, _) = window.pads  # zero when the border is undefined
    height, width = window.size
    for _, out_y, out_x, channel in np.ndindex(out.shape):
        total = 0
        for tap_y, tap_x in np.ndindex(matrix.shape):
            in_y, in_x = out_y + tap_y - radius_y, out_x + tap_x - radius_x
            if border == "replicate":
                in_y, in_x = min(max(in_y, 0), height - 1), min(max(in_x, 0), width - 1)
            total += window.read(image, 0, in_y, in_x, channel, border_value) * matrix[tap_y, tap_x]
        out[0, out_y, out_x, channel] = total


def one_pass(plane: Array, matrix: Array, step: int = 4) -> Array:
    """The sums over a padded (h, w) plane of floats, as matrix products that each give `step` rows.

    Copy every row of pixels kw times, shifted left by 0, 1, 2 and so on. An output row is then the
    flattened matrix times kh * kw consecutive copies, and the next one starts kw copies later.
    """
    kernel_h, kernel_w = matrix.shape
    height, width = len(plane) - kernel_h + 1, plane.shape[1] - kernel_w + 1
    step, (down, across) = min(step, height), plane.strides
    shifted = as_strided(plane, (len(plane), kernel_w, width), (down, across, across))
    shifted = shifted.reshape(-1, width)
    staircase = np.zeros((step, (step + kernel_h - 1) * kernel_w), plane.dtype)
    for row in range(step):
        staircase[row, row * kernel_w :][: matrix.size] = matrix.ravel()
    depth, out = staircase.shape[1], np.empty_like(plane, shape=(height, width))
    strides = (step * kernel_w * shifted.strides[0], *shifted.strides)
    groups = as_strided(shifted, (height // step, depth, width), strides)
    np.matmul(staircase, groups, out=out[: len(groups) * step].reshape(-1, step, width))
    if height % step:  # the rows left over, with some done twice
        np.matmul(staircase, shifted[-depth:], out=out[-step:])
    return out


def two_passes(plane: Array, column: Array, row: Array) -> Array:
    """The same sums for the matrix column x row, with kh + kw taps in place of kh * kw."""
    down_the_columns = one_pass(plane, column[:, None])
    return one_pass(down_the_columns.T, row[:, None], step=16).T


def filter2d_fast(
    image: Array, matrix: Array, window: Window, border: str, border_value: int, out: Array
) -> None:
    """Band by band, in floats wide enough to be exact, and in two passes if the matrix allows."""
    if border == "replicate":
        image = pad(image, [(0, 0), *window.pads, (0, 0)], mode="edge")
        window = Window(image.shape[1:3], window.kernel)
    factors = separate(matrix)
    # One pass copies each band kw times, and the copies must stay in the cache too.
    band = TILE_CELLS if factors else TILE_CELLS * 32 // max(matrix.size, 64)
    work = dtypes.exact(bound=lambda: WHITE * int(np.abs(matrix).sum()), blas=True).work
    for channel in range(image.shape[3]):
        for where, block in window.blocks(image[..., channel, None], band, work, border_value):
            plane = block[0, :, :, 0]
            sums = two_passes(plane, *factors) if factors else one_pass(plane, matrix)
            out[..., channel][where] = sums


def scale_down(sums: Array, scale: int, division: str) -> Array:
    """Sums divided by the scale, with the fraction cut off."""
    if scale == 1:
        return sums
    if division == "float_reciprocal":  # NEON has no integer division
        product: Array = sums.astype(np.float32) * (np.float32(1) / np.float32(scale))
        return product.astype(np.int32)
    if scale > np.iinfo(sums.dtype).max:
        sums = sums.astype(np.int64)
    return rounding.divide(sums, scale, "floor" if sums.dtype.kind == "u" else "toward_zero")


def filter2d(
    image: ArrayLike,
    matrix: ArrayLike,
    *,
    scale: int | None = None,
    border: str = "replicate",
    border_value: int = 0,
    dtype: DTypeLike | None = None,
    division: str = "exact",
    method: Method = "fast",
) -> Array:
    """Correlate a uint8 image, (h, w) or (h, w, c), with an integer matrix of odd sides.

    Sums are divided by `scale` (None or 0: `matrix_scale`) toward zero, and saturated to `dtype`
    (None: the narrowest of uint8, int16 and int32 that loses nothing). `border` is "replicate",
    "constant", or "undefined", which returns only the pixels whose window lies inside the image.
    `division="float_reciprocal"` matches Arm's NEON kernels bit for bit.

    >>> filter2d([[0, 30, 90]], [[1, 1, 1]]).tolist()
    [[10, 40, 70]]
    """
    pixels, matrix = _check_image(image), check_matrix(matrix)
    if matrix.shape[0] % 2 == 0 or matrix.shape[1] % 2 == 0:
        raise ValueError(f"matrix must have odd sides, so that it has a centre, not {matrix.shape}")
    scale = filter_scale(matrix, scale)
    border = checks.choice(border, "border", BORDERS)
    fill = int(checks.fill_value(border_value, "border_value", pixels.dtype))
    division = checks.choice(division, "division", DIVISIONS)
    accumulator, (low, high) = accumulator_dtype(matrix), sum_range(matrix)
    if dtype is None:
        dtype = narrowest(-(-low // scale), high // scale, np.uint8, np.int16, np.int32)
    dtype = checks.dtype(dtype, RESULT_DTYPES)
    padding = "valid" if border == "undefined" else "same"
    window = Window(pixels.shape[:2], matrix.shape, padding=padding)
    batch = pixels.reshape(1, *window.size, -1)
    out = allocate((1, *window.output, batch.shape[3]), dtype)
    for rows, strip, part in _strips(batch, window):
        sums = allocate(out[:, rows].shape, accumulator)
        run(method, filter2d_loops, filter2d_fast, strip, matrix, part, border, fill, sums)
        for where in tiles(sums.shape):
            out[:, rows][where] = rounding.saturate(scale_down(sums[where], scale, division), dtype)
    return out.reshape(*window.output, *pixels.shape[2:])


def _strips(image: Array, window: Window) -> Iterator[tuple[slice, Array, Window]]:
    """Some output rows, the rows that they read, and their window: so the wide sums stay few."""
    height = max(STRIP_CELLS // image[0, 0].size, window.kernel[0])
    for (rows,) in tiles(window.output[:1], height):
        start, stop = window.reach(0, rows)
        strip = image[:, max(start, 0) : stop]
        pads = (max(-start, 0), max(stop - window.size[0], 0)), window.pads[1]
        yield rows, strip, Window(strip.shape[1:3], window.kernel, padding=pads)


def filter_scale(matrix: ArrayLike, scale: int | None) -> int:
    """The divisor that `filter2d` uses for this `scale` argument."""
    given = 0 if scale is None else checks.integer(scale, "scale", 0, 2**32 - 1)
    return given or matrix_scale(matrix)


def _check_image(image: ArrayLike) -> Array:
    image = checks.array(image, "image")
    if image.ndim not in (2, 3) or image.size == 0:
        raise ValueError(f"image must be (h, w) or (h, w, c) and not empty, but is {image.shape}")
    return cast(checks.integers(image, "image", np.uint8), np.uint8)
