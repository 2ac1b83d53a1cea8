"""A call that is to be explained: its arguments by name, its title, and how large it may be."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.tracing.addresses import byte_runs
from dlref.tracing.symbolic import Key
from dlref.viz.scene import MAX_CELLS, Grid, Line, Memory, Scene, Step
from dlref.viz.text import plain

MAX_INPUT_CELLS = 1024
MAX_READS = 200_000
MAX_RUNS = 12

ROLES = dict.fromkeys(("w", "matrix", "scale", "alpha", "gamma", "multiplier"), "weights")
ROLES |= dict.fromkeys(("bias", "offset", "beta"), "bias")


class Call:
    """A dlref operation with its arguments. `out=` and `method=` are left out."""

    def __init__(
        self, function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        signature = inspect.signature(function)
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{function.__name__}: {error}") from None
        self.function, self.has_method = function, "method" in signature.parameters
        self.given = {k: v for k, v in bound.arguments.items() if k not in ("out", "method")}
        bound.apply_defaults()
        self.arguments = bound.arguments
        self.first = next(iter(signature.parameters))
        for name, value in self.given.items():
            if isinstance(value, np.ndarray):
                require_small(
                    name, value.shape, MAX_INPUT_CELLS if name == self.first else MAX_CELLS
                )

    def run(self, **more: Any) -> Any:
        """The real result."""
        return self.function(**self.given, **more)

    def array(self, name: str) -> Array:
        """One argument as an array, with the caller's own strides."""
        value = self.arguments[name]
        return value if isinstance(value, np.ndarray) else checks.array(value, name)

    def grid(self, name: str, axes: Sequence[str] = ()) -> Grid:
        """One argument, coloured by its role."""
        return argument_grid(name, self.array(name), axes)

    def title(self, drawn: Iterable[str]) -> str:
        """The call as Python, with the arrays that are drawn shown by name."""
        return call_title(self.function.__name__, self.given, drawn)


def call_title(name: str, arguments: Mapping[str, Any], drawn: Iterable[str]) -> str:
    """`name(x, w, stride=2)`. Long values are cut to their names."""
    by_name, shown = {label.partition("[")[0] for label in drawn}, []
    for label, value in arguments.items():
        plain_value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        is_dtype = isinstance(value, np.dtype) or (isinstance(value, type) and label == "dtype")
        text = repr(np.dtype(value).name if is_dtype else plain_value)
        shown.append(
            label if label in by_name or len(text) > 40 or " at 0x" in text else f"{label}={text}"
        )
    return f"{name}({', '.join(shown)})"


def require_small(name: str, shape: Shape, limit: int = MAX_CELLS) -> None:
    """Raise, saying what would fit, if an array is too large to draw."""
    if math.prod(shape) <= limit:
        return
    corner = list(shape)
    while math.prod(corner) > min(limit, 200):
        corner[corner.index(max(corner))] = max(corner) * 3 // 4
    raise ValueError(
        f"{name} is too large to draw: shape {shape} is {math.prod(shape):,} cells, and explain "
        f"draws at most {MAX_INPUT_CELLS:,} of the first argument and {MAX_CELLS:,} of any other "
        f"array. A {name} of shape {tuple(corner)} would fit and read well"
    )


def require_few_reads(count: int) -> None:
    """Raise if spelling out every output would take too long."""
    if count > MAX_READS:
        raise ValueError(
            f"this call is too large to draw: it reads about {count:,} cells, and explain follows "
            f"at most {MAX_READS:,}. Use a smaller input, kernel or number of filters"
        )


def argument_grid(name: str, values: Array, axes: Sequence[str] = ()) -> Grid:
    """An argument's grid, with the role and the axes that its name implies."""
    if not axes and name == "w":
        axes = {2: ("out", "in"), 4: ("out", "kh", "kw", "in")}.get(values.ndim, ())
    elif not axes and name == "matrix":
        axes = ("kh", "kw")
    elif not axes and name in ROLES and values.ndim == 1:
        axes = ("c",)
    return Grid(name, values, ROLES.get(name, "input"), axes)


def assemble(
    title: str,
    grids: Sequence[Grid],
    steps: Sequence[Step],
    inputs: str | tuple[str, ...],
    outputs: str | tuple[str, ...] = "out",
    *,
    output_memory: bool = False,
) -> Scene:
    """A Scene with the first argument's memory, and the addresses that each step reads there."""
    names = [inputs] if isinstance(inputs, str) else list(inputs)
    if output_memory:
        names += [outputs] if isinstance(outputs, str) else outputs
    strips = [Memory(grid) for grid in grids if grid.name in names and grid.values.ndim]
    strips = [replace(strip, offsets=strip.addresses) for strip in strips]
    # The Scene keeps its own values, so that it still shows this run after the arrays change.
    kept = {grid.name: replace(grid, values=grid.values.copy()) for grid in grids}
    strips = [replace(strip, grid=kept[strip.grid.name]) for strip in strips]
    offsets = {
        (strip.grid.name, index): int(offset)
        for strip in strips
        for index, offset in np.ndenumerate(strip.addresses)
    }
    steps = [replace(s, lines=(*s.lines, *_address_lines(s, strips, offsets))) for s in steps]
    parts: list[Grid | Memory] = [*kept.values(), *strips]
    return Scene(title, parts, steps, _most_telling(steps, offsets), inputs, outputs)


def _address_lines(step: Step, strips: Sequence[Memory], offsets: Mapping[Key, int]) -> list[Line]:
    clauses = []
    for strip in strips:
        name = strip.grid.name
        verb, keys = ("writes", (step.cell,)) if name == step.cell[0] else ("reads", step.reads)
        visited = [offsets[key] for key in keys if key[0] == name and key in offsets]
        runs = byte_runs(visited, strip.grid.values.itemsize)
        texts = [str(first) if first == last else f"{first}–{last}" for first, last in runs]
        if len(texts) > MAX_RUNS:
            texts[MAX_RUNS - 1 :] = [f"… ({len(runs)} runs)"]
        if texts:
            plural = "s" * (len(visited) * strip.grid.values.itemsize > 1)
            clauses.append(f"{verb} byte{plural} {', '.join(texts)} of {name}")
    return [plain("; ".join(clauses))] if clauses else []


def _most_telling(steps: Sequence[Step], offsets: Mapping[Key, int]) -> int | None:
    """The output to show first: one that reads many real cells, a little way in."""
    real = [sum(key in offsets for key in step.reads) for step in steps]
    most = max(real, default=0)
    best = [number for number, count in enumerate(real) if count == most]
    return best[len(best) // 3] if best else None
