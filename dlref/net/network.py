"""A network is a table of operands, and a list of layers that refer to them by index."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.memory import cast, require_size
from dlref.net import display
from dlref.net.inference import infer, result_layout, usual_layout
from dlref.net.parts import Layer, Operand, Slot, blaming_layer, swap
from dlref.net.progress import LONG_RUN, with_progress

if TYPE_CHECKING:
    from dlref.viz.listing import Markdown
    from dlref.viz.picture import Picture


class Network:
    """Built one layer at a time, each checked as it is added. Layers run in that order.

    >>> from dlref import add, relu
    >>> network = Network()
    >>> x = network.input("x", (None, 3))
    >>> positive = network.layer("positive", relu, x)
    >>> network.output(network.layer("sum", add, x, positive))
    >>> network.run([[-1, 0, 2]]).tolist()
    [[-1.0, 0.0, 4.0]]
    """

    def __init__(self) -> None:
        self.operands: list[Operand] = []
        self.layers: list[Layer] = []
        self.inputs: list[int] = []
        self.outputs: list[int] = []
        self.declared_shapes: list[tuple[int | None, ...]] = []
        self._by_name: dict[str, Operand] = {}
        self._layer_names: set[str] = set()
        self._last_resized: Network | None = None

    # Building

    def input(
        self,
        name: str,
        shape: Sequence[int | None],
        dtype: DTypeLike = np.float32,
        *,
        layout: str | None = None,
        example: Sequence[int] | None = None,
    ) -> Operand:
        """Add an input. An axis given as None takes any size.

        The table shows such an axis at size 1, or as in the `example` shape.
        """
        if not checks.is_sequence(shape):
            raise TypeError(f"shape must be a tuple of sizes, not {shape!r}")
        sizes = checks.dimensions([1 if size is None else size for size in shape], "shape")
        declared = tuple(None if a is None else b for a, b in zip(shape, sizes, strict=True))
        if example is not None:
            _require_shape(name, sizes := checks.dimensions(example, "example"), declared)
        require_size(sizes, dtype := checks.dtype(dtype), f"input {name!r}")
        self._require_unused([name])
        layout = usual_layout(sizes) if layout is None else str(layout).upper()
        operand = self._append(Operand(len(self.operands), name, sizes, dtype, layout, "input"))
        self.inputs.append(operand.index)
        self.declared_shapes.append(declared)
        return operand

    def layer(
        self,
        name: str,
        function: Callable[..., Any],
        /,
        *args: Any,
        activation: Callable[..., Any] | None = None,
        layout: str | None = None,
        **kwargs: Any,
    ) -> Any:
        """Add the call `function(*args, **kwargs)`, with operands in the place of tensors.

        Returns the result's operand, which takes the layer's name, or a list of them. An
        `activation`, such as `relu`, runs in place on the result and needs no operand of its own.
        """
        with blaming_layer(name):
            if not callable(function):
                raise TypeError(f"a function must follow the name, not {type(function).__name__}")
            for keyword in {"out", "method"} & kwargs.keys():
                raise TypeError(f"{keyword}= is chosen when the network runs; leave it out")
            if activation is not None and not _takes(activation, "out"):
                raise TypeError("activation must be a function that takes out=, as relu does")
            reads: list[int] = []

            def slot(operand: Operand) -> Slot:
                reads.append(self._own(operand).index)
                return Slot(operand.index)

            args, kwargs = swap((args, kwargs), Operand, slot)
            if not reads:
                raise ValueError("it reads no operand; pass one that input() or layer() returned")
            takes_method = _takes(function, "method")
            layer = Layer(name, function, args, kwargs, activation, takes_method, tuple(reads))
            results, multiply_adds = infer(layer, self.operands)
        names = [name] if len(results) == 1 else [f"{name}.{n}" for n in range(len(results))]
        self._require_unused([name, *names])
        first, made = self.operands[reads[0]], []
        for label, (shape, dtype) in zip(names, results, strict=True):
            order = result_layout(layer, first, shape) if layout is None else str(layout).upper()
            made.append(self._append(Operand(len(self.operands), label, shape, dtype, order)))
        writes = tuple(operand.index for operand in made)
        self.layers.append(replace(layer, outputs=writes, multiply_adds=multiply_adds))
        self._layer_names.add(name)
        return made[0] if len(made) == 1 else made

    def output(self, *operands: Operand) -> None:
        """Say which operands `run` returns."""
        for operand in [self._own(operand) for operand in operands]:
            operand.role = "input" if operand.role == "input" else "output"
            self.outputs.append(operand.index)
        self._last_resized = None

    def rename(self, operand: Operand, name: str) -> None:
        """Give an operand another name. A layer whose first result it is takes the name too."""
        if name == self._own(operand).name:
            return
        self._require_unused([name])
        for step, layer in enumerate(self.layers):
            if layer.outputs[0] == operand.index:
                self.layers[step] = replace(layer, name=name)
                self._layer_names ^= {layer.name, name}
        self._by_name[name] = self._by_name.pop(operand.name)
        operand.name, self._last_resized = name, None

    def resized(self, *shapes: Sequence[int]) -> "Network":
        """The same layers on inputs of these shapes, with every shape worked out again."""
        self._require_count(shapes)
        other = Network()
        other.inputs, other.outputs = [*self.inputs], [*self.outputs]
        other._layer_names = {*self._layer_names}
        for operand in self.operands:
            other._append(replace(operand))
        for index, shape, declared in zip(self.inputs, shapes, self.declared_shapes, strict=True):
            other.operands[index].shape = sizes = checks.dimensions(shape, "shape")
            require_size(sizes, other.operands[index].dtype, "the input")
            other.declared_shapes.append(declared if _fits(sizes, declared) else sizes)
        for layer in self.layers:
            with blaming_layer(layer.name):
                results, multiply_adds = infer(layer, other.operands)
            for index, (shape, _) in zip(layer.outputs, results, strict=True):
                other.operands[index].shape = shape
            other.layers.append(replace(layer, multiply_adds=multiply_adds))
        return other

    # Running

    def run(self, *inputs: ArrayLike, method: str = "fast", progress: bool | None = None) -> Any:
        """The output array, or a tuple of them. By default only a long run shows progress."""
        self.require_output()
        network, values = self.accept(inputs)
        last_use = {index: layer for layer in network.layers for index in layer.inputs}
        for layer in network.schedule(method, progress):
            values.update(zip(layer.outputs, layer.run(values, method), strict=True))
            for index in {*layer.inputs, *layer.outputs}.difference(network.outputs):
                if last_use.get(index, layer) is layer:
                    del values[index]
        return network.results(values)

    def intermediates(
        self, *inputs: ArrayLike, method: str = "fast", progress: bool | None = None
    ) -> dict[str, Array]:
        """Run, and return the values of every operand by name."""
        network, values = self.accept(inputs)
        for layer in network.schedule(method, progress):
            values.update(zip(layer.outputs, layer.run(values, method), strict=True))
        return {operand.name: values[operand.index].copy() for operand in network.operands}

    def accept(self, inputs: Sequence[ArrayLike]) -> tuple["Network", dict[int, Array]]:
        """Check the inputs. Returns the network at their size, and their values by index."""
        self._require_count(inputs)
        arrays = []
        for index, given, declared in zip(self.inputs, inputs, self.declared_shapes, strict=True):
            name, dtype = self.operands[index].name, self.operands[index].dtype
            x = checks.integers(given, name, dtype) if dtype.kind in "iu" else given
            _require_shape(name, (x := checks.array(x, name)).shape, declared)
            arrays.append(cast(x, dtype))
        shapes, network = [x.shape for x in arrays], self
        if shapes != self.input_shapes:
            if self._last_resized is None or shapes != self._last_resized.input_shapes:
                self._last_resized = self.resized(*shapes)
            network = self._last_resized
        return network, dict(zip(network.inputs, arrays, strict=True))

    def schedule(self, method: str, progress: bool | None) -> Iterator[Layer]:
        """The layers in the order that they run, with a progress line while they do."""
        method = checks.choice(method, "method", LONG_RUN)
        shown = None if progress is None else checks.flag(progress, "progress")
        return with_progress(self.layers, self.operands, method, shown)

    def results(self, values: dict[int, Array]) -> Any:
        """Copies of the outputs among these values: one array, or a tuple."""
        arrays = tuple(values[index].copy() for index in self.outputs)
        return arrays[0] if len(arrays) == 1 else arrays

    # Looking

    def __getitem__(self, name: str) -> Operand:
        if name not in self._by_name:
            raise KeyError(f"no operand is named {name!r}; table() lists them")
        return self._by_name[name]

    @property
    def input_shapes(self) -> list[Shape]:
        """The input shapes that the table was worked out for."""
        return [self.operands[index].shape for index in self.inputs]

    @property
    def multiply_adds(self) -> int:
        """The multiply-adds of the convolutions and dense layers, in one run."""
        return sum(layer.multiply_adds for layer in self.layers)

    @property
    def weight_bytes(self) -> int:
        """The size of all weights and other constant arrays."""
        return sum(layer.weight_bytes for layer in self.layers)

    def table(self) -> "Markdown":
        """The table of operands."""
        return display.operand_table(self.operands)

    def plot(self) -> "Picture":
        """The graph, beside each layer's shape, multiply-adds and bytes."""
        return display.plot(self.operands, self.layers)

    def __repr__(self) -> str:
        return display.text(self.operands, self.layers)

    def _repr_mimebundle_(self, **_: Any) -> Any:
        return display.bundle(self.plot, repr(self), len(self.operands))

    # Checks

    def require_output(self) -> None:
        """Raise unless `output` has been called."""
        if not self.outputs:
            raise ValueError("the network has no output yet; mark one with network.output(operand)")

    def _append(self, operand: Operand) -> Operand:
        self.operands.append(operand)
        self._by_name[operand.name], self._last_resized = operand, None
        return operand

    def _own(self, operand: Any) -> Operand:
        if not isinstance(operand, Operand):
            raise TypeError(f"expected an operand of this network, not {type(operand).__name__}")
        if self._by_name.get(operand.name) is not operand:
            raise ValueError(f"operand {operand.name!r} belongs to another network")
        return operand

    def _require_unused(self, names: Sequence[Any]) -> None:
        for name in names:
            if not isinstance(name, str):
                raise TypeError(f"a name must be a string, not {name!r}")
            if name in self._by_name or name in self._layer_names:
                raise ValueError(f"the network already has something named {name!r}")

    def _require_count(self, given: Sequence[Any]) -> None:
        if len(given) != len(self.inputs):
            names = [self.operands[index].name for index in self.inputs]
            raise TypeError(f"the network's inputs are {names}, but it was given {len(given)}")


def _takes(function: Callable[..., Any], keyword: str) -> bool:
    try:
        return keyword in inspect.signature(function).parameters
    except (TypeError, ValueError):  # it is not a function, or is compiled and has no signature
        return False


def _fits(shape: Shape, declared: Sequence[int | None]) -> bool:
    return len(shape) == len(declared) and all(
        wanted in (None, size) for size, wanted in zip(shape, declared, strict=True)
    )


def _require_shape(name: str, shape: Shape, declared: tuple[int | None, ...]) -> None:
    if _fits(shape, declared):
        return
    guesses = {"Add a batch axis with [None]": (1, *shape)}
    if len(shape) == 4:
        n, a, b, c = shape
        guesses["It would fit if it is NHWC: convert it with nhwc_to_nchw"] = (n, c, a, b)
        guesses["It would fit if it is NCHW: convert it with nchw_to_nhwc"] = (n, b, c, a)
    raise ValueError(
        f"input {name!r} must have shape {str(declared).replace('None', 'any')}, not {shape}"
        + "".join(f". {advice}" for advice, guess in guesses.items() if _fits(guess, declared))
    )
