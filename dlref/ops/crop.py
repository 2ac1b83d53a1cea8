"""Crop: copy a rectangle out of each image."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import allocate
from dlref.core.method import Method, run


def crop_loops(x: Array, top: int, left: int, out: Array) -> None:
    """Each output cell is the input cell `top` rows down and `left` columns along."""
    for image, out_y, out_x, channel in np.ndindex(out.shape):
        out[image, out_y, out_x, channel] = x[image, top + out_y, left + out_x, channel]


def crop_fast(x: Array, top: int, left: int, out: Array) -> None:
    """Each row of the rectangle is one run in memory, which NumPy copies whole."""
    _, height, width, _ = out.shape
    out[...] = x[:, top : top + height, left : left + width]


def crop(
    x: ArrayLike, *, top: int, left: int, height: int, width: int, method: Method = "fast"
) -> Array:
    """A rectangle that lies wholly inside the image: (n, h, w, c) to (n, height, width, c).

    >>> crop(np.arange(6).reshape(1, 2, 3, 1), top=1, left=1, height=1, width=2).ravel().tolist()
    [4, 5]
    """
    x = checks.tensor(x, "x", "nhwc")
    top, left = checks.integer(top, "top", 0), checks.integer(left, "left", 0)
    height, width = checks.integer(height, "height", 1), checks.integer(width, "width", 1)
    for name, end, axis in ("top + height", top + height, 1), ("left + width", left + width, 2):
        if end > x.shape[axis]:
            fits_nchw = top + height <= x.shape[2] and left + width <= x.shape[3]
            raise ValueError(
                f"the crop is out of range: {name} is {end}, but x {x.shape} allows at most "
                f"{x.shape[axis]}"
                + (". It would fit if x is NCHW: pass nchw_to_nhwc(x)" if fits_nchw else "")
            )
    out = allocate((len(x), height, width, x.shape[3]), x.dtype)
    run(method, crop_loops, crop_fast, x, top, left, out)
    return out
