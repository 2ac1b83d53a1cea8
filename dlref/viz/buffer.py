"""A tensor above its flat buffer, with the arithmetic that leads from an index to an address."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.tracing.symbolic import Index
from dlref.viz.scene import Grid, Line, Memory, Scene, Span, Step
from dlref.viz.text import cell_name, plain


def memory(
    x: ArrayLike, *, name: str = "x", axes: Sequence[str] = (), title: str | None = None
) -> Scene:
    """An array and its memory. Each cell shows how its index and the strides give its offset.

    >>> print(memory(np.zeros((2, 3), np.int16)).step((1, 2)).text)
    x[1, 2] is at byte 1×6 + 2×2 = 10
    strides in bytes: h 6, w 2
    """
    grid = Grid(name, x, axes=axes).by_channel()  # type: ignore[arg-type]
    strip, strides = Memory(grid), grid.values.strides
    offsets = strip.addresses
    legend = plain("strides in bytes: " + ", ".join(map("{} {}".format, grid.axes, strides)))
    steps = []
    for index in np.ndindex(grid.values.shape):
        start = int(offsets.flat[0])  # not zero in a reversed view
        spans: list[Span] = [
            (f"{cell_name((name, index))} is at byte {f'{start} + ' * bool(start)}", "")
        ]
        for axis, (position, stride) in enumerate(zip(index, strides, strict=True)):
            spans += [(" + " * bool(axis), ""), (str(position), "input"), (f"×{stride}", "")]
        line: Line = (*spans, (" = ", ""), (str(offsets[index]), "output"))
        steps.append(Step((name, index), lines=(line, legend)))
    selected = len(steps) * 2 // 3 if steps else None
    return Scene(title or f"{name} and its buffer", [grid, strip], steps, selected, name, name)


def aligned_block(start: int, size: int, alignment: int) -> Scene:
    """A block at address `start`, just large enough that `size` of its bytes can be aligned.

    >>> aligned_block(1003, 8, 16)
    <Scene: Skip 5 bytes, to address 1008>
    """
    skip, block = -start % alignment, np.zeros(size + alignment - 1, np.uint8)
    spare: list[Index] = [(n,) for n in range(len(block)) if not skip <= n < skip + size]
    grid = Grid("block", block, tones=dict.fromkeys(spare, "padding"))
    strip = Memory(grid, offsets=start + np.arange(len(block)))
    return Scene(f"Skip {skip} bytes, to address {start + skip}", [strip])


def cache_lines(
    x: ArrayLike, cells: Iterable[Index], *, line_bytes: int, axes: Sequence[str] = ()
) -> Scene:
    """An array's memory cut into cache lines, with some cells lit. Other lines are grey."""
    grid = Grid("x", x, axes=axes).by_channel()  # type: ignore[arg-type]
    offsets, cells = Memory(grid).addresses, list(cells)
    line_bytes = checks.integer(line_bytes, "line_bytes", 1)
    if not set(cells) <= set(np.ndindex(offsets.shape)):
        raise ValueError(f"cells must be indexes into x {offsets.shape}, not {cells}")
    lines = {int(offsets[index]) // line_bytes for index in cells}
    unfetched = {i: "neutral" for i, at in np.ndenumerate(offsets) if at // line_bytes not in lines}
    blank = dict.fromkeys(np.ndindex(offsets.shape), "")  # values would be taken for offsets
    grid = replace(grid, tones={**grid.tones, **unfetched}, texts=blank)
    strip = Memory(grid, line_bytes=line_bytes)
    title = (
        f"{len(cells) * grid.values.itemsize} bytes wanted, {len(lines) * line_bytes} fetched "
        f"in {len(lines)} line{'s' * (len(lines) != 1)}"
    )
    wanted = tuple(("x", index) for index in cells)
    step = Step(("", ()), wanted, (plain(title),), marks=wanted)
    return Scene(title, [strip], [step], 0)
