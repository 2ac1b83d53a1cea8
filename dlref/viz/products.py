"""Matrix products: filters laid out as rows, and the two rows that meet in each output."""

from collections.abc import Sequence

import numpy as np

from dlref.viz import palette
from dlref.viz.drawing import Drawing, Point, flow, label, stack
from dlref.viz.panels import PAGE_WIDTH, SMALL_FONT
from dlref.viz.picture import Picture
from dlref.viz.scene import Grid, Scene, Span, Step
from dlref.viz.text import cell_name, number

CELL, CAPTION, DROP = 32, 14, 36  # pixels: a cell's side, and room for a caption and for wires


def row_products(title: str, left: Grid, right: Grid, axes: Sequence[str]) -> Scene:
    """Rows of `left` times rows of `right`, each summed along its last axis.

    `axes` names the result's axes. An output's coordinates on them pick one row from each grid.

    >>> pixels = Grid("x", np.array([[1, 2], [3, 4]]), axes=("pixel", "c"))
    >>> filters = Grid("w", np.array([[10, -1]]), "weights", ("out", "c"))
    >>> row_products("A product", pixels, filters, ("pixel", "out")).step((1, 0)).text
    'out[1, 0] = 3×10 + 4×-1 = 26'
    """
    pair = left, right
    sizes = {axis: grid.values.shape[n] for grid in pair for n, axis in enumerate(grid.axes)}
    totals, steps = [], []
    shape = tuple(sizes[axis] for axis in axes)
    for index in np.ndindex(shape):
        rows = [tuple(index[axes.index(axis)] for axis in grid.axes[:-1]) for grid in pair]
        factors = list(
            zip(left.values[rows[0]].tolist(), right.values[rows[1]].tolist(), strict=True)
        )
        totals.append(sum(a * b for a, b in factors))
        spans: list[Span] = [(cell_name(("out", index)), "")]
        for count, (a, b) in enumerate(factors):
            spans += [
                (" + " if count else " = ", ""),
                (number(a), left.role),
                ("×", ""),
                (number(b), right.role),
            ]
        line = (*spans, (" = ", ""), (number(totals[-1]), "output"))
        reads = [
            (grid.name, (*row, n))
            for grid, row in zip(pair, rows, strict=True)
            for n in range(len(factors))
        ]
        steps.append(Step(("out", index), tuple(reads), (line,)))
    is_float = "f" in (left.values.dtype.kind, right.values.dtype.kind)
    values = np.array(totals, np.result_type(left.values, right.values) if is_float else np.int64)
    out = Grid("out", values.reshape(shape), "output", axes)
    return Scene(title, [left, right, out], steps, 0, left.name)


def filters_to_rows(scene: Scene) -> Picture:
    """For `explain(depthwise_weights_matrix, ...)`: each filter tied to its row, by lines."""
    grids = {part.name: part for part in scene.parts if isinstance(part, Grid)}
    out, (_, kernel_h, kernel_w, _) = grids["out"], grids["w"].values.shape
    sheets = []
    for channel, row in enumerate(out.values):
        sheet, foot = Drawing(), CAPTION + kernel_h * CELL
        indent = kernel_w * (kernel_h - 1) * CELL  # the filter's last line stands over its run
        for column, value in enumerate(row):
            tone = out.tones[channel, column]
            ((name, index),) = scene.step((channel, column)).reads
            if name == "w":
                left, top, run = indent + index[2] * CELL, CAPTION + index[1] * CELL, kernel_w
            else:
                left, top, run = column * CELL, foot - CELL, 1
                _caption(sheet, left, top - 7, "bias")
            for x, y in (left, top), (column * CELL, foot + DROP):
                sheet.box(x + 1, y + 1, CELL - 2, CELL - 2, palette.shades(tone).idle)
                sheet.text(x + CELL / 2, y + CELL / 2, number(value), align="center")
            if column % kernel_w == 0:
                _tie(sheet, (left, top), column * CELL, run * CELL, foot, palette.colour(tone))
        _caption(sheet, indent, CAPTION - 7, f"w[0,:,:,{channel}]")
        _caption(sheet, 0, foot + DROP + CELL + 9, f"out[{channel},:]  →tap")
        sheets.append(sheet)
    title = f"Weights {grids['w'].values.shape} become the rows of a matrix {out.values.shape}"
    return stack([label(title), flow(sheets, PAGE_WIDTH, 44, 20)], 14).picture(title)


def _tie(sheet: Drawing, line: Point, run_left: float, width: float, foot: float, ink: str) -> None:
    """A wire from a line of cells to a bar over its run. An upper line leaves by its left end."""
    left, top = line
    if top + CELL < foot:
        sheet.box(left - 3, top + 2, 2, CELL - 4, ink)
        start = left - 2, top + CELL / 2
    else:
        sheet.box(left + 2, foot + 1, width - 4, 2, ink)
        start = left + width / 2, foot + 2
    sheet.box(run_left + 2, foot + DROP - 3, width - 4, 2, ink)
    sheet.wire(start, (run_left + width / 2, foot + DROP - 2), ink)


def _caption(sheet: Drawing, left: float, middle: float, text: str) -> None:
    sheet.text(left + 1, middle, text, size=SMALL_FONT, colour=palette.MUTED)
