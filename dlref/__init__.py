"""Readable reference kernels for CNN inference, and figures drawn from their own runs.

Activations are NHWC. Importing this package loads NumPy and nothing heavier: `explain` and the
subpackages load when they are first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from dlref.core.window import Window
from dlref.ops.activations import leaky_relu, prelu, relu, relu_clip
from dlref.ops.arithmetic import add, multiply
from dlref.ops.batch_norm import batch_norm, fold_batch_norm, fuse_batch_norm
from dlref.ops.bias import add_bias
from dlref.ops.blocks import ConvBN, mobileface_block, mobilenet_block
from dlref.ops.buffers import aligned_zeros, from_buffer
from dlref.ops.concat import concat, split
from dlref.ops.convolution import conv2d
from dlref.ops.crop import crop
from dlref.ops.dense import dense
from dlref.ops.depthwise import depthwise_conv2d
from dlref.ops.depthwise_reshape import depthwise_im2col, depthwise_weights_matrix
from dlref.ops.filter_matrix import accumulator_dtype, matrix_scale, separate
from dlref.ops.filters import filter2d
from dlref.ops.fixed_point import fixed_multiply, from_fixed, to_fixed
from dlref.ops.im2col import col2im, im2col, weights_matrix
from dlref.ops.layout import convert_layout, flatten, nchw_to_nhwc, nhwc_to_nchw
from dlref.ops.padding import pad
from dlref.ops.pooling import avg_pool2d, global_avg_pool, max_pool2d
from dlref.ops.quantization import activation_clamp, dequantize, quantize, quantize_multiplier
from dlref.ops.quantized_layers import (
    quantized_add,
    quantized_avg_pool2d,
    quantized_conv2d,
    quantized_dense,
    quantized_depthwise_conv2d,
)
from dlref.ops.requantization import requantize
from dlref.ops.softmax import softmax

if TYPE_CHECKING:
    from dlref.explaining import explain

__version__ = "0.1.0"
__all__ = [
    "ConvBN",
    "Window",
    "accumulator_dtype",
    "activation_clamp",
    "add",
    "add_bias",
    "aligned_zeros",
    "avg_pool2d",
    "batch_norm",
    "col2im",
    "concat",
    "conv2d",
    "convert_layout",
    "crop",
    "dense",
    "depthwise_conv2d",
    "depthwise_im2col",
    "depthwise_weights_matrix",
    "dequantize",
    "explain",
    "filter2d",
    "fixed_multiply",
    "flatten",
    "fold_batch_norm",
    "from_buffer",
    "from_fixed",
    "fuse_batch_norm",
    "global_avg_pool",
    "im2col",
    "leaky_relu",
    "matrix_scale",
    "max_pool2d",
    "mobileface_block",
    "mobilenet_block",
    "multiply",
    "nchw_to_nhwc",
    "nhwc_to_nchw",
    "pad",
    "prelu",
    "quantize",
    "quantize_multiplier",
    "quantized_add",
    "quantized_avg_pool2d",
    "quantized_conv2d",
    "quantized_dense",
    "quantized_depthwise_conv2d",
    "relu",
    "relu_clip",
    "requantize",
    "separate",
    "softmax",
    "split",
    "to_fixed",
    "weights_matrix",
]


def __getattr__(name: str) -> Any:
    if name == "explain":
        return importlib.import_module("dlref.explaining").explain
    if name in ("data", "exercises", "net", "tracing", "verify", "viz"):
        return importlib.import_module(f"dlref.{name}")
    raise AttributeError(f"module 'dlref' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
