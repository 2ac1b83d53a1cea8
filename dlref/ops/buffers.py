"""Between raw memory and arrays: reading a pitched buffer, and allocating an aligned one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import allocate, cast, require_size
from dlref.core.method import Method, run


def from_buffer_loops(buffer: Array, pitch: int, out: Array) -> None:
    """Rows start `pitch` items apart. Whatever lies between them is not data."""
    for row, column in np.ndindex(out.shape):
        out[row, column] = buffer[row * pitch + column]


def from_buffer_fast(buffer: Array, pitch: int, out: Array) -> None:
    """The pitch becomes the stride between rows."""
    strides = pitch * buffer.itemsize, buffer.itemsize
    out[...] = np.lib.stride_tricks.as_strided(buffer, out.shape, strides)


def from_buffer(
    buffer: Any,
    shape: int | Sequence[int],
    *,
    dtype: DTypeLike,
    row_pitch: int | None = None,
    method: Method = "fast",
) -> Array:
    """Copy a tensor out of raw bytes, which must be exactly as long as the shape says.

    `row_pitch` is the distance in bytes from the start of one row to the start of the next. A row
    is the last two axes, (w, c), or the last axis of a 2-D shape. The last row may lack its gap.

    >>> from_buffer(bytes([1, 2, 3, 0, 4, 5, 6, 0]), (2, 3), dtype="uint8", row_pitch=4).tolist()
    [[1, 2, 3], [4, 5, 6]]
    """
    shape, item = checks.dimensions(shape, "shape"), checks.dtype(dtype)
    require_size(shape, item)
    raw = _bytes_of(buffer)
    row_axes = 2 if len(shape) > 2 else 1
    rows, columns = math.prod(shape[:-row_axes]), math.prod(shape[-row_axes:])
    row_bytes = columns * item.itemsize
    pitch = row_bytes if row_pitch is None else checks.integer(row_pitch, "row_pitch", most=2**32)
    if pitch < row_bytes or pitch % item.itemsize:
        raise ValueError(
            f"row_pitch is in bytes: it must be a multiple of {item.itemsize} and at least "
            f"{row_bytes}, the length of a row of {columns} {item} values, not {pitch}"
        )
    if len(raw) not in (rows * pitch, max(rows - 1, 0) * pitch + min(rows, 1) * row_bytes):
        gaps = row_pitch is None and rows > 1 and len(raw) > rows * pitch and len(raw) % rows == 0
        raise ValueError(
            f"buffer has {len(raw)} bytes, but shape {shape} of {item} needs {rows * pitch}"
            + (f". If its rows are padded, pass row_pitch={len(raw) // rows}" if gaps else "")
        )
    out = allocate((rows, columns), checks.native(item))
    items = cast(np.frombuffer(raw, item), out.dtype)
    run(method, from_buffer_loops, from_buffer_fast, items, pitch // item.itemsize, out)
    return out.reshape(shape)


def _bytes_of(buffer: Any) -> bytes:
    if isinstance(buffer, np.ndarray):
        checks.array(buffer, "buffer")  # an array of objects would yield their addresses
    try:
        return buffer if isinstance(buffer, bytes) else memoryview(buffer).tobytes()
    except TypeError:
        raise TypeError(
            f"buffer must be bytes, a bytearray or an array, not {type(buffer).__name__}"
        ) from None


def aligned_zeros(shape: int | Sequence[int], *, dtype: DTypeLike, alignment: int) -> Array:
    """An array of zeros whose first byte is at a multiple of `alignment`, a power of two.

    >>> aligned_zeros((2, 3), dtype="float32", alignment=64).ctypes.data % 64
    0
    """
    shape, item = checks.dimensions(shape, "shape"), checks.dtype(dtype)
    alignment = checks.integer(alignment, "alignment", 1)
    if alignment & (alignment - 1):
        raise ValueError(f"alignment must be a power of two, such as 16 or 64, not {alignment}")
    require_size(shape, item)
    size = math.prod(shape) * item.itemsize
    # Ask for spare bytes, then skip ahead to the first aligned address among them.
    raw = allocate((size + alignment - 1,), np.uint8, "the buffer with its alignment")
    skip = -raw.ctypes.data % alignment
    aligned = raw[skip : skip + size]
    aligned.fill(0)
    return aligned.view(item).reshape(shape)
