"""Explain operations that have no loop kernel, because each is one formula applied cell by cell."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import dlref
from dlref.core import checks
from dlref.core.checks import Array
from dlref.explaining.call import MAX_INPUT_CELLS, Call, assemble, require_small
from dlref.tracing.symbolic import Index
from dlref.viz.scene import Grid, Line, Scene, Span, Step
from dlref.viz.text import cell_name, number

Template = str | Callable[[Mapping[str, Any]], str]


def broadcast_index(index: Index, shape: Index) -> Index:
    """The cell of an operand of this shape that broadcasting pairs with an output's index."""
    trailing = index[len(index) - len(shape) :]
    return tuple(i if size > 1 else 0 for i, size in zip(trailing, shape, strict=True))


def fill_in(template: str, spans: Mapping[str, Span]) -> Line:
    """A line from a template such as "max({x}, 0)", with each name replaced by its span."""
    pieces = re.split(r"\{(\w+)\}", template)
    return tuple(spans[text] if n % 2 else (text, "") for n, text in enumerate(pieces) if text)


def cellwise_steps(
    out: Grid, operands: Sequence[Grid], scalars: Mapping[str, Any], template: Template
) -> list[Step]:
    """A step for each output, from operands that broadcast to its shape."""
    constants = {name: checks.number(value, name) for name, value in scalars.items()}
    roles, steps = {grid.name: grid.role for grid in operands}, []
    for index, result in np.ndenumerate(out.values):
        cells = {grid.name: broadcast_index(index, grid.values.shape) for grid in operands}
        values = {grid.name: grid.values[cells[grid.name]] for grid in operands} | constants
        spans = {name: (number(value), roles.get(name, "")) for name, value in values.items()}
        formula = fill_in(template if isinstance(template, str) else template(values), spans)
        start, end = (cell_name((out.name, index)) + " = ", ""), (number(result), "output")
        line = (start, *formula, (" = ", ""), end)
        steps.append(Step((out.name, index), tuple(cells.items()), (line,)))
    return steps


def explain_cellwise(
    call: Call,
    template: Template,
    arrays: Sequence[str],
    scalars: Sequence[str] = (),
    *,
    branches: bool = False,
) -> Scene:
    """The Scene of a formula over the named arguments. The results come from a real run.

    A second array is coloured as weights, unless the two are `branches` of a network that meet.
    Then both are also shown in memory.
    """
    for name in arrays:
        require_small(name, call.array(name).shape, MAX_INPUT_CELLS)
    result: Array = np.asarray(call.run())
    operands = [_with_trailing_axes(call.grid(name), result) for name in arrays]
    if len(operands) == 2:
        operands[1] = replace(operands[1], role="intermediate" if branches else "weights")
    out = Grid("out", result, "output")
    steps = cellwise_steps(
        out, operands, {name: call.arguments[name] for name in scalars}, template
    )
    in_memory = tuple(arrays) if branches else arrays[0]
    scene = assemble(call.title(arrays), [*operands, out], steps, in_memory)
    return replace(scene, inputs=arrays[0])


def _with_trailing_axes(grid: Grid, result: Array) -> Grid:
    """Broadcasting lines axes up from the last, so an operand takes the result's last names."""
    return replace(grid, axes=Grid("", result).axes[result.ndim - grid.values.ndim :])


def _explain_fold(call: Call) -> Scene:
    scale, offset = call.run()
    names = ("gamma", "beta", "mean", "variance")
    gamma, beta, mean, variance = inputs = [
        replace(call.grid(name), values=call.array(name).reshape(-1), axes="c") for name in names
    ]
    outputs = [Grid("scale", scale, "output", "c"), Grid("offset", offset, "output", "c")]
    epsilon = {"epsilon": call.arguments["epsilon"]}
    factor = "{gamma} / sqrt({variance} + {epsilon})"
    steps = cellwise_steps(outputs[0], [gamma, variance], epsilon, factor)
    steps += cellwise_steps(
        outputs[1], [beta, mean, gamma, variance], epsilon, "{beta} - {mean}×" + factor
    )
    return assemble(call.title(names), [*inputs, *outputs], steps, "gamma", ("scale", "offset"))


def _explain_fuse(call: Call) -> Scene:
    fused_w, fused_bias = call.run()
    names = [name for name in ("bias", "scale", "offset") if call.arguments[name] is not None]
    vectors = [replace(call.grid(n), values=call.array(n).reshape(-1), axes="c") for n in names]
    is_depthwise = len(fused_w) != len(fused_bias)
    w = call.grid("w", ("1", "kh", "kw", "c") if is_depthwise else ())
    outputs = [
        Grid("fused_w", fused_w, "output", w.axes),
        Grid("fused_bias", fused_bias, "output", "c"),
    ]
    scale, steps = vectors[-2], []
    for index, result in np.ndenumerate(fused_w):
        which = (index[-1 if is_depthwise else 0],)
        spans = {
            "w": (number(w.values[index]), "weights"),
            "scale": (number(scale.values[which]), "weights"),
            "out": (number(result), "output"),
        }
        line = fill_in(cell_name(("fused_w", index)) + " = {w}×{scale} = {out}", spans)
        steps.append(Step(("fused_w", index), (("w", index), ("scale", which)), (line,)))
    template = "{bias}×{scale} + {offset}" if "bias" in names else "0×{scale} + {offset}"
    steps += cellwise_steps(outputs[1], vectors, {}, template)
    title = call.title(["w", *names])
    return assemble(title, [w, *vectors, *outputs], steps, "w", ("fused_w", "fused_bias"))


def _leaky(values: Mapping[str, Any]) -> str:
    return "{x}×{alpha}" if values["x"] < 0 else "{x}"


FORMULAS: dict[Callable[..., Any], Callable[[Call], Scene]] = {
    dlref.relu: partial(explain_cellwise, template="max({x}, 0)", arrays=["x"]),
    dlref.relu_clip: partial(
        explain_cellwise, template="min(max({x}, 0), {limit})", arrays=["x"], scalars=["limit"]
    ),
    dlref.leaky_relu: partial(explain_cellwise, template=_leaky, arrays=["x"], scalars=["alpha"]),
    dlref.add: partial(explain_cellwise, template="{a} + {b}", arrays=["a", "b"], branches=True),
    dlref.multiply: partial(explain_cellwise, template="{a}×{b}", arrays=["a", "b"], branches=True),
    dlref.fold_batch_norm: _explain_fold,
    dlref.fuse_batch_norm: _explain_fuse,
}
