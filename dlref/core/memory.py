"""Allocate within the size limit, work in pieces that fit the cache, and honour `out=`."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dlref.core.checks import Array, Shape, require_fit

LIMIT_BYTES = 4 * 2**30
TILE_CELLS = 2**17  # half a megabyte of float32: a tile and its result stay in a level-2 cache


def require_size(shape: Shape, dtype: DTypeLike, name: str = "the result") -> None:
    """Raise if an array of this shape would be over the limit."""
    if len(shape) > 64:
        raise ValueError(f"{name} would have a shape of {len(shape)} axes; NumPy allows 64")
    # An empty array needs no bytes, but NumPy still cannot describe absurdly long axes.
    size = (math.prod(shape) or math.prod(filter(None, shape))) * np.dtype(dtype).itemsize
    if size > LIMIT_BYTES:
        raise ValueError(
            f"{name} would have shape {shape} and take {size // 2**20:,} MiB of {np.dtype(dtype)}; "
            "the limit is 4 GiB. Check the sizes, or work on smaller pieces"
        )


def allocate(shape: Shape, dtype: DTypeLike, name: str = "the result") -> Array:
    """An uninitialised array, if it is within the limit."""
    require_size(shape, dtype, name)
    try:
        return np.empty(shape, dtype)
    except MemoryError:
        raise MemoryError(f"no memory is left for {name}, of shape {shape}") from None


def cast(x: Array, dtype: DTypeLike) -> Array:
    """`x` itself if it has this dtype, otherwise a converted copy."""
    if x.dtype == dtype:
        return x
    copy = allocate(x.shape, dtype, "a converted copy")
    with np.errstate(over="ignore"):
        copy[...] = x
    return copy


def tiles(shape: Shape, cells: int = TILE_CELLS) -> Iterator[tuple[slice, ...]]:
    """Cut a shape into pieces of at most `cells` cells, each one unbroken run in memory.

    >>> [(rows.start, rows.stop) for rows, columns in tiles((5, 4), cells=8)]
    [(0, 2), (2, 4), (4, 5)]
    """
    if 0 < math.prod(shape) <= cells:
        return iter([tuple([slice(0, size) for size in shape])])
    cuts = []
    for size in reversed(shape):
        step = max(1, min(size, cells))
        cuts.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
        cells //= max(size, 1)
    return itertools.product(*reversed(cuts))


def check_out(out: Any, shape: Shape, dtype: np.dtype[Any]) -> None:
    """Raise unless `out` is None, or an array that can take a result of this shape and kind."""
    if out is None:
        return
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
    if out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
    if not out.flags.writeable:
        raise ValueError("out is read-only; pass a copy, or leave out= away")
    if out.dtype != dtype and out.dtype.kind not in ("f" if dtype.kind == "f" else "iuf"):
        raise TypeError(f"out is {out.dtype}, which cannot hold a {dtype} result")


def workspace(out: Array | None, shape: Shape, dtype: np.dtype[Any]) -> Array:
    """Where a single ufunc may write: `out` itself if it has the dtype, otherwise a new array.

    A ufunc copes with `out` overlapping its input. A kernel of several passes does not.
    """
    check_out(out, shape, dtype)
    return out if out is not None and out.dtype == dtype else allocate(shape, dtype)


def deliver(result: Array, out: Array | None) -> Array:
    """The result, copied into `out` if there is one. On an error `out` is left as it was."""
    if out is None or out is result:
        return result
    check_out(out, result.shape, result.dtype)
    if out.dtype.kind in "iu":
        require_fit(result, out.dtype, "the result for out")
    with np.errstate(over="ignore"):
        out[...] = result
    return out
