"""From an ONNX file to plain names and arrays."""

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from onnx import TensorProto, external_data_helper, helper, numpy_helper
from onnx.checker import ValidationError

from dlref.core.checks import Array
from dlref.core.dtypes import DType

OWN_DOMAIN = ("", "ai.onnx")
OLDEST_OPSET = 7  # before it, broadcasting had other rules, and training was the default mode
TYPES = "BOOL FLOAT16 FLOAT DOUBLE INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64"
TYPE_NAMES = {number: name for name, number in TensorProto.DataType.items()}


class Input(NamedTuple):
    """A symbolic axis is None, and so is a shape that the model does not give at all."""

    name: str
    dtype: DType
    shape: tuple[int | None, ...] | None


@dataclass(frozen=True)
class Graph:
    """A model. `unusable` says what is wrong with each input or weight that dlref cannot hold."""

    opset: int
    nodes: list[onnx.NodeProto]
    inputs: list[Input]
    outputs: list[str]
    constants: dict[str, Array]
    unusable: dict[str, str]

    def readers(self) -> Counter[str]:
        """How often each tensor is read. The caller reads the outputs."""
        return Counter([name for node in self.nodes for name in node.input] + self.outputs)

    def names(self) -> set[str]:
        """The name of every tensor that could become an operand."""
        made = {name for node in self.nodes for name in node.output}
        return made | {each.name for each in self.inputs}


def read(source: Any) -> Graph:
    """The graph of a ModelProto, or of the file at a path."""
    is_model = isinstance(source, onnx.ModelProto)
    if not (is_model or isinstance(source, str | os.PathLike)):
        raise TypeError(f"model must be a path or an onnx.ModelProto, not {type(source).__name__}")
    model = source if is_model else _load(Path(source))
    if not (model.graph.output and model.opset_import):
        raise _not_a_model("the ModelProto" if is_model else source)
    constants, inputs = {}, []
    unusable = {each.values.name: "it is sparse" for each in model.graph.sparse_initializer}
    for tensor in model.graph.initializer:
        try:
            constants[tensor.name] = array(tensor)
        except ValueError as error:
            unusable[tensor.name] = str(error)
    for each in model.graph.input:
        if each.name not in constants and each.name not in unusable:  # old files list weights too
            try:
                inputs.append(describe(each))
            except ValueError as error:
                unusable[each.name] = str(error)
    # Copies, since a node of the model would keep all of the model's weights in memory.
    nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in model.graph.node]
    outputs = [each.name for each in model.graph.output]
    graph = Graph(_opset(model), nodes, inputs, outputs, constants, unusable)
    if not all(isinstance(name, str) for name in (*graph.names(), *graph.readers())):
        raise _not_a_model("the ModelProto" if is_model else source)  # bytes that are not UTF-8
    return graph


def dtype(number: int) -> DType:
    """The NumPy dtype for one of ONNX's type numbers."""
    if (name := TYPE_NAMES.get(number, str(number))) not in TYPES.split():
        raise ValueError(f"the type {name} is not supported")
    return np.dtype(helper.tensor_dtype_to_np_dtype(number))


def array(tensor: TensorProto) -> Array:
    """The values of a weight."""
    dtype(tensor.data_type)
    if external_data_helper.uses_external_data(tensor):
        raise ValueError("its values are in an external file; pass the model's path to from_onnx")
    try:
        return numpy_helper.to_array(tensor)
    except ValueError:
        raise ValueError(f"its data does not fill the shape {tuple(tensor.dims)}") from None


def attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """A node's attributes as numbers, strings, lists and arrays."""
    values = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    for name, value in values.items():
        if isinstance(value, TensorProto):
            values[name] = array(value)
        elif isinstance(value, bytes):
            values[name] = value.decode(errors="replace")
    return values


def describe(info: onnx.ValueInfoProto) -> Input:
    """A tensor's name, dtype and shape."""
    if not info.type.HasField("tensor_type"):
        raise ValueError("it is not a tensor")
    tensor = info.type.tensor_type
    sizes = [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]
    shape = tuple(None if size < 0 else size for size in sizes)
    return Input(info.name, dtype(tensor.elem_type), shape if tensor.HasField("shape") else None)


def _load(path: Path) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError:
        raise _not_a_model(path) from None
    try:  # onnx's loader refuses a location outside this folder
        onnx.load_external_data_for_model(model, str(path.absolute().parent))
    except (ValidationError, ValueError, TypeError, OSError) as error:
        raise ValueError(
            f"{path} keeps weights in another file, which must be whole and in the model's "
            f"folder: {error}"
        ) from None
    return model


def _not_a_model(name: Any) -> ValueError:
    return ValueError(f"{name} is not a whole ONNX model: it is empty, cut off or something else")


def _opset(model: onnx.ModelProto) -> int:
    newest = onnx.defs.onnx_opset_version()
    versions = [each.version for each in model.opset_import if each.domain in OWN_DOMAIN]
    if (opset := max(versions, default=newest)) < OLDEST_OPSET:
        raise ValueError(
            f"the model has opset {opset}, and dlref reads {OLDEST_OPSET} and later. "
            "Convert it with onnx.version_converter.convert_version"
        )
    if opset > newest:
        raise ValueError(f"the model has opset {opset}; upgrade onnx, which knows up to {newest}")
    return int(opset)
