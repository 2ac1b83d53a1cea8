"""Explain an image filter, and what can be read off its matrix."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Array
from dlref.explaining.call import MAX_INPUT_CELLS, Call, assemble, require_small
from dlref.explaining.integer_text import clamp_line, decimal
from dlref.explaining.spelling import spell
from dlref.explaining.traced import Traced
from dlref.ops.filter_matrix import WHITE, candidate_factors, check_matrix, sum_range
from dlref.ops.filters import filter_scale, scale_down
from dlref.tracing.symbolic import Index, Key, Term
from dlref.viz.scene import Grid, Line, Scene, Span, Step
from dlref.viz.text import cell_name, number, plain


def _division_lines(total: int, scale: int, division: str) -> tuple[list[Line], int]:
    """How a sum is divided by the scale, and the quotient."""
    quotient = int(scale_down(np.array([total], np.int32), scale, division)[0])
    if scale == 1:
        return [], quotient
    working = f"{total} / {scale} = {decimal(Fraction(total, scale))}"
    if division == "float_reciprocal":
        reciprocal = np.float32(1) / np.float32(scale)
        working = f"{total} × float32(1/{scale}) = {decimal(np.float32(total) * reciprocal, 6)}"
    return [plain(f"divide, toward zero: {working} → {quotient}")], quotient


def _explain_filter(call: Call) -> Scene:
    traced = Traced(call)
    image, window, result = traced.grids["image"], traced.window, traced.result
    assert window
    scale = filter_scale(call.arguments["matrix"], call.arguments["scale"])
    (top, _), (left, _) = window.pads
    limits, steps = np.iinfo(result.dtype), []
    border: dict[Index, str] = {}
    for seen, term in traced.trace.terms.items():
        cell = _, (out_y, out_x, *channel) = traced.key(seen)
        lines, quotient = _division_lines(term.value, scale, call.arguments["division"].lower())
        summed = (("sum = ", ""), *spell(term, traced.leaf), (f" = {term.value}", ""))
        stored = clamp_line(cell, quotient, 0, (limits.min, limits.max), result[cell[1]])
        step = traced.step(seen, [summed, *lines, stored])
        # A replicated border reads real pixels. Show them under the window as well.
        pixels = (leaf.value for leaf in term.leaves() if leaf.key and leaf.key[0] == "image")
        outside = {
            (out_y + y - top, out_x + x - left, *channel): number(pixel)
            for (y, x), pixel in zip(np.ndindex(window.kernel), pixels, strict=True)
            if not window.inside(out_y + y - top, out_x + x - left)
        }
        border |= outside
        reads = dict.fromkeys([*step.reads, *(("image", index) for index in outside)])
        steps.append(replace(step, reads=tuple(reads)))
    traced.grids["image"] = replace(image, texts=border)
    return traced.scene(steps)


def _matrix(call: Call) -> Array:
    require_small("matrix", call.array("matrix").shape, MAX_INPUT_CELLS)
    return check_matrix(call.array("matrix"))


def _matrix_scene(call: Call, verdict: str, grids: list[Grid], steps: list[Step]) -> Scene:
    """Nobody asks where a matrix lies in memory, so these Scenes leave that out."""
    matrix, names = call.grid("matrix"), tuple(grid.name for grid in grids)
    title, outputs = f"{call.title(['matrix'])} {verdict}", names[0] if len(names) == 1 else names
    scene = assemble(title, [matrix, *grids], steps, "matrix", outputs)
    return replace(scene.only("matrix", *names), steps=steps)


def _sum_of(matrix: Array, chosen: Array) -> tuple[tuple[Key, ...], list[Span]]:
    """The chosen cells of the matrix, and their sum written out."""
    keys = tuple(("matrix", tuple(index)) for index in np.argwhere(chosen).tolist())
    cells = tuple(Term("cell", matrix[key[1]], key=key) for key in keys)
    return keys, spell(Term("+", 0, cells), lambda cell: [(number(cell.value), "weights")])


def _explain_scale(call: Call) -> Scene:
    matrix, scale = _matrix(call), call.run()
    reads, spans = _sum_of(matrix, np.ones(matrix.shape, bool))
    line = (("out = max(1, abs(", ""), *spans, (")) = ", ""), (str(scale), "output"))
    out = Grid("out", np.array(scale), "output")
    return _matrix_scene(call, f"is {scale}", [out], [Step(("out", ()), reads, (line,))])


def _explain_accumulator(call: Call) -> Scene:
    matrix, dtype = _matrix(call), call.run()
    ends, steps = sum_range(matrix), []
    verdict = plain(f"{dtype} holds {np.iinfo(dtype).min} to {np.iinfo(dtype).max}")
    for end, (word, chosen) in enumerate({"lowest": matrix < 0, "highest": matrix > 0}.items()):
        reads, spans = _sum_of(matrix, chosen)
        start = f"{word} sum, with white under these cells and black elsewhere: {WHITE}×("
        line = ((start, ""), *spans, (") = ", ""), (str(ends[end]), "output"))
        steps.append(Step(("range", (end,)), reads, (line, verdict)))
    return _matrix_scene(call, f"is {dtype}", [Grid("range", np.array(ends), "output")], steps)


def _explain_separate(call: Call) -> Scene:
    """The only factors that could work, and their product checked against every cell."""
    matrix = _matrix(call)
    if not matrix.any():
        return _matrix_scene(call, "is None: a matrix of zeros has rank 0", [], [])
    column, row = candidate_factors(matrix)
    product, (pivot_y, pivot_x) = np.outer(column, row), np.argwhere(matrix)[0].tolist()
    pivot_row = tuple(("matrix", (pivot_y, x)) for x in range(len(row)))

    def quotient(cell: Key, source: Index, divisor: int, why: str) -> Step:
        value = (column if cell[0] == "column" else row)[cell[1]]
        spans = (number(matrix[source]), "weights"), (f" // {divisor} = ", "")
        line = ((cell_name(cell) + " = ", ""), *spans, (number(value), "output"), (why, ""))
        return Step(cell, tuple(dict.fromkeys([("matrix", source), *pivot_row])), (line,))

    how_many = f": how many times the row goes into matrix[{{}}], going by column {pivot_x}"
    steps = [
        quotient(("column", (y,)), (y, pivot_x), row[pivot_x], how_many.format(y))
        for y in range(len(column))
    ]
    lowest_terms = f": matrix[{pivot_y}] in its lowest terms"
    steps += [quotient(("row", at[1:]), at, column[pivot_y], lowest_terms) for _, at in pivot_row]
    wrong = {index: "wrong" for index in np.ndindex(matrix.shape) if (product != matrix)[index]}
    for y, x in np.ndindex(matrix.shape):
        agrees = f", {'but' if (y, x) in wrong else 'and'} the matrix has {matrix[y, x]}"
        line = plain(f"product[{y}, {x}] = {column[y]}×{row[x]} = {product[y, x]}{agrees}")
        reads = ("column", (y,)), ("row", (x,)), ("matrix", (y, x))
        steps.append(Step(("product", (y, x)), reads, (line,)))
    grids = [Grid("column", column, "output", ["kh"]), Grid("row", row, "output", ["kw"])]
    grids.append(Grid("product", product, "neutral", ("kh", "kw"), wrong))
    verdict = "is (column, row)" if call.run() else "is None: the only possible factors fail"
    shown = next(iter(wrong), (len(column) // 2, len(row) - 1))
    return _matrix_scene(call, verdict, grids, steps).at(2, *shown)


FILTERS: dict[Callable[..., Any], Callable[[Call], Scene]] = {
    dlref.filter2d: _explain_filter,
    dlref.matrix_scale: _explain_scale,
    dlref.accumulator_dtype: _explain_accumulator,
    dlref.separate: _explain_separate,
}
