"""Run an operation for real and symbolically, and match the kernel's cells to the drawn ones."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Array
from dlref.core.window import Window
from dlref.explaining.call import (
    MAX_INPUT_CELLS,
    Call,
    argument_grid,
    assemble,
    require_few_reads,
    require_small,
)
from dlref.explaining.spelling import spell
from dlref.tracing.recording import KernelCall, Recorder
from dlref.tracing.symbolic import Index, Key, Term, named_arrays, trace
from dlref.viz.scene import MAX_CELLS, Grid, Line, Scene, Span, Step
from dlref.viz.text import cell_name, number

# Axis names, where the usual ones for an array's name and rank would be wrong.
DEPTHWISE_WEIGHTS: dict[str, Sequence[str]] = {"w": ("1", "kh", "kw", "c")}
AXES: dict[str, dict[str, Sequence[str]]] = {
    "im2col": {"out": ("n", "pixel", "tap")},
    "col2im": {"columns": ("n", "pixel", "tap")},
    "weights_matrix": {"out": ("tap", "out")},
    "flatten": {"out": ("n", "item")},
    "dense": {"out": ("n", "out")},
    "quantized_dense": {"out": ("n", "out")},
    "nchw_to_nhwc": {"x": "nchw"},
    "nhwc_to_nchw": {"out": "nchw"},
    "depthwise_conv2d": DEPTHWISE_WEIGHTS,
    "quantized_depthwise_conv2d": DEPTHWISE_WEIGHTS,
    "depthwise_weights_matrix": {**DEPTHWISE_WEIGHTS, "out": ("c", "tap")},
    "depthwise_im2col": {"out": ("n", "c", "pixel", "tap")},
}


def _padding(window: Window, shape: Index) -> Iterator[Index]:
    """The cells of padding around an NHWC tensor, without the overhang of ceil mode."""
    sides = zip(window.size, window.pads, strict=True)
    rows, columns = (range(-before, size + after) for size, (before, after) in sides)
    cells = itertools.product(range(shape[0]), rows, columns, range(shape[3]))
    return (cell for cell in cells if not window.inside(*cell[1:3]))


class Traced:
    """A call that has been run for real and symbolically, with cells named as they are drawn."""

    def __init__(self, call: Call) -> None:
        recorder = Recorder(_vet)
        self.call, self.result = call, call.run(method=recorder)
        self.kernel = recorder.kernels[0]
        self.window: Window | None = self.kernel.arguments.get("window")
        self.trace = trace(self.kernel)
        self.first = next(iter(self.kernel.arguments))
        self.shapes: dict[str, Index] = {}  # as the kernel saw them
        self.grids: dict[str, Grid] = {}
        for name, value in self.kernel.arguments.items():
            for label, seen in named_arrays(name, value).items():
                self.shapes[label] = seen.shape
                self.grids[label] = self._grid(name, label, seen)
        self._keys: dict[Key, Key] = {}

    def _grid(self, name: str, label: str, seen: Array) -> Grid:
        """The caller's own array where the kernel only saw it converted or reshaped."""
        given: Any = self.result if name == "out" else self.call.arguments.get(name)
        if label != name:
            given = given[int(label[len(name) + 1 : -1])]
        values = seen if given is None or isinstance(given, bytes) else np.asarray(given)
        values = values if values.size == seen.size else seen
        axes = AXES.get(self.call.function.__name__, {}).get(name, ())
        if self.call.function is dlref.convert_layout:
            axes = self.call.arguments["target" if name == "out" else "source"].lower()
        elif name == "x" and values.ndim == 2 and self.call.function is not dlref.pad:
            axes = ("n", "c")
        if name == "out":
            first = next(iter(self.grids.values()))
            same_axes = (
                first.axes if first.values.ndim == values.ndim and self.first != "columns" else ()
            )
            return Grid(label, values, "output", axes or same_axes)
        grid = argument_grid(label, values, axes)
        if self.window and name == self.first != "columns":
            fills = (
                t.value
                for term in self.trace.terms.values()
                for t in term.leaves()
                if t.op == "padding"
            )
            margins = self.window.margins()
            fill = next(map(number, fills), "") if np.any(margins) else ""
            grid = replace(grid, margins=margins, fill=fill)
            if self.call.arguments.get("count_padding"):
                grid = replace(grid, texts=dict.fromkeys(_padding(self.window, values.shape), "0"))
        return grid

    def key(self, key: Key) -> Key:
        """A cell that the kernel saw, as it is drawn."""
        if key not in self._keys:
            name, index = key
            seen, grid = self.shapes[name], self.grids[name]
            if seen == grid.values.shape:
                index = tuple(map(int, index))
            elif self.window and name in (self.first, "out"):  # an image, seen as a batch of one
                index = tuple(index["nhwc".index(axis)] for axis in grid.axes)
            else:
                flat = np.ravel_multi_index(index, seen)
                index = tuple(map(int, np.unravel_index(flat, grid.values.shape)))
            self._keys[key] = name, index
        return self._keys[key]

    def leaf(self, term: Term) -> list[Span]:
        """One cell's value, in its grid's colour."""
        assert term.key
        return [
            (
                number(term.value),
                "padding" if term.op == "padding" else self.grids[term.key[0]].role,
            )
        ]

    def value(self, key: Key) -> Span:
        """The real result at a drawn cell."""
        return number(self.grids[key[0]].values[key[1]]), "output"

    def step(self, seen: Key, lines: Sequence[Line] | None = None) -> Step:
        """The step for one of the kernel's outputs, with its formula unless `lines` are given."""
        term, cell = self.trace.terms[seen], self.key(seen)
        leaves = [leaf for leaf in term.leaves() if leaf.key]
        reads = tuple(dict.fromkeys(self.key(leaf.key) for leaf in leaves if leaf.key))
        near: tuple[Key, ...] = ()
        if self.first == "x" and leaves and leaves[0].key and self.trace.skipped.get(seen):
            image, _, _, channel = leaves[0].key[1]
            near = tuple(("x", (image, y, x, channel)) for y, x in self.trace.skipped[seen])
        marks: tuple[Key, ...] = ()
        if term.op == "max":
            marks = tuple(
                self.key(leaf.key) for leaf in leaves if leaf.key and leaf.value is term.value
            )[:1]
        return Step(cell, reads, tuple(lines or [self._formula(cell, term)]), near, marks)

    def _formula(self, cell: Key, term: Term) -> Line:
        start = cell_name(cell) + " = "
        if term.op == "cell" and term.key:
            return (f"{start}{cell_name(self.key(term.key))} = ", ""), self.value(cell)
        if not term.parts:
            return (start, ""), self.value(cell), (f", {self.constant_kind(term)[1]}", "")
        return (start, ""), *spell(term, self.leaf), (" = ", ""), self.value(cell)

    def constant_kind(self, term: Term) -> tuple[str, str]:
        """The tone and the description of an output that is copied from no input."""
        if term.op == "padding" or self.call.function is dlref.pad:
            return "padding", "from the padding"
        if "bias_value" in self.kernel.arguments:
            return "bias", "in the bias column"
        return "output", "since no window covers it"

    def scene(self, steps: Sequence[Step], output_memory: bool = False) -> Scene:
        """The finished Scene."""
        inputs, outputs = (
            tuple(named_arrays(name, value)) if isinstance(value, list) else name
            for name, value in ((n, self.kernel.arguments[n]) for n in (self.first, "out"))
        )
        title, grids = self.call.title(self.grids), list(self.grids.values())
        return assemble(title, grids, steps, inputs, outputs, output_memory=output_memory)


def _vet(kernel: KernelCall) -> None:
    """Refuse a call that is too large to draw, before any work is done."""
    arguments: dict[str, Any] = kernel.arguments
    first = next(iter(arguments))
    sizes = {}
    for name, value in arguments.items():
        arrays = list(named_arrays(name, value).values())
        sizes[name] = sum(array.size for array in arrays)
        shape = arrays[0].shape if len(arrays) == 1 else (sizes[name],)
        require_small(
            "result" if name == "out" else name,
            shape,
            MAX_INPUT_CELLS if name == first else MAX_CELLS,
        )
    reads_each = 1
    if "window" in arguments and first != "columns":
        window, (count, _, _, channels) = arguments["window"], arguments[first].shape
        padded = [
            size + sum(sides) for size, sides in zip(window.size, window.margins(), strict=True)
        ]
        require_small(f"padded {first}", (count, *padded, channels))
        reads_each = 1 if "pad_value" in arguments else math.prod(window.kernel)
    if "groups" in arguments:
        reads_each *= arguments["w"].shape[3]
    elif kernel.loops.__name__ == "softmax_loops":
        reads_each = 3 * arguments["x"].shape[1]
    require_few_reads(sizes["out"] * reads_each)
