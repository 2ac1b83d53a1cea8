"""The operators that run only at load: constants, and the arithmetic of shapes."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core import checks
from dlref.core.memory import allocate, require_size
from dlref.net.onnx_import import functions
from dlref.net.onnx_import.builder import Builder, Tensor, constant, integers, plain


def literal(
    b: Builder,
    *,
    value: Any = None,
    value_int: Any = None,
    value_ints: Any = None,
    value_float: Any = None,
    value_floats: Any = None,
) -> Tensor:
    forms = [(value_int, "i8"), (value_ints, "i8"), (value_float, "f4"), (value_floats, "f4")]
    (values,) = [np.asarray(v, dtype) for v, dtype in [(value, None), *forms] if v is not None]
    return plain(values)


def shape(b: Builder, x: Tensor, *, start: int = 0, end: int | None = None) -> Tensor:
    """Known at load, because the graph is lowered again for each size of input."""
    return plain(np.array(x.shape[start:end], np.int64))


def size(b: Builder, x: Tensor) -> Tensor:
    return plain(np.array(math.prod(x.shape), np.int64))


def constant_of_shape(b: Builder, shape: Tensor, *, value: Any = None) -> Tensor:
    fill = np.zeros((), np.float32) if value is None else value.reshape(())
    values = allocate(checks.dimensions(integers(shape, "the shape"), "the shape"), fill.dtype)
    values[...] = fill
    return plain(values)


def expand(b: Builder, x: Tensor, shape: Tensor) -> Tensor:
    require_size(sizes := np.broadcast_shapes(x.shape, integers(shape, "the shape")), x.dtype)
    return plain(np.broadcast_to(constant(x, "the input"), sizes))


def range_(b: Builder, *arguments: Tensor) -> Tensor:
    start, limit, delta = (constant(each, "every input").item() for each in arguments)
    if arguments[0].dtype.kind != "i":
        raise ValueError("only a range of integers is supported")
    require_size((len(range(start, limit, delta)),), arguments[0].dtype)
    return plain(np.arange(start, limit, delta, dtype=arguments[0].dtype))


def mod(b: Builder, x: Tensor, y: Tensor, *, fmod: int = 0) -> Tensor:
    if y.dtype.kind == "f" or not constant(y, "the divisor").all():
        raise ValueError("only integers, and a divisor other than zero, are supported")
    return folded(np.fmod if fmod else np.mod)(b, x, y)


def folded(function: Callable[..., Any]) -> Callable[..., Tensor]:
    """An operator that applies a NumPy function to constants."""

    def operator(b: Builder, *inputs: Tensor) -> Tensor:
        arrays = [constant(each, "every input") for each in inputs]
        return plain(np.asarray(functions.broadcasting(function)(*arrays)))

    return operator
