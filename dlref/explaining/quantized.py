"""Explain quantised layers: each output from bytes to accumulator and back to a byte."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

import dlref
from dlref.explaining.call import Call
from dlref.explaining.conversions import explain_cells
from dlref.explaining.formulas import broadcast_index
from dlref.explaining.integer_text import centred, clamp_line, plus, rounding_line, scaling_lines
from dlref.explaining.spelling import spell
from dlref.explaining.traced import Traced
from dlref.ops.pooling import pool_divisors
from dlref.ops.quantized_layers import over_common_shift
from dlref.ops.requantization import check_clamp
from dlref.tracing.symbolic import Index, Key, Term
from dlref.viz.scene import Line, Scene, Span
from dlref.viz.text import cell_name, number, plain

POOL_GEOMETRY = ("x", "kernel", "stride", "padding", "dilation", "ceil_mode", "count_padding")


def _for_channel(call: Call, name: str, index: Index) -> int:
    """An argument that is one integer, or one for each output channel."""
    values = call.array(name).ravel()
    return int(values[index[-1] if values.size > 1 else 0])


def _output_stage(
    call: Call, index: Index, result: Any, product: int, shift: int, factors: str
) -> list[Line]:
    given = call.arguments
    lines, rounded = scaling_lines(product, shift, given["rounding"], factors)
    zero = given["output_zero" if "output_zero" in given else "zero_point"]
    limits = check_clamp(given["clamp"], result.dtype)
    return [*lines, clamp_line(("out", index), rounded, zero, limits, result)]


def _requantize_lines(call: Call, index: Index, acc: int, result: Any) -> list[Line]:
    multiplier, shift = (_for_channel(call, name, index) for name in ("multiplier", "right_shift"))
    return _output_stage(call, index, result, acc * multiplier, shift, f"{acc} × {multiplier}")


def _accumulator_lines(traced: Traced, cell: Key) -> list[Line]:
    """The products with their zero points subtracted, and then multiplied out."""
    term = traced.trace.terms[cell]
    names = {"x": "input_zero", "w": "weight_zero"}
    zeros = {grid: _for_channel(traced.call, name, cell[1]) for grid, name in names.items()}

    def stored(leaf: Term) -> list[Span]:  # the kernel saw it with the zero point taken off
        assert leaf.key
        zero = zeros.get(leaf.key[0], 0)
        return centred(leaf.value + zero, zero, traced.leaf(leaf)[0][1])

    parts = term.parts if term.op == "+" else ()
    products = Term("+", term.value, tuple(Term("constant", part.value) for part in parts))
    total = (" = ", ""), (number(term.value), "intermediate")
    first = (("acc = ", ""), *spell(term, stored))
    return [first, (("acc = ", ""), *spell(products, stored), *total)] if parts else [first + total]


def explain_layer(call: Call) -> Scene:
    """A quantised convolution, depthwise convolution or dense layer."""
    traced = Traced(call)
    grids, out = traced.grids, traced.grids.pop("out")
    acc = traced.kernel.arguments["out"].astype(np.int32)
    grids["x"] = replace(grids["x"], fill=number(call.arguments["input_zero"]))
    grids |= {"acc": replace(out, name="acc", values=acc, role="intermediate"), "out": out}
    steps = []
    for cell in traced.trace.terms:
        index = cell[1]
        lines = _accumulator_lines(traced, cell)
        lines += _requantize_lines(call, index, int(acc[index]), out.values[index])
        step = traced.step(cell, lines)
        steps.append(replace(step, reads=(*step.reads, ("acc", index))))
    return traced.scene(steps).titled(call.title([*grids, "multiplier", "right_shift"]))


def _explain_requantize(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        return _requantize_lines(call, index, int(call.array("acc")[index]), result)

    return explain_cells(call, ["acc"], lines)


def _explain_add(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        given = call.arguments
        *factors, shift = map(int, over_common_shift(given["multiplier"], given["right_shift"]))
        zeros = np.resize(given["input_zero"], 2).tolist()
        a, b = (int(x[broadcast_index(index, x.shape)]) for x in map(call.array, "ab"))
        total = (a - zeros[0]) * factors[0] + (b - zeros[1]) * factors[1]
        left, right = centred(a, zeros[0], "input"), centred(b, zeros[1], "weights")
        first = ("sum = ", ""), *left, (f"×{factors[0]} + ", ""), *right, (f"×{factors[1]}", "")
        return [first, *_output_stage(call, index, result, total, shift, "sum")]

    return explain_cells(call, ["a", "b"], lines).titled(call.title(["a", "b", "multiplier"]))


def _explain_average(call: Call) -> Scene:
    """The windows are those of `avg_pool2d`, so its loop kernel says which cells are read."""
    given = call.arguments
    traced = Traced(Call(dlref.avg_pool2d, (), {name: given[name] for name in POOL_GEOMETRY}))
    result, window, zero = call.run(), traced.window, int(given["zero_point"])
    assert window
    divisors, grids = pool_divisors(window, given["count_padding"]), traced.grids
    grids["out"] = replace(grids["out"], values=result)
    steps = []
    for cell, term in traced.trace.terms.items():
        cells, divisor = tuple(term.leaves()), int(divisors[cell[1][1:3]])
        total, mean = sum(int(leaf.value) - zero for leaf in cells), int(result[cell[1]]) - zero
        summed = spell(Term("+", total, cells), lambda leaf: centred(leaf.value, zero, "input"))
        stored = f"{mean}{plus(zero)} = " if zero else ""
        lines = [
            (("sum = ", ""), *summed, (f" = {total}", "")),
            plain(f"mean = {total} / {divisor}" + ", counting padding" * (divisor > len(cells))),
            rounding_line(Fraction(total, divisor), mean, given["rounding"].lower()),
            ((f"{cell_name(cell)} = {stored}", ""), traced.value(cell)),
        ]
        steps.append(traced.step(cell, lines))
    return traced.scene(steps).titled(call.title(["x"]))


QUANTIZED: dict[Callable[..., Any], Callable[[Call], Scene]] = {
    dlref.quantized_conv2d: explain_layer,
    dlref.quantized_depthwise_conv2d: explain_layer,
    dlref.quantized_dense: explain_layer,
    dlref.quantized_add: _explain_add,
    dlref.quantized_avg_pool2d: _explain_average,
    dlref.requantize: _explain_requantize,
}
