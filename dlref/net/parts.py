"""The two kinds of entry in a network: operands, which are tensors, and layers, which use them."""

import math
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.dtypes import DType
from dlref.core.method import Method


@dataclass(eq=False)
class Operand:
    """One row of a network's table: all that is known of a tensor before it has values.

    `role` is "input", "intermediate" or "output". In a quantised network, the integer q stands for
    (q - zero_point) * scale.
    """

    index: int
    name: str
    shape: Shape
    dtype: DType
    layout: str
    role: str = "intermediate"
    scale: float | None = None
    zero_point: int = 0

    @property
    def bytes(self) -> int:
        """The memory that the values take."""
        return math.prod(self.shape) * self.dtype.itemsize


class Slot(NamedTuple):
    """Among a layer's arguments, this stands for the values of the operand with this index."""

    operand: int


@dataclass(frozen=True, eq=False)
class Layer:
    """One call. `inputs` and `outputs` are indexes into the table of operands.

    Weights are not operands: they never change, so they stay among the `args`.
    """

    name: str
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    activation: Callable[..., Any] | None
    takes_method: bool
    inputs: tuple[int, ...]
    outputs: tuple[int, ...] = ()
    multiply_adds: int = 0

    def run(self, values: Mapping[int, Array], method: Method) -> list[Array]:
        """The layer's results, given the values of the operands that it reads."""
        with blaming_layer(self.name):
            return self.call(values, method)

    def call(self, values: Mapping[int, Array], method: Method) -> list[Array]:
        """`run`, with the function's errors left as they are."""
        args, kwargs = self.arguments(lambda slot: values[slot.operand])
        if self.takes_method:
            kwargs["method"] = method
        result = self.function(*args, **kwargs)
        if self.activation is not None:
            is_fresh = getattr(self.function, "__module__", "").startswith("dlref.ops.")
            result = result if is_fresh else np.array(result)  # it may be a view of an input
            self.activation(result, out=result)
        return list(map(np.asarray, result if isinstance(result, list | tuple) else [result]))

    def arguments(self, fill: Callable[[Slot], Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """`args` and `kwargs`, with every Slot filled."""
        return swap(self.args, Slot, fill), swap(dict(self.kwargs), Slot, fill)

    @property
    def weight_bytes(self) -> int:
        """The size of the arrays that the layer keeps."""
        arrays: list[Array] = []
        swap([self.args, dict(self.kwargs)], np.ndarray, arrays.append)
        return sum(array.nbytes for array in arrays)


def blaming_layer(name: str) -> AbstractContextManager[None]:
    """Put a layer's name in front of any complaint."""
    return checks.blaming(f"layer {name!r}")


def swap(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dictionaries, with each item of one kind changed."""
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, dict):
        return {key: swap(item, kind, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [swap(item, kind, change) for item in value]
        rebuild: Any = getattr(value, "_make", type(value))  # a named tuple has _make
        return rebuild(items)
    return value
