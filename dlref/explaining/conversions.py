"""Explain the conversions between real numbers and integers, and the QS8 product."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

import dlref
from dlref.core.rounding import nearest_away, shift_right
from dlref.explaining.call import MAX_INPUT_CELLS, Call, assemble, require_small
from dlref.explaining.formulas import broadcast_index, explain_cellwise
from dlref.explaining.integer_text import centred, clamp_line, decimal, rounding_line
from dlref.ops.quantization import activation_range, along_axis, working_scale
from dlref.tracing.symbolic import Index
from dlref.viz.scene import Grid, Line, Scene, Step
from dlref.viz.text import cell_name, number, plain

QS8_LIMITS = -128, 127


def explain_cells(
    call: Call, arrays: Sequence[str], lines: Callable[[Index, Any], Sequence[Line]]
) -> Scene:
    """A cellwise Scene whose arithmetic takes several lines: `lines(index, real result)`."""
    scene = explain_cellwise(call, "", arrays)
    (out,) = scene.only("out").parts
    assert isinstance(out, Grid)
    steps = [  # the first line was the empty formula, and any others give addresses
        replace(step, lines=(*lines(step.cell[1], out.values[step.cell[1]]), *step.lines[1:]))
        for step in scene.steps
    ]
    return replace(scene, steps=steps)


def _on_axis(call: Call, values: Any, index: Index) -> Any:
    """The scale or the zero point that applies to one cell."""
    shaped = along_axis(
        np.asarray(values), "", call.array(call.first).shape, call.arguments["axis"]
    )
    return shaped[broadcast_index(index, shaped.shape)]


@np.errstate(over="ignore")
def _explain_quantize(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        x, limits = call.array("x"), np.iinfo(result.dtype)
        scale = _on_axis(call, working_scale(x, call.arguments["scale"]), index)
        steps, zero = x[index] / scale, _on_axis(call, call.arguments["zero_point"], index)
        return [
            ((f"{x[index]!s}", "input"), (f" / {scale!s} = {decimal(steps)}", "")),
            rounding_line(steps, np.rint(steps), "half_even"),
            clamp_line(("out", index), np.rint(steps), zero, (limits.min, limits.max), result),
        ]

    return explain_cells(call, ["x"], lines)


def _explain_dequantize(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        scale, zero = (_on_axis(call, call.arguments[n], index) for n in ("scale", "zero_point"))
        start, q = (cell_name(("out", index)) + " = ", ""), call.array("q")[index]
        product = (f"×{scale:.7g} = ", ""), (f"{result:.7g}", "output")
        return [(start, *centred(q, zero, "input"), *product)]

    return explain_cells(call, ["q"], lines)


def _stands_for(call: Call, q: Any) -> str:
    return decimal(float(dlref.from_fixed(q, call.arguments["fraction_bits"])), places=7)


def _in_full(call: Call, scene: Scene) -> Scene:
    """QS8 values have up to seven decimals, which a grid would otherwise round to three digits."""
    (out,) = scene.only("out").parts
    texts = {index: _stands_for(call, q) for index, q in np.ndenumerate(call.array("q"))}
    assert isinstance(out, Grid)
    return replace(scene, parts=[replace(out, texts=texts) if p is out else p for p in scene.parts])


@np.errstate(over="ignore")
def _explain_to_fixed(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        x, one = call.array("x")[index], 2 ** int(call.arguments["fraction_bits"])
        steps = np.float64(x) * one
        rounded = nearest_away(np.asarray(steps))
        stored = clamp_line(("out", index), rounded, 0, QS8_LIMITS, result)
        return [
            ((f"{x!s}", "input"), (f"×{one} = {decimal(steps)}", "")),
            rounding_line(steps, rounded, "half_away"),
            stored,
            plain(f"meaning {number(result)} / {one} = {_stands_for(call, result)}"),
        ]

    return explain_cells(call, ["x"], lines)


def _explain_from_fixed(call: Call) -> Scene:
    def lines(index: Index, _: Any) -> list[Line]:
        q, one = call.array("q")[index], 2 ** int(call.arguments["fraction_bits"])
        start, end = (cell_name(("out", index)) + " = ", ""), (_stands_for(call, q), "output")
        return [(start, (number(q), "input"), (f" / {one} = ", ""), end)]

    return _in_full(call, explain_cells(call, ["q"], lines))


def _explain_fixed_multiply(call: Call) -> Scene:
    def lines(index: Index, result: Any) -> list[Line]:
        a, b = (int(x[broadcast_index(index, x.shape)]) for x in map(call.array, "ab"))
        bits = int(call.arguments["fraction_bits"])
        exact, rounded = Fraction(a * b, 2**bits), shift_right(np.array(a * b), bits, "half_up")
        stored = clamp_line(("out", index), rounded, 0, QS8_LIMITS, result)
        if call.arguments["overflow"].lower() == "wrap":
            stored = (f"{cell_name(('out', index))} = low byte of {rounded} = ", ""), stored[1]
        scaled = f" / {2**bits} = {a * b} / {2**bits} = {decimal(exact)}"
        return [
            ((str(a), "input"), ("×", ""), (str(b), "weights"), (scaled, "")),
            rounding_line(exact, rounded, "half_up"),
            stored,
            plain("meaning {} × {} → {}".format(*(_stands_for(call, q) for q in (a, b, result)))),
        ]

    return explain_cells(call, ["a", "b"], lines)


def _explain_multiplier(call: Call) -> Scene:
    real = call.grid("real")
    require_small("real", real.values.shape, MAX_INPUT_CELLS)
    (multipliers, shifts), names = map(np.asarray, call.run()), ("multiplier", "right_shift")
    steps = []
    for name in names:
        for index, value in np.ndenumerate(real.values):
            multiplier, shift = int(multipliers[index]), int(shifts[index])
            fraction = Fraction(float(value)) * Fraction(2) ** shift
            lines = (
                ((f"{value!s}", "input"), (f" = {decimal(fraction, 6)} × 2^{-shift}", "")),
                (("right_shift = ", ""), (str(shift), "output")),
                (
                    (f"multiplier = round({decimal(fraction, 6)} × 2^31) = ", ""),
                    (str(multiplier), "output"),
                ),
            )
            steps.append(Step((name, index), (("real", index),), lines))
    outputs = [Grid(names[0], multipliers, "output"), Grid(names[1], shifts, "output")]
    return assemble(call.title(["real"]), [real, *outputs], steps, "real", names)


def _explain_clamp(call: Call) -> Scene:
    """The clamp is the two ends of the activation's range, quantised."""
    call.run()
    given = dict(call.arguments)
    ends = activation_range(given.pop("activation"), given["scale"])
    scene = _explain_quantize(Call(dlref.quantize, [ends], given))
    return scene.only("x", "out").titled(f"{call.title([])} quantises the ends of its range")


CONVERSIONS: dict[Callable[..., Any], Callable[[Call], Scene]] = {
    dlref.quantize: _explain_quantize,
    dlref.dequantize: _explain_dequantize,
    dlref.to_fixed: _explain_to_fixed,
    dlref.from_fixed: _explain_from_fixed,
    dlref.fixed_multiply: _explain_fixed_multiply,
    dlref.quantize_multiplier: _explain_multiplier,
    dlref.activation_clamp: _explain_clamp,
}
