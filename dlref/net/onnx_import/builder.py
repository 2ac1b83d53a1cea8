"""Add layers for ONNX tensors, and keep track of how each one lies in memory.

A tensor's axes may be stored in any order. So a Transpose moves nothing, and a tensor is converted
only when an operator needs an order that it does not have.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

import dlref
from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.dtypes import DType
from dlref.net.network import Network
from dlref.net.onnx_import import functions
from dlref.net.parts import Operand, swap

Data = Operand | Array
Order = tuple[int, ...]
NHWC = (0, 2, 3, 1)
SHORTHANDS = {("NCHW", "NHWC"): dlref.nchw_to_nhwc, ("NHWC", "NCHW"): dlref.nhwc_to_nchw}


class Tensor(NamedTuple):
    """An ONNX tensor. Axis i of `data`, an operand or a constant, holds ONNX's axis `order[i]`."""

    data: Data
    order: Order

    @property
    def shape(self) -> Shape:
        """The shape as ONNX sees it."""
        return tuple(self.data.shape[self.order.index(axis)] for axis in range(self.ndim))

    @property
    def ndim(self) -> int:
        return len(self.order)

    @property
    def dtype(self) -> DType:
        return self.data.dtype

    @property
    def is_constant(self) -> bool:
        return not isinstance(self.data, Operand)

    def position(self, axis: int) -> int:
        """Where one of ONNX's axes, which may count from the end, is in `data`."""
        return self.order.index(checks.axis(axis, self.shape))

    def lies_as(self, order: Sequence[int]) -> bool:
        """Whether this order gives the same bytes. An axis of length 1 can be anywhere."""
        shape = self.shape
        return [a for a in order if shape[a] != 1] == [a for a in self.order if shape[a] != 1]


def plain(data: Data) -> Tensor:
    """A tensor whose axes are in ONNX's own order."""
    return Tensor(data, tuple(range(len(data.shape))))


def constant(value: Any, name: str) -> Array:
    """The values of an attribute, or of an input that must be known at load."""
    if not isinstance(value, Tensor):
        return np.asarray(value)
    if isinstance(value.data, Operand):
        raise ValueError(f"{name} must be a constant, but depends on the model's input")
    return value.data.transpose([value.position(axis) for axis in range(value.ndim)])


def integers(value: Any, name: str) -> list[int]:
    """A constant as a list. One that was left out is empty."""
    return [] if value is None else [int(each) for each in constant(value, name).ravel()]


class Builder:
    """Adds the layers of one node after another to a network."""

    def __init__(self, network: Network, opset: int, reserved: set[str]) -> None:
        self.network, self.opset, self.reserved = network, opset, reserved
        self.outputs: Sequence[str] = ()  # the names of the current node's results
        self.fusible: Operand | None = None  # its first input, if nothing else reads that
        self._converted: dict[tuple[Operand, Order], Operand] = {}
        self._alike: dict[Operand, list[Operand]] = {}  # operands whose axes mean the same

    def call(
        self, function: Callable[..., Any], *args: Any, like: Data | None = None, **kwargs: Any
    ) -> Any:
        """Add a layer, whose result has the axes of `like`. A call on constants is made at once."""
        reads: list[Operand] = []
        swap((args, kwargs), Operand, reads.append)
        if not reads:
            result = function(*args, **kwargs)
            return result if isinstance(result, list) else np.asarray(result)
        name = self._unused(f"{self.outputs[0]}.{function.__name__}")
        layout = like.layout if isinstance(like, Operand) else None
        made = self.network.layer(name, function, *args, layout=layout, **kwargs)
        for operand in made if isinstance(made, list) else [made]:
            if isinstance(like, Operand):
                self._alike[operand] = self._alike.setdefault(like, [like])
                self._alike[operand].append(operand)
            else:
                operand.layout = "NC" if len(operand.shape) == 2 else ""
        return made

    def apply(self, function: Callable[..., Any], x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """A layer on x as it lies, whose result has its axes in the same order."""
        return Tensor(self.call(function, x.data, *args, like=x.data, **kwargs), x.order)

    def stored(self, x: Tensor, order: Sequence[int] | None = None) -> Data:
        """x with its axes in this order, by default ONNX's.

        An order with more axes than x gives it leading axes of length 1, as broadcasting does.
        """
        order = tuple(range(x.ndim) if order is None else order)
        extra = len(order) - x.ndim
        if not isinstance(x.data, Operand):
            return constant(x, "x").reshape((1,) * extra + x.shape).transpose(order).copy()
        if order == x.order:
            return x.data
        own = [axis - extra for axis in order if axis >= extra]
        shape = tuple(((1,) * extra + x.shape)[axis] for axis in order)
        moves = tuple(x.order.index(axis - extra) if axis >= extra else -1 for axis in order)
        if (x.data, moves) not in self._converted:
            source = x.data.layout or ascii_uppercase[: x.ndim]
            target = "".join(source[x.position(axis)] for axis in own)
            if x.lies_as(own) and (extra or x.data.role != "input"):
                made = self.call(functions.reshape, x.data, shape)
            elif extra:
                made = self.call(functions.reshape, self.stored(x, own), shape)
            elif (source, target) in SHORTHANDS:
                made = self.call(SHORTHANDS[source, target], x.data)
            else:
                made = self.call(dlref.convert_layout, x.data, source, target)
            made.layout = target if x.data.layout and not extra else ""
            self.network.rename(
                made, self._unused(f"{x.data.name}.{made.layout.lower() or 'moved'}")
            )
            self._converted[x.data, moves] = made
        return self._converted[x.data, moves]

    def channels_last(self, x: Tensor) -> Tensor:
        """x as the kernels want it. The caller reads axis 1 as channels, which names every axis."""
        order, letters = (0, *range(2, x.ndim), 1), {3: "NCW", 4: "NCHW"}.get(x.ndim)
        if isinstance(x.data, Operand) and letters:
            for operand in self._alike.get(x.data, [x.data]):
                operand.layout = "".join(letters[axis] for axis in x.order)
        data = self.stored(x, order)
        if isinstance(data, Operand) and letters:
            data.layout = "".join(letters[axis] for axis in order)
        return Tensor(data, order)

    def activate(self, x: Tensor, activation: Callable[..., Any]) -> Tensor:
        """Run an activation in place in the layer that made x, or else as a layer of its own."""
        for step, layer in enumerate(self.network.layers):
            if self.fusible and layer.outputs == (self.fusible.index,) and not layer.activation:
                self.network.layers[step] = replace(layer, activation=activation)
                self.network.rename(self.fusible, self.outputs[0])
                return x
        function = getattr(activation, "func", activation)
        return self.apply(function, x, **getattr(activation, "keywords", {}))

    def _unused(self, wish: str) -> str:
        names = (f"{wish}_{n}" if n > 1 else wish for n in count(1))
        self.reserved.add(name := next(name for name in names if name not in self.reserved))
        return name
