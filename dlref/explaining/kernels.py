"""Explain an operation that is one loop kernel. Copies keep the colours of their sources."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import dlref
from dlref.explaining.call import Call
from dlref.explaining.traced import Traced
from dlref.tracing.recording import KernelCall
from dlref.tracing.symbolic import Index, Key
from dlref.viz.scene import Scene, Step

# Copies whose result is a matrix: a whole row or column belongs together, along this axis.
MATRIX_AXIS = {
    "im2col": -1,
    "depthwise_im2col": -1,
    "depthwise_weights_matrix": -1,
    "weights_matrix": 0,
}
PIECE_TONES = ("input", "weights", "intermediate", "bias")


def explain_kernel(call: Call) -> Scene:
    """The Scene of any operation that is one loop kernel."""
    traced = Traced(call)
    steps = [traced.step(key) for key in traced.trace.terms]
    name = call.function.__name__
    is_copy = not any(term.parts for term in traced.trace.terms.values())
    if not is_copy or name in ("prelu", "col2im", "max_pool2d"):
        return traced.scene(steps)
    _colour_by_source(traced)
    if name in MATRIX_AXIS:
        return traced.scene(_with_whole_rows(steps, MATRIX_AXIS[name]))
    return traced.scene(steps, output_memory=name not in ("flatten", "from_buffer"))


def _colour_by_source(traced: Traced) -> None:
    """In a copy, each cell keeps its colour, so that the eye can follow it."""
    grids, pieces = traced.grids, [name for name in traced.grids if name.startswith("arrays[")]
    for name in grids:
        if name in pieces:  # of a concatenation, where what matters is which piece a cell is from
            tone = PIECE_TONES[pieces.index(name) % len(PIECE_TONES)]
            grids[name] = replace(
                grids[name], tones=dict.fromkeys(np.ndindex(traced.shapes[name]), tone)
            )
        elif name == traced.first:
            grids[name] = grids[name].by_channel()
    tones: dict[str, dict[Index, str]] = {}
    for seen, term in traced.trace.terms.items():
        name, index = traced.key(seen)
        if term.op != "cell" or term.key is None:
            tone = traced.constant_kind(term)[0]
        elif traced.call.function is dlref.pad and _is_new(index, term.key[1], traced.kernel):
            tone = "padding"
        else:
            source, at = traced.key(term.key)
            tone = grids[source].tones.get(at, "bias" if source == "bias" else "output")
        tones.setdefault(name, {})[index] = tone
    for name, chosen in tones.items():
        grids[name] = replace(grids[name], tones=chosen)


def _is_new(index: Index, source: Index, kernel: KernelCall) -> bool:
    befores = (before for before, _ in kernel.arguments["pads"])
    return any(i - before != s for i, s, before in zip(index, source, befores, strict=True))


def _with_whole_rows(steps: Sequence[Step], axis: int) -> list[Step]:
    """Light softly the rest of each cell's row, and the patch or filter that the row holds."""

    def row_of(step: Step) -> Index:
        return step.cell[1][:-1] if axis else step.cell[1][1:]

    rows: dict[Index, tuple[Key, ...]] = {}
    for step in steps:
        rows[row_of(step)] = (*rows.get(row_of(step), ()), step.cell, *step.reads)
    return [replace(step, near=rows[row_of(step)]) for step in steps]
