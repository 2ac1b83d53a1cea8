"""Write small ONNX models, and compare dlref's run of them with ONNX Runtime's."""

import copy

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

from dlref import net
from tests.oracles import assert_close

CONVERSIONS = ("nchw_to_nhwc", "nhwc_to_nchw", "convert_layout")


class Model:
    """Each operator is a method: `m.Relu(m.input(x))`. An array among its inputs is a weight."""

    def __init__(self, opset=18):
        self.opset, self.nodes, self.weights, self.inputs, self.feeds = opset, [], [], [], []

    def input(self, x, shape=None):
        name, dtype = f"in{len(self.inputs)}", helper.np_dtype_to_tensor_dtype(x.dtype)
        self.inputs.append(helper.make_tensor_value_info(name, dtype, shape or x.shape))
        self.feeds.append(x)
        return name

    def weight(self, values):
        if isinstance(values, str):
            return values
        self.weights.append(numpy_helper.from_array(np.asarray(values), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def __getattr__(self, op):
        def add(*inputs, results=1, **attributes):
            name = f"{op.lower()}{len(self.nodes)}"
            made = [name] + [f"{name}_{n}" for n in range(1, results)]
            names = list(map(self.weight, inputs))
            self.nodes.append(helper.make_node(op, names, made, name, **attributes))
            return made if results > 1 else name

        return add

    def proto(self, *outputs):
        """The outputs are by default the last node's first result."""
        infos = map(helper.make_empty_tensor_value_info, outputs or self.nodes[-1].output[:1])
        graph = helper.make_graph(self.nodes, "test", self.inputs, list(infos), self.weights)
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def check(self, *outputs, method="fast", **options):
        """Import it, and require ONNX Runtime's answer."""
        network = net.from_onnx(self.proto(*outputs), **options)
        assert_agrees(network, self.proto(*outputs), *self.feeds, method=method)
        return network


def runtime(model, *inputs):
    """ONNX Runtime's outputs, with the graph run as it is written."""
    model = copy.deepcopy(model)
    for each in model.graph.input:  # ONNX's inference of shapes errs on ceil_mode before opset 22
        each.type.tensor_type.ClearField("shape")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return session.run(None, {i.name: x for i, x in zip(session.get_inputs(), inputs, strict=True)})


def as_tuple(result):
    return result if isinstance(result, tuple) else (result,)


def assert_agrees(network, model, *inputs, method="fast"):
    got = as_tuple(network.run(*inputs, method=method, progress=False))
    for ours, theirs in zip(got, runtime(model, *inputs), strict=True):
        if theirs.dtype.kind == "f":
            size = max(float(np.abs(theirs).max(initial=0)), 1e-3)
            assert_close(ours / size, theirs / size, 1e-4 if theirs.itemsize > 2 else 1e-2)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


def operations(network):
    return [layer.function.__name__ for layer in network.layers]


def conversions(network):
    return [name for name in operations(network) if name in CONVERSIONS]
