"""Padding: a larger copy, whose new cells hold a constant or repeat cells of the input."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.memory import allocate, tiles
from dlref.core.method import Method, run

MODES = ("constant", "edge", "reflect", "symmetric", "wrap")
Pads = tuple[tuple[int, int], ...]


def source_index(position: Any, size: int, mode: str) -> Any:
    """Which of `size` cells supplies `position`, which may lie beyond either end."""
    if mode == "edge":
        return np.clip(position, 0, size - 1)
    if mode == "wrap":
        return position % size
    if mode == "reflect":  # 0 1 2 3 2 1, and again: the mirror stands on the end cell
        period = max(2 * size - 2, 1)
        return np.minimum(position % period, -position % period)
    if mode == "symmetric":  # 0 1 2 3 3 2 1 0, and again: the mirror stands beyond it
        period = 2 * size
        return np.minimum(position % period, (-1 - position) % period)
    return position  # constant: no cell stands in for a position outside


def pad_loops(x: Array, pads: Pads, mode: str, value: Any, out: Array) -> None:
    """Visit every output cell, and ask on each axis where it comes from."""
    for out_index in np.ndindex(out.shape):
        in_index = tuple(
            source_index(position - before, size, mode)
            for position, (before, _), size in zip(out_index, pads, x.shape, strict=True)
        )
        inside = all(0 <= i < size for i, size in zip(in_index, x.shape, strict=True))
        out[out_index] = x[in_index] if inside else value


def pad_fast(x: Array, pads: Pads, mode: str, value: Any, out: Array) -> None:
    """Copy the input into the middle, then grow it by whole slabs, one axis at a time."""
    middle = [slice(before, before + size) for (before, _), size in zip(pads, x.shape, strict=True)]
    out[tuple(middle)] = x
    for axis, ((before, after), size) in enumerate(zip(pads, x.shape, strict=True)):
        if before == after == 0:
            continue
        # Earlier axes are complete by now. Later axes hold only the middle so far.
        grown = out[(slice(None),) * (axis + 1) + tuple(middle[axis + 1 :])].swapaxes(0, axis)
        for start, border in (-before, grown[:before]), (size, grown[before + size :]):
            if mode == "constant":
                border[...] = value
                continue
            for (part,) in tiles((len(border),)):
                positions = np.arange(start + part.start, start + part.stop)
                border[part] = grown[before + source_index(positions, size, mode)]


def pad(
    x: ArrayLike, pads: Any, *, mode: str = "constant", value: float = 0, method: Method = "fast"
) -> Array:
    """Add cells around an array of any rank, with the values that `numpy.pad` gives.

    `pads` is one (before, after) for each axis. A single pair or integer applies to every axis.
    `mode` is "constant" (which writes `value`), "edge", "reflect", "symmetric" or "wrap".

    >>> pad([1, 2, 3], [(2, 1)], mode="reflect").tolist()
    [3, 2, 1, 2, 3, 2]
    """
    x = checks.array(x, "x")
    mode = checks.choice(mode, "mode", MODES)
    pads = check_pads(pads, x.shape)
    fill = checks.fill_value(value, "value", x.dtype)
    if mode != "constant":
        if fill != 0:
            raise ValueError(f"value={value} needs mode='constant'; {mode!r} repeats cells of x")
        if any(size == 0 and sum(sides) for size, sides in zip(x.shape, pads, strict=True)):
            raise ValueError(f"mode {mode!r} has no cell to repeat on an empty axis of {x.shape}")
    shape = tuple(size + sum(sides) for size, sides in zip(x.shape, pads, strict=True))
    out = allocate(shape, x.dtype)
    run(method, pad_loops, pad_fast, x, pads, mode, fill, out)
    return out


def check_pads(pads: Any, shape: Shape) -> Pads:
    """One (before, after) for each axis of `shape`."""
    if not (checks.is_sequence(pads) and all(map(checks.is_sequence, pads))):
        return (checks.pair(pads, "pads", 0, "one (before, after) for each axis"),) * len(shape)
    if len(pads) not in (1, len(shape)):
        raise ValueError(
            f"pads has {len(pads)} pairs, but x has shape {shape}: give one (before, after) for "
            f"each of its {len(shape)} axes, with (0, 0) for an axis that stays as it is"
        )
    pairs = tuple(checks.pair(sides, "pads", 0, "(before, after)") for sides in pads)
    return pairs if len(pairs) == len(shape) else pairs * len(shape)
