"""The operators that copy cells. Each renumbers its axes to suit the layout that its input has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import dlref
from dlref.core import checks
from dlref.net.onnx_import import functions
from dlref.net.onnx_import.builder import Builder, Tensor, constant, integers, plain
from dlref.net.onnx_import.cellwise import aligned


def concat(b: Builder, *pieces: Tensor, axis: int) -> Tensor:
    lead, arrays = aligned(b, *pieces)
    joined = b.call(dlref.concat, arrays, axis=lead.position(axis), like=lead.data)
    return Tensor(joined, lead.order)


def split(
    b: Builder, x: Tensor, split: Any = None, *, axis: int = 0, num_outputs: int | None = None
) -> list[Tensor]:
    length, count = x.data.shape[x.position(axis)], len(b.outputs)
    each = -(-length // count)  # an uneven split leaves the last piece short
    sizes = integers(split, "split") or [each] * (count - 1) + [length - each * (count - 1)]
    if {len(sizes), num_outputs or count} != {count}:
        raise ValueError(f"it has {count} results, but asks for {num_outputs or len(sizes)}")
    if count == 1 and sizes == [length]:
        return [x]
    pieces = b.call(dlref.split, x.data, sizes, axis=x.position(axis), like=x.data)
    return [Tensor(piece, x.order) for piece in pieces]


def slice_(
    b: Builder, x: Tensor, starts: Any, ends: Any, axes: Any = None, steps: Any = None
) -> Tensor:
    firsts, stops = integers(starts, "starts"), integers(ends, "ends")
    which = integers(axes, "axes") or range(len(firsts))
    strides = integers(steps, "steps") or [1] * len(firsts)
    slices = [slice(None)] * x.ndim
    for axis, start, stop, step in zip(which, firsts, stops, strides, strict=True):
        size = x.data.shape[x.position(axis)]
        # Going backwards from before the first cell, ONNX takes that cell and Python takes none.
        slices[x.position(axis)] = slice(max(start, -size), stop, step)
    return _sliced(b, x, slices)


def pad(
    b: Builder, x: Tensor, pads: Any, value: Any = None, axes: Any = None, *, mode: str = "constant"
) -> Tensor:
    amounts, which = integers(pads, "pads"), integers(axes, "axes") or range(x.ndim)
    if len(amounts) != 2 * len(which):
        raise ValueError(f"pads {amounts} must have two numbers for each of {len(which)} axes")
    kept, added = [slice(None)] * x.ndim, [(0, 0)] * x.ndim
    for axis, before, after in zip(which, amounts, amounts[len(which) :], strict=False):
        start, stop = max(-before, 0), x.data.shape[x.position(axis)] - max(-after, 0)
        if start > stop:
            raise ValueError(f"pads {amounts} take more cells from {x.shape} than it has")
        kept[x.position(axis)] = slice(start, stop)  # a negative pad crops, and does so first
        added[x.position(axis)] = max(before, 0), max(after, 0)
    x = _sliced(b, x, kept)
    mode = checks.choice(mode, "mode", ("constant", "reflect", "edge", "wrap"))
    fill = constant(value or 0, "the value").item() if mode == "constant" else 0
    return b.apply(dlref.pad, x, added, mode=mode, value=fill) if np.any(added) else x


def gather(b: Builder, x: Tensor, indices: Tensor, *, axis: int = 0) -> Tensor:
    chosen, size = constant(indices, "the indices"), x.data.shape[x.position(axis)]
    if chosen.size and not -size <= chosen.min() <= chosen.max() < size:
        raise ValueError(f"an index lies outside axis {axis} of {x.shape}")
    if chosen.ndim == 1:
        return b.apply(np.take, x, chosen, x.position(axis))
    return plain(b.call(np.take, b.stored(x), chosen, axis))


def _sliced(b: Builder, x: Tensor, slices: Sequence[slice]) -> Tensor:
    whole = [range(size) for size in x.data.shape]
    kept = [cells[part] for cells, part in zip(whole, slices, strict=True)]
    if kept == whole:
        return x
    is_box = all(cells and cells.step == 1 for cells in kept)
    if x.ndim == 4 and is_box and kept[::3] == whole[::3]:
        _, rows, columns, _ = kept
        box = {"top": rows[0], "left": columns[0], "height": len(rows), "width": len(columns)}
        return b.apply(dlref.crop, x, **box)
    return b.apply(functions.strided_slice, x, slices)
