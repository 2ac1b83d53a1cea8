"""Work out a layer's shapes and cost without its data, by asking the kernel itself.

A kernel given an empty batch makes all of its checks and returns an empty result of the right
height, width, channels and dtype. So a network needs no second copy of any shape rule.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Shape
from dlref.core.dtypes import DType
from dlref.core.memory import require_size
from dlref.core.method import Kernel, Observer
from dlref.net.parts import Layer, Operand, Slot
from dlref.ops.convolution import conv2d_loops
from dlref.ops.dense import dense_loops
from dlref.ops.depthwise import depthwise_conv2d_loops

WINDOWED = (
    dlref.conv2d,
    dlref.depthwise_conv2d,
    dlref.max_pool2d,
    dlref.avg_pool2d,
    dlref.global_avg_pool,
    dlref.im2col,
    dlref.mobilenet_block,
    dlref.mobileface_block,
    dlref.quantized_conv2d,
    dlref.quantized_depthwise_conv2d,
    dlref.quantized_avg_pool2d,
)
IMAGE_BY_IMAGE = (*WINDOWED, dlref.dense, dlref.quantized_dense)


class Counter(Observer):
    """Adds up the multiply-adds of every kernel that a call runs."""

    total = 0

    def kernel(self, loops: Kernel, arguments: tuple[Any, ...]) -> None:
        if loops in (conv2d_loops, depthwise_conv2d_loops, dense_loops):
            _, w, *_, out = arguments  # every weight is used once for each output pixel
            self.total += w.size * max(len(out), 1) * math.prod(out.shape[1:-1])

    def stage(self, name: str, call: partial[Any], result: Any) -> None:
        if call.func in IMAGE_BY_IMAGE:
            call(method=self)


def infer(layer: Layer, operands: Sequence[Operand]) -> tuple[list[tuple[Shape, DType]], int]:
    """The shape and dtype of each result, and the multiply-adds.

    Any other function may mix the images of a batch, so it is given zeros of the full shape.
    """
    blanks = {
        index: np.broadcast_to(np.zeros((), operands[index].dtype), operands[index].shape)
        for index in layer.inputs
    }
    first, counter, batch = operands[layer.inputs[0]], Counter(), None
    if layer.function in WINDOWED and first.layout == "NCHW":
        raise ValueError(f"{first.name!r} is NCHW; put a layer of nchw_to_nhwc in between")
    reads_one = len(layer.inputs) == 1 and any(isinstance(arg, Slot) for arg in layer.args[:1])
    if layer.function in IMAGE_BY_IMAGE and reads_one and len(first.shape) > 1:
        batch, blanks[first.index] = first.shape[0], blanks[first.index][:0]
    with np.errstate(all="ignore"):
        results = layer.call(blanks, counter)
    found = [(r.shape if batch is None else (batch, *r.shape[1:]), r.dtype) for r in results]
    if not found or any(dtype.kind not in "biuf" for _, dtype in found):
        raise TypeError("the function must return an array of numbers, or a list of them")
    for shape, dtype in found:
        require_size(shape, dtype)
    return found, counter.total * (1 if batch is None else batch)


def result_layout(layer: Layer, first: Operand, shape: Shape) -> str:
    """A result keeps the layout of the first operand read, unless the layer converts it."""
    if layer.function is dlref.convert_layout:
        return str(layer.kwargs.get("target") or layer.args[2]).upper()
    if layer.function in (dlref.nhwc_to_nchw, dlref.nchw_to_nhwc):
        return "NCHW" if layer.function is dlref.nhwc_to_nchw else "NHWC"
    return first.layout if len(shape) == len(first.shape) else usual_layout(shape)


def usual_layout(shape: Sequence[Any]) -> str:
    """NHWC for four axes, NC for two, and otherwise none."""
    return {4: "NHWC", 2: "NC"}.get(len(shape), "")
