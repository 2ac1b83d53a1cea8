"""The table of operators.

Each function takes the builder, then the node's inputs in order, then its attributes by name. An
attribute that a later opset turned into an input is the same parameter either way. An attribute
for which there is no parameter gets the node refused.
"""

from collections.abc import Callable

import numpy as np

from dlref.net.onnx_import import cellwise, constants, copies, reshaping, sums, windows
from dlref.net.onnx_import.builder import Tensor

NEWEST_OPSET = 29  # an operator that has been redefined since is refused

OPERATORS: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    "Conv": windows.conv,
    "ConvInteger": windows.conv_integer,
    "QLinearConv": windows.qlinear_conv,
    "MaxPool": windows.max_pool,
    "AveragePool": windows.average_pool,
    "GlobalAveragePool": sums.global_average_pool,
    "ReduceMean": sums.reduce_mean,
    "Softmax": sums.softmax,
    "Gemm": sums.gemm,
    "MatMul": sums.matmul,
    "Relu": cellwise.relu,
    "Clip": cellwise.clip,
    "LeakyRelu": cellwise.leaky_relu,
    "PRelu": cellwise.prelu,
    "Sigmoid": cellwise.sigmoid,
    "HardSigmoid": cellwise.hard_sigmoid,
    "HardSwish": cellwise.hard_swish,
    "BatchNormalization": cellwise.batch_norm,
    "Add": cellwise.add,
    "Sum": cellwise.add,
    "Sub": cellwise.subtract,
    "Mul": cellwise.multiply,
    "Div": cellwise.divide,
    "Cast": cellwise.cast,
    "CastLike": cellwise.cast_like,
    "QuantizeLinear": cellwise.quantize,
    "DequantizeLinear": cellwise.dequantize,
    "Concat": copies.concat,
    "Split": copies.split,
    "Slice": copies.slice_,
    "Pad": copies.pad,
    "Gather": copies.gather,
    "Identity": reshaping.identity,
    "Dropout": reshaping.dropout,
    "Transpose": reshaping.transpose,
    "Reshape": reshaping.reshape,
    "Flatten": reshaping.flatten,
    "Squeeze": reshaping.squeeze,
    "Unsqueeze": reshaping.unsqueeze,
    "Constant": constants.literal,
    "Shape": constants.shape,
    "Size": constants.size,
    "ConstantOfShape": constants.constant_of_shape,
    "Expand": constants.expand,
    "Range": constants.range_,
    "Mod": constants.mod,
    "Neg": constants.folded(np.negative),
    "Floor": constants.folded(np.floor),
    "Ceil": constants.folded(np.ceil),
    "Equal": constants.folded(np.equal),
    "Where": constants.folded(np.where),
}
