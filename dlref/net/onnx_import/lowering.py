"""Walk the graph, node by node, and either build a Network or say everything that prevents it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import onnx

from dlref.core import checks
from dlref.net.network import Network
from dlref.net.onnx_import import functions, reading, schemas
from dlref.net.onnx_import.builder import Builder, Tensor, plain
from dlref.net.onnx_import.operators import OPERATORS
from dlref.net.onnx_import.reading import Graph
from dlref.net.parts import Operand

USUAL_SIZE = 224
COMPLAINTS = ValueError, TypeError, OverflowError
Shapes = Sequence[Sequence[int]]


class ImportedNetwork(Network):
    """A Network that keeps its graph, since its constants may depend on the size of its input."""

    def __init__(self, graph: Graph, fuse: bool) -> None:
        super().__init__()
        self.graph, self.fuse, self.imported_layers = graph, fuse, 0

    def resized(self, *shapes: Sequence[int]) -> Network:
        """The model imported again for inputs of these shapes, with whatever was added since."""
        self._require_count(shapes)
        count = len(self.graph.inputs)
        other = lower(self.graph, shapes[:count], self.fuse)
        for index, shape in zip(self.inputs[count:], shapes[count:], strict=True):
            old = self.operands[index]
            other.input(old.name, shape, old.dtype, layout=old.layout)
        for layer in self.layers[self.imported_layers :]:
            args, kwargs = layer.arguments(lambda slot: other[self.operands[slot.operand].name])
            layout = self.operands[layer.outputs[0]].layout
            kwargs |= {"activation": layer.activation, "layout": layout}
            other.layer(layer.name, layer.function, *args, **kwargs)
        other.output(*(other[self.operands[n].name] for n in self.outputs[len(other.outputs) :]))
        return other


def first_shapes(graph: Graph, given: Mapping[str, Sequence[int]] | None) -> Shapes:
    """The input shapes to work the table out for."""
    names = [each.name for each in graph.inputs]
    if given is not None:
        checks.labelled(given, "shapes")
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"shapes names {unknown}, but the model's inputs are {names}")
    shapes = []
    for name, _, declared in graph.inputs:
        if given and name in given:
            shapes.append(given[name])
        elif declared is None:
            raise ValueError(f"input {name!r} has no shape; pass shapes={{{name!r}: (1, ...)}}")
        else:
            usual = [1] + [USUAL_SIZE] * len(declared)
            shapes.append([b if a is None else a for a, b in zip(declared, usual, strict=False)])
    return shapes


def lower(graph: Graph, shapes: Shapes, fuse: bool) -> ImportedNetwork:
    """The network for inputs of these shapes."""
    walk = Walk(graph, ImportedNetwork(graph, fuse))
    network = walk.network
    for (name, dtype, declared), given in zip(graph.inputs, shapes, strict=True):
        shape = checks.dimensions(given, f"the shape of {name!r}")
        layout = {2: "NC", 4: "NCHW"}.get(len(shape), "")
        declared = (None,) * len(shape) if declared is None else declared
        operand = network.input(name, declared, dtype, layout=layout, example=shape)
        walk.tensors[name] = plain(operand)
    for number, node in enumerate(graph.nodes):
        walk.visit(number, node)
    walk.require_success()
    for name in graph.outputs:
        walk.finish(name)
    network.imported_layers = len(network.layers)
    return network


class Walk:
    """The tensors so far, and the problems so far."""

    def __init__(self, graph: Graph, network: ImportedNetwork) -> None:
        self.graph, self.network, self.readers = graph, network, graph.readers()
        self.builder = Builder(network, graph.opset, graph.names())
        self.tensors = {name: plain(values) for name, values in graph.constants.items()}
        self.problems: list[str] = []
        self.lost: set[str] = set()  # results of refused nodes, whose shapes are not known
        self.size_may_help = False

    def visit(self, number: int, node: onnx.NodeProto) -> None:
        """Lower a node, or note why not and carry on."""
        is_known = False
        try:
            schemas.require_known(node, self.graph.opset)
            if self._has_inputs(node):
                is_known = True
                schemas.infer(node, self.graph.opset, self.tensors)
                return self._lower(node)
        except COMPLAINTS as error:
            self.problems.append(_complaint(number, node, error))
            self.size_may_help |= is_known
        self._stand_in(node)

    def require_success(self) -> None:
        """Raise with every problem, if there is any."""
        unread = [f"{name!r}: {reason}" for name, reason in self.graph.unusable.items()]
        missing = [name for name in self.graph.outputs if name not in self.tensors]
        problems = self.problems or unread or [f"no node makes the output {n!r}" for n in missing]
        if not (problems or self.graph.inputs):
            problems = ["it has no input"]
        if not problems:
            return
        lines = ["dlref cannot import this model:", *(f"  {problem}" for problem in problems)]
        if self.size_may_help and any(None in (x.shape or [None]) for x in self.graph.inputs):
            tried = {x.name: self.network[x.name].shape for x in self.graph.inputs}
            lines.append(f"It has symbolic axes, and this was with shapes={tried}.")
        raise ValueError("\n".join(lines))

    def finish(self, name: str) -> None:
        """Make this tensor an output, in ONNX's order."""
        self.builder.outputs = [name]
        result: Any = self.builder.stored(self.tensors[name])
        if not isinstance(result, Operand):
            result = self.builder.call(functions.fixed, self.network.operands[0], result)
        is_free = all(operand.name != name for operand in self.network.operands)
        if is_free and result.role == "intermediate" and result.name not in self.graph.outputs:
            self.network.rename(result, name)  # the last node added no layer, as Identity does not
        self.network.output(result)

    def _has_inputs(self, node: onnx.NodeProto) -> bool:
        for name in filter(None, node.input):
            if name in self.graph.unusable:
                raise ValueError(f"it reads {name!r}, and {self.graph.unusable[name]}")
            if name not in self.tensors and name not in self.lost:
                raise ValueError(f"it reads {name!r}, which no earlier node makes")
        for name in filter(None, node.output):
            if name in self.tensors or list(node.output).count(name) > 1:
                raise ValueError(f"it makes {name!r}, which exists already")
        return self.lost.isdisjoint(node.input)

    def _lower(self, node: onnx.NodeProto) -> None:
        builder, first_new = self.builder, len(self.network.operands)
        inputs: list[Any] = [self.tensors[name] if name else None for name in node.input]
        builder.outputs, builder.fusible = node.output, self._fusible(node)
        made = OPERATORS[node.op_type](builder, *inputs, **reading.attributes(node))
        results = [made] if isinstance(made, Tensor) else made
        for name in node.output[len(results) :]:
            if name and self.readers[name]:
                raise ValueError(f"only its first result is supported, but {name!r} is read")
        for name, result in zip(node.output, results, strict=False):
            self.tensors[name] = result
            if name and isinstance(result.data, Operand) and result.data.index >= first_new:
                self.network.rename(result.data, name)

    def _fusible(self, node: onnx.NodeProto) -> Operand | None:
        """The operand of a node's first input, if the node may write over it."""
        if not (self.network.fuse and node.input and self.readers[node.input[0]] == 1):
            return None
        data = self.tensors[node.input[0]].data  # under another name, it may have other readers
        return data if isinstance(data, Operand) and data.name == node.input[0] else None

    def _stand_in(self, node: onnx.NodeProto) -> None:
        """Put blanks for a refused node's results, so that later nodes can be checked as well."""
        self.lost.update(name for name in node.output if name and name not in self.tensors)
        inputs = [self.tensors.get(name) for name in node.input if name]
        if all(inputs) and not all(x and x.is_constant for x in inputs):
            with suppress(*COMPLAINTS):
                for info in schemas.infer(node, self.graph.opset, self.tensors):
                    name, dtype, shape = reading.describe(info)
                    if shape is not None and None not in shape:
                        blank = self.network.input(name, shape, dtype, layout="")
                        self.tensors[name] = plain(blank)
                        self.lost.discard(name)


def _complaint(number: int, node: onnx.NodeProto, error: Exception) -> str:
    label = repr(node.name) if node.name else f"{number}, making {list(node.output)}"
    reason = re.sub(r"^layer '.*?': ", "", str(error))
    if unknown := re.search(r"unexpected keyword argument ('.*?')", reason):
        reason = f"the attribute {unknown[1]} is not supported"
    return f"node {label} ({node.op_type}): {reason}"
