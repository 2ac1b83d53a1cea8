"""Explain the two calls that take no data: where a Window stands, and where zeros are put."""

from collections.abc import Callable
from typing import Any

import numpy as np

import dlref
from dlref.core import checks
from dlref.explaining.call import Call, assemble, require_few_reads, require_small
from dlref.tracing.addresses import addresses
from dlref.viz.scene import Grid, Scene, Step
from dlref.viz.text import cell_name, plain


def _numbered(name: str, shape: tuple[int, int]) -> Any:
    require_small(name, shape)
    return np.arange(shape[0] * shape[1]).reshape(shape)


def _explain_window(call: Call) -> Scene:
    window: dlref.Window = call.run()
    (top, bottom), (left, right) = margins = window.margins()
    require_small("size", (top + window.size[0] + bottom, left + window.size[1] + right))
    cells, windows = _numbered("size", window.size), _numbered("output", window.output)
    require_few_reads(windows.size * window.kernel[0] * window.kernel[1])
    steps = []
    for index in np.ndindex(window.output):
        rows, columns = (
            range(*window.reach(axis, slice(at, at + 1)), window.dilation[axis])
            for axis, at in enumerate(index)
        )
        text = f"window {list(index)} has its taps on rows {[*rows]} and columns {[*columns]}"
        reads = tuple(("cells", (y, x)) for y in rows for x in columns)
        steps.append(Step(("windows", index), reads, (plain(text),)))
    grids = Grid("cells", cells, margins=margins), Grid("windows", windows, "output")
    return Scene(repr(window), grids, steps, 0, "cells", "windows")


def _explain_zeros(call: Call) -> Scene:
    require_small("result", checks.dimensions(call.arguments["shape"], "shape"))
    out, start = call.run(), f"a multiple of {call.arguments['alignment']}"
    steps = [
        Step(("out", index), (), (plain(f"{cell_name(('out', index))} is at {start}, plus {at}"),))
        for index, at in np.ndenumerate(addresses(out))
    ]
    return assemble(call.title([]), [Grid("out", out, "output")], steps, (), output_memory=True)


GEOMETRY: dict[Callable[..., Any], Callable[[Call], Scene]] = {
    dlref.Window: _explain_window,
    dlref.aligned_zeros: _explain_zeros,
}
