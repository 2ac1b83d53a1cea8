"""Copies seen as runs of bytes: out of one tensor, or out of several into one."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate

import numpy as np

from dlref.core.checks import Array
from dlref.ops.concat import concat
from dlref.tracing.addresses import addresses, byte_runs
from dlref.tracing.symbolic import Index
from dlref.viz.panels import MAX_GAP_CELLS
from dlref.viz.picture import Picture
from dlref.viz.scene import Grid, Memory, Scene, Step
from dlref.viz.text import plain


def copied(title: str, x: Array, positions: Array) -> Scene:
    """`x` and its memory, with every cell lit that a copy takes. The copy is `x.flat[positions]`.

    >>> copied("A column", np.zeros((2, 3), np.int8), np.array([[1], [4]])).steps[0].text
    '2 runs: bytes 1, 4'
    """
    source, out = Grid("x", x), Grid("out", x.flat[positions], "output")
    indexes = list(np.ndindex(x.shape))
    runs = byte_runs(addresses(x).flat[positions.ravel()], x.itemsize)
    spans = ", ".join(str(first) if first == last else f"{first}–{last}" for first, last in runs)
    line = plain(f"{len(runs)} run{'s' * (len(runs) != 1)}: bytes {spans}")
    reads = tuple(("x", indexes[position]) for position in positions.flat)
    written = tuple(("out", index) for index in np.ndindex(positions.shape))
    return Scene(title, [source, out, Memory(source)], [Step(("", ()), reads, (line,), written)], 0)


def joined(pieces: Mapping[str, Array], axes: str, along: str) -> Scene:
    """The buffers of named pieces above that of their concatenation, to be plotted with wires.

    `axes` is their layout, such as "nhwc", and `along` is one of its letters.

    >>> column = np.zeros((2, 1), np.int8)
    >>> joined({"a": column, "b": column}, "wc", "c").sources((0, 1))
    {(2,)}
    """
    arrays, axis, name = list(pieces.values()), axes.index(along), " … ".join(pieces)
    out = Grid("out", concat(arrays, axis=axis), "output", axes).by_channel()
    starts = accumulate((array.size for array in arrays), initial=0)
    numbered = [
        start + np.arange(a.size).reshape(a.shape) for a, start in zip(arrays, starts, strict=False)
    ]
    origins: dict[Index, Index] = {
        index: (int(cell),) for index, cell in np.ndenumerate(concat(numbered, axis=axis))
    }
    tones = {origins[index]: tone for index, tone in out.tones.items()}
    inputs = Grid(name, concat([array.ravel() for array in arrays]), tones=tones)
    # Separate allocations: far enough apart that the gap is drawn as one "…".
    apart = 10 * (
        (max(array.nbytes for array in arrays) + (MAX_GAP_CELLS + 1) * out.values.itemsize) // 10
        + 1
    )
    offsets = concat([n * apart + addresses(array).ravel() for n, array in enumerate(arrays)])
    steps = [Step(("out", index), ((name, origin),)) for index, origin in origins.items()]
    return Scene(
        f"Joined along {along}", [Memory(inputs, offsets), Memory(out)], steps, inputs=name
    )


def wired_memory(scene: Scene) -> Picture:
    """An explained copy as two strips of memory, with a wire from each byte to where it lands."""
    source = scene.only(f"{scene.inputs} in memory").parts[0]
    out = next(p for p in scene.parts if isinstance(p, Grid) and p.name == scene.outputs)
    return replace(scene, parts=[source, Memory(out)]).plot(wires="all")
