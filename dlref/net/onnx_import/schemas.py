"""Ask the onnx package about one node: whether it is well formed, and what shapes it gives."""

from collections.abc import Mapping

import onnx
from onnx import defs, helper, numpy_helper, shape_inference
from onnx.checker import ValidationError

from dlref.net.onnx_import import reading
from dlref.net.onnx_import.builder import Tensor, constant
from dlref.net.onnx_import.operators import NEWEST_OPSET, OPERATORS

LONGEST_SHAPE_ARGUMENT = 64


def require_known(node: onnx.NodeProto, opset: int) -> None:
    """Raise unless the table has this operator, with the meaning that it has in this opset."""
    if node.domain not in reading.OWN_DOMAIN:
        raise ValueError(f"operators of the domain {node.domain!r} are not supported")
    if node.op_type not in OPERATORS:
        raise ValueError("this operator is not supported")
    try:
        schema = defs.get_schema(node.op_type, opset)
    except defs.SchemaError:
        raise ValueError(f"opset {opset} has no such operator") from None
    if schema.since_version > NEWEST_OPSET:
        raise ValueError(f"its definition in opset {schema.since_version} is not supported")
    if unknown := [each.name for each in node.attribute if each.name not in schema.attributes]:
        raise ValueError(f"opset {opset} gives it no attribute {', '.join(map(repr, unknown))}")


def infer(
    node: onnx.NodeProto, opset: int, tensors: Mapping[str, Tensor]
) -> list[onnx.ValueInfoProto]:
    """The types and shapes of the results. Raises if the node breaks ONNX's own rules."""
    types, values = {}, {}
    for name in filter(None, node.input):
        x = tensors[name]
        types[name] = helper.make_tensor_type_proto(
            helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
        )
        if x.is_constant and x.ndim < 2 and sum(x.shape) <= LONGEST_SHAPE_ARGUMENT:
            values[name] = numpy_helper.from_array(constant(x, name))
    try:
        schema, opsets = defs.get_schema(node.op_type, opset), [helper.make_opsetid("", opset)]
        found = shape_inference.infer_node_outputs(schema, node, types, values, None, opsets)
    except (defs.SchemaError, ValidationError, shape_inference.InferenceError) as error:
        given = ", ".join(f"{tensors[name].dtype} {tensors[name].shape}" for name in types)
        raise ValueError(f"{str(error).splitlines()[0]} (its inputs: {given})") from None
    return [helper.make_value_info(name, found[name]) for name in found if name]
