"""Concatenation joins tensors along one axis, and split takes them apart again."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, dtypes
from dlref.core.checks import Array, Shape
from dlref.core.memory import allocate
from dlref.core.method import Method, run


def concat_loops(arrays: list[Array], axis: int, out: Array) -> None:
    """Each piece keeps its coordinates, except on `axis`, where it starts after the one before."""
    start = 0
    for piece in arrays:
        for index in np.ndindex(piece.shape):
            moved = (*index[:axis], start + index[axis], *index[axis + 1 :])
            out[moved] = piece[index]
        start += piece.shape[axis]


def concat_fast(arrays: list[Array], axis: int, out: Array) -> None:
    """NumPy has this very operation."""
    np.concatenate(arrays, axis, out=out)


def concat(arrays: Sequence[ArrayLike], *, axis: int = -1, method: Method = "fast") -> Array:
    """Join tensors in the order given, by default along their channels.

    >>> concat([[[1], [2]], [[10, 11], [20, 21]]]).tolist()
    [[1, 10, 11], [2, 20, 21]]
    """
    if not isinstance(arrays, list | tuple):
        raise TypeError(f"arrays must be a list or tuple of arrays, not {type(arrays).__name__}")
    if not arrays:
        raise ValueError("arrays is empty; concat needs at least one")
    pieces = [checks.array(piece, f"arrays[{number}]") for number, piece in enumerate(arrays)]
    first = pieces[0].shape
    axis = checks.axis(axis, first)
    for number, piece in enumerate(pieces):
        if piece.ndim != len(first) or _resized(piece.shape, axis, first[axis]) != first:
            fits_nchw = piece.ndim == 4 and _resized(piece.shape, 1, 0) == _resized(first, 1, 0)
            raise ValueError(
                f"arrays[{number}] has shape {piece.shape} and arrays[0] has {first}, but they may "
                f"differ only on axis {axis}"
                + (". They would fit on axis=1, the channels of NCHW" if fits_nchw else "")
            )
    length = sum(piece.shape[axis] for piece in pieces)
    out = allocate(_resized(first, axis, length), dtypes.common(*pieces))
    for number, piece in enumerate(pieces):
        if out.dtype == np.float16 and piece.dtype.kind in "iu":  # a large integer would become inf
            largest = dtypes.magnitude(piece)
            checks.fill_value(largest, f"the largest magnitude in arrays[{number}]", out.dtype)
    run(method, concat_loops, concat_fast, pieces, axis, out)
    return out


def split_loops(x: Array, axis: int, out: list[Array]) -> None:
    """concat's loops, with the copy turned round."""
    start = 0
    for piece in out:
        for index in np.ndindex(piece.shape):
            moved = (*index[:axis], start + index[axis], *index[axis + 1 :])
            piece[index] = x[moved]
        start += piece.shape[axis]


def split_fast(x: Array, axis: int, out: list[Array]) -> None:
    """Copy one slice for each piece."""
    start = 0
    for piece in out:
        piece.swapaxes(0, axis)[...] = x.swapaxes(0, axis)[start : start + piece.shape[axis]]
        start += piece.shape[axis]


def split(
    x: ArrayLike, sizes: Sequence[int], *, axis: int = -1, method: Method = "fast"
) -> list[Array]:
    """Cut a tensor into copies with these lengths, by default along its channels.

    >>> [piece.tolist() for piece in split([[1, 10, 11], [2, 20, 21]], [1, 2])]
    [[[1], [2]], [[10, 11], [20, 21]]]
    """
    x = checks.array(x, "x")
    axis = checks.axis(axis, x.shape)
    if not checks.is_sequence(sizes):
        raise TypeError(f"sizes must list the length of every piece, as in [2, 2], not {sizes!r}")
    sizes = checks.dimensions(sizes, "sizes")
    if sum(sizes) != x.shape[axis]:
        raise ValueError(
            f"sizes {sizes} add up to {sum(sizes)}, but axis {axis} of x {x.shape} has length "
            f"{x.shape[axis]}"
        )
    out = [allocate(_resized(x.shape, axis, size), x.dtype) for size in sizes]
    run(method, split_loops, split_fast, x, axis, out)
    return out


def _resized(shape: Shape, axis: int, length: int) -> Shape:
    return (*shape[:axis], length, *shape[axis + 1 :])
