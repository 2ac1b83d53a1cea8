"""ONNX models with seeded random weights, for tests and benchmarks. No PyTorch is needed."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

# For each stage of MobileNetV2: the expansion, the output channels, the blocks, the first stride.
STAGES = [
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
]


def mobilenet_v2(seed: int = 0) -> onnx.ModelProto:
    """From "image", (batch, 3, 224, 224), to "logits", (batch, 1000).

    As in an exported model, the batch norms are already fused into the 52 convolutions. The
    weights are scaled so that a standard normal input keeps about its size all the way through.
    """
    rng = np.random.default_rng(seed)
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(name: str, values: ArrayLike) -> str:
        constants.append(numpy_helper.from_array(np.asarray(values, np.float32), name))
        return name

    def node(op: str, name: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def weights(name: str, shape: tuple[int, ...], gain: float) -> list[str]:
        w = rng.normal(0, np.sqrt(gain / np.prod(shape[1:])), shape)
        bias = rng.normal(0, 0.1, shape[0])
        return [constant(f"{name}.weight", w), constant(f"{name}.bias", bias)]

    def conv(name: str, x: str, shape: tuple[int, ...], stride: int = 1, group: int = 1) -> str:
        window = {"kernel_shape": shape[2:], "strides": [stride] * 2, "pads": [shape[2] // 2] * 4}
        if name.endswith("project"):
            return node("Conv", name, x, *weights(name, shape, 0.7), **window)
        x = node("Conv", f"{name}.sum", x, *weights(name, shape, 2), group=group, **window)
        return node("Clip", name, x, *limits)

    limits = constant("zero", 0), constant("six", 6)
    x, channels = conv("stem", "image", (32, 3, 3, 3), stride=2), 32
    blocks = [(e, c, s if n == 0 else 1) for e, c, count, s in STAGES for n in range(count)]
    for number, (expansion, outputs, stride) in enumerate(blocks):
        name, wide = f"block{number}", channels * expansion
        y = conv(f"{name}.expand", x, (wide, channels, 1, 1)) if expansion > 1 else x
        y = conv(f"{name}.depthwise", y, (wide, 1, 3, 3), stride, group=wide)
        y = conv(f"{name}.project", y, (outputs, wide, 1, 1))
        x = node("Add", f"{name}.add", x, y) if (stride, channels) == (1, outputs) else y
        channels = outputs
    x = node("GlobalAveragePool", "pool", conv("head", x, (1280, channels, 1, 1)))
    x = node("Flatten", "features", x)
    node("Gemm", "logits", x, *weights("logits", (1000, 1280), 1), transB=1)

    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, ["batch", 3, 224, 224])
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", 1000])
    graph = helper.make_graph(nodes, "mobilenet_v2", [image], [logits], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
