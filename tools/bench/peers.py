"""Other libraries, set up outside the timing: weights loaded, and input in their own layout."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from dlref.core.checks import Array
from tools.bench.timing import Peer

TORCH: Any = importlib.import_module("torch") if importlib.util.find_spec("torch") else None
Peers = dict[str, Peer]


def nchw(x: Array) -> Array:
    return np.ascontiguousarray(x.transpose(0, 3, 1, 2))


def nhwc(x: Any) -> Array:
    x = np.asarray(x)
    return x.transpose(0, 2, 3, 1) if x.ndim == 4 else np.asarray(x)


def one_node(op_type: str, x: Array, *constants: Any, **attributes: Any) -> onnx.ModelProto:
    """A model of one operator, with every input but the first frozen."""
    frozen = [numpy_helper.from_array(np.asarray(c), f"c{n}") for n, c in enumerate(constants)]
    node = helper.make_node(op_type, ["x", *(c.name for c in frozen)], ["y"], **attributes)
    given = helper.make_tensor_value_info("x", helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
    outputs = [helper.make_empty_tensor_value_info("y")]
    graph = helper.make_graph([node], op_type, [given], outputs, frozen)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)


def onnx_peers(
    model: onnx.ModelProto,
    x: Array,
    threads: int,
    to_ours: Callable[[Any], Any] = nhwc,
    tolerance: float = 1e-3,
) -> tuple[Peers, Peers]:
    """onnx.reference, and ONNX Runtime with all its optimisations on."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    reference: Any = ReferenceEvaluator(model)
    feeds = {session.get_inputs()[0].name: x}
    return (
        {"onnx.reference": Peer(lambda: reference.run(None, feeds)[0], to_ours, tolerance)},
        {"ONNX Runtime": Peer(lambda: session.run(None, feeds)[0], to_ours, tolerance)},
    )


def torch_peer(function: str, *arrays: Array, **options: Any) -> Peers:
    """A function of torch.nn.functional, if PyTorch is installed."""
    if TORCH is None:
        return {}
    call, tensors = getattr(TORCH.nn.functional, function), list(map(TORCH.from_numpy, arrays))
    return {"PyTorch": Peer(lambda: call(*tensors, **options), lambda y: nhwc(y.numpy()))}
