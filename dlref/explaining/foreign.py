"""Explain a function that dlref did not write: which inputs does each output depend on?"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from dlref.core import checks
from dlref.core.checks import Array
from dlref.explaining.call import MAX_INPUT_CELLS, assemble, call_title, require_small
from dlref.tracing.probing import Arrays, dependencies
from dlref.tracing.symbolic import named_arrays
from dlref.viz.scene import Grid, Scene, Step
from dlref.viz.text import cell_name, number


def explain_foreign(
    function: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Scene:
    """Probe the first argument, and every other NumPy array that looks like data."""
    positional = _parameter_names(function, len(args))
    arguments = dict(zip(positional, args, strict=True)) | dict(kwargs)
    if not arguments:
        raise TypeError("explain needs the function's arguments too, as in explain(f, x)")
    first = next(iter(arguments))
    pieces = arguments[first]
    is_list = isinstance(pieces, list) and pieces and all(type(p) is np.ndarray for p in pieces)
    given = named_arrays(first, pieces if is_list else checks.array(pieces, first))
    inputs = tuple(given) if is_list else first
    for name, value in arguments.items():
        if name != first and _is_data(value):
            given[name] = value
    for name, array in given.items():
        require_small(name, array.shape, MAX_INPUT_CELLS)

    def call(arrays: Arrays) -> Any:
        values = {name: _fresh(arrays.get(name, value)) for name, value in arguments.items()}
        if is_list:
            values[first] = [arrays[name] for name in inputs]
        elif isinstance(pieces, list):  # a function written for lists gets lists
            values[first] = values[first].tolist()
        return function(*(values[name] for name in positional), **{k: values[k] for k in kwargs})

    def flat(arrays: Arrays) -> Array:
        return np.concatenate([out.ravel() for out in _outputs(call(arrays)).values()])

    outputs = _outputs(call({name: array.copy() for name, array in given.items()}))
    for array in outputs.values():
        require_small("result", array.shape)
    reads = dependencies(flat, given)
    # An argument may be called "out" too, and grids need names of their own.
    drawn = {name.replace("out", "result", "out" in given): out for name, out in outputs.items()}
    cells = [(name, index) for name, out in drawn.items() for index in np.ndindex(out.shape)]
    steps = []
    for row, cell in enumerate(cells):
        found = {name: np.argwhere(reads[name][row].reshape(x.shape)) for name, x in given.items()}
        counts = [
            f"{len(at)} cell{'s' * (len(at) > 1)} of {n}" for n, at in found.items() if len(at)
        ]
        line = (
            (cell_name(cell) + " = ", ""),
            (number(drawn[cell[0]][cell[1]]), "output"),
            (f" depends on {' and '.join(counts) or 'no input'}", ""),
        )
        keys = tuple((name, tuple(index)) for name, at in found.items() for index in at.tolist())
        steps.append(Step(cell, keys, (line,)))
    grids = [
        Grid(name, array, "weights" if name in arguments and name != first else "input")
        for name, array in given.items()
    ]
    grids += [Grid(name, array, "output") for name, array in drawn.items()]
    title = call_title(getattr(function, "__name__", type(function).__name__), arguments, given)
    names = tuple(drawn) if "out[0]" in outputs else next(iter(drawn))
    return assemble(title, grids, steps, inputs, names)


def _parameter_names(function: Callable[..., Any], count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled functions often have no signature
        parameters = []
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [names[n] if n < len(names) else f"arg{n}" for n in range(count)]


def _is_data(value: Any) -> bool:
    """A short vector of integers is more likely a shape or an index, and is left alone."""
    is_array = isinstance(value, np.ndarray) and value.dtype.kind in "iuf"
    return is_array and (value.ndim > 1 or value.dtype.kind == "f")


def _fresh(value: Any) -> Any:
    return value.copy() if isinstance(value, np.ndarray) else value


def _outputs(result: Any) -> Arrays:
    if result is None:
        raise TypeError("the function returned None; explain needs it to return its result")
    if isinstance(result, tuple | list) and result and all(type(r) is np.ndarray for r in result):
        return named_arrays("out", [checks.array(item, "the result") for item in result])
    return {"out": checks.array(result, "the function's result")}
