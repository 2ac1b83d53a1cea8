"""The onnx package's own cases: single nodes, and whole graphs that ship without weights."""

import warnings
from functools import cache
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.backend.test.loader import load_model_tests

from dlref import net
from dlref.net.onnx_import.operators import OPERATORS
from tests.net.onnx_models import as_tuple, assert_agrees, conversions, operations
from tests.oracles import floats
from tools.models import mobilenet_v2

NAMES = Path(__file__).with_name("onnx_node_cases.txt").read_text("utf-8").split()  # of onnx 1.24
LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"


@cache
def node_cases():
    with warnings.catch_warnings(action="ignore"):  # they are computed here, with overflows
        cases = load_model_tests(kind="node")
    if cases[0].model is None:
        pytest.skip("this older onnx keeps its node cases as files")
    return {case.name: case for case in cases}


def run_case(case):
    """Freeze every input after the first, and require the recorded outputs."""
    model = onnx.ModelProto.FromString(case.model.SerializeToString())
    inputs, expected = (
        [numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in side]
        for side in case.data_sets[0]
    )
    for info, values in zip(model.graph.input[1:], inputs[1:], strict=True):
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), info.name))
    got = as_tuple(net.from_onnx(model).run(*inputs[:1]))
    for ours, theirs in zip(got, expected, strict=True):
        tolerances = {"rtol": case.rtol, "atol": case.atol, "err_msg": case.name}
        np.testing.assert_allclose(ours, theirs, **tolerances, strict=True)


def test_every_node_case_in_scope_passes():
    present = [name for name in NAMES if name in node_cases()]
    assert len(NAMES) == 181 and len(present) > 150
    for name in present:
        run_case(node_cases()[name])


def test_every_other_case_of_these_operators_is_right_or_refused():
    passed = 0
    for name, case in node_cases().items():
        used = {node.op_type for node in case.model.graph.node}
        if name not in NAMES and used <= OPERATORS.keys():
            try:
                run_case(case)
                passed += 1
            except ValueError as error:
                assert str(error).startswith("dlref cannot import this model:"), name
    assert passed > 100


def with_random_weights(model, rng):
    """These graphs make each weight with a ConstantOfShape. Put seeded values in its place."""
    graph = model.graph
    shapes = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    positive = {n for node in graph.node if "Norm" in node.op_type for n in node.input[1::3]}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        shape, name = shapes[node.input[0]], node.output[0]
        values = rng.standard_normal(shape, np.float32)
        values *= np.sqrt(1.5 / np.prod(shape[1:])) if len(shape) > 1 else 0.1
        graph.initializer.append(numpy_helper.from_array(values + (name in positive), name))
        graph.node.remove(node)
    graph.output.add().name = graph.node[-1].input[0]  # the logits, since a softmax hides errors
    model.ir_version = 7
    return model


@pytest.mark.parametrize("name", ["squeezenet", "resnet50", "shufflenet"])
def test_a_graph_of_the_onnx_package_agrees_with_onnx_runtime(name):
    rng = np.random.default_rng(0)
    model = with_random_weights(onnx.load(LIGHT / f"light_{name}.onnx"), rng)
    network, x = net.from_onnx(model), floats(rng, 1, 3, 224, 224)
    assert_agrees(network, model, x)
    shuffles = sum(node.op_type == "Transpose" for node in model.graph.node)
    assert conversions(network) == ["nchw_to_nhwc"] + ["convert_layout"] * shuffles


def test_mobilenet_v2_agrees_with_onnx_runtime_at_any_batch_size():
    model, rng = mobilenet_v2(), np.random.default_rng(0)
    network = net.from_onnx(model)
    for batch in 1, 2:
        assert_agrees(network, model, floats(rng, batch, 3, 224, 224))
    assert conversions(network) == ["nchw_to_nhwc"]
    assert operations(network).count("depthwise_conv2d") == 17
    assert "relu_clip" not in operations(network)
    assert network.multiply_adds == 300_774_272
