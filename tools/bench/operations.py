"""Every public operation, small and large, in float32 and in int8."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Array, Shape
from tools.bench.peers import nchw, nhwc, one_node, onnx_peers, torch_peer
from tools.bench.timing import Case, Peer

SIZES = {"small": (1, 8, 6, 4), "large": (1, 112, 96, 32)}
RNG = np.random.default_rng(0)
Calls = dict[str, tuple[Any, ...]]  # a name, and its arguments; a last dictionary is keywords


def values(dtype: str, *shape: int) -> Array:
    return RNG.integers(-9, 10, shape).astype(dtype)


def for_any_dtype(x: Array) -> Calls:
    _, height, width, c = x.shape
    like = partial(values, x.dtype.name)
    w, pointwise, depthwise, vector = like(c, 3, 3, c), like(c, 1, 1, c), like(1, 3, 3, c), like(c)
    stages = [dlref.ConvBN(each, vector, vector) for each in (pointwise, depthwise, pointwise)]
    return {
        "add": (x, like(*x.shape)),
        "add_bias": (x, vector),
        "aligned_zeros": (x.shape, {"dtype": x.dtype, "alignment": 64}),
        "avg_pool2d": (x, 2),
        "batch_norm": (x, vector, vector),
        "col2im": (dlref.im2col(x, 3), x.shape, 3),
        "concat": ([x, x],),
        "conv2d": (x, w, vector),
        "convert_layout": (x, "NHWC", "HWCN"),
        "crop": (x, {"top": 1, "left": 1, "height": height // 2, "width": width // 2}),
        "dense": (x, like(10, x.size), like(10)),
        "depthwise_conv2d": (x, depthwise, vector),
        "depthwise_im2col": (x, 3),
        "depthwise_weights_matrix": (depthwise,),
        "flatten": (x, {"order": "chw"}),
        "from_buffer": (x.tobytes(), x.shape, {"dtype": x.dtype}),
        "fuse_batch_norm": (w, vector, vector, vector),
        "global_avg_pool": (x,),
        "im2col": (x, 3),
        "leaky_relu": (x, 0.25),
        "max_pool2d": (x, 2),
        "mobileface_block": (x, *stages, {"shortcut": True}),
        "mobilenet_block": (x, pointwise, vector, depthwise, vector, pointwise, vector),
        "multiply": (x, like(*x.shape)),
        "nchw_to_nhwc": (nchw(x),),
        "nhwc_to_nchw": (x,),
        "pad": (x, [(0, 0), (1, 2), (2, 1), (0, 0)], {"mode": "reflect"}),
        "prelu": (x, vector),
        "relu": (x,),
        "relu_clip": (x, 6),
        "softmax": (x,),
        "split": (x, [c // 2, c - c // 2]),
        "weights_matrix": (w, vector),
    }


def for_floats(x: Array) -> Calls:
    vector = np.abs(values("float32", x.shape[3]))
    return {
        "activation_clamp": ("relu6", 0.05),
        "fold_batch_norm": (*[vector] * 4, {"epsilon": 1e-5}),
        "quantize": (x, np.float32(0.25)),
        "quantize_multiplier": (vector,),
        "to_fixed": (x, 3),
    }


def for_integers(q: Array) -> Calls:
    c, floats = q.shape[3], for_any_dtype(q)
    scaling = {"multiplier": np.full(c, 1_500_000_000), "right_shift": np.full(c, 4)}
    side = np.arange(1, 4 if c < 9 else 10)
    return {
        "Window": (q.shape[1:3], 3, {"padding": "same"}),
        "accumulator_dtype": (np.outer(side, side),),
        "dequantize": (q, np.float32(0.25)),
        "filter2d": (q.view(np.uint8).reshape(q.shape[1] * 4, -1), values("int8", 3, 3)),
        "fixed_multiply": (q, q, 3),
        "from_fixed": (q, 3),
        "matrix_scale": (np.outer(side, side),),
        "quantized_add": (q, q, {"multiplier": [2**30] * 2, "right_shift": [0, 1]}),
        "quantized_avg_pool2d": (q, 2),
        "quantized_conv2d": (*floats["conv2d"], scaling),
        "quantized_dense": (*floats["dense"], {"multiplier": 2**30, "right_shift": 9}),
        "quantized_depthwise_conv2d": (*floats["depthwise_conv2d"], scaling),
        "requantize": (np.int32(q), scaling),
        "separate": (np.outer(side, side),),
    }


def calls(shape: Shape, dtype: str) -> dict[str, partial[Any]]:
    """A call of each operation that takes this dtype."""
    x, found = values(dtype, *shape), {}
    table = for_any_dtype(x) | (for_floats(x) if dtype == "float32" else for_integers(x))
    if dtype == "int8":  # Arm's reshape takes bytes only as uint8
        table["depthwise_weights_matrix"] = (values(dtype, 1, 3, 3, shape[3]).view(np.uint8),)
    for name, arguments in sorted(table.items()):
        *args, keywords = arguments if isinstance(arguments[-1], dict) else (*arguments, {})
        found[name] = partial(getattr(dlref, name), *args, **keywords)
    return found


def in_onnx(name: str, x: Any, *rest: Any) -> Any:
    """The one-node model that does the same as a float32 or quantising call, if there is one."""
    same = {"add": "Add", "add_bias": "Add", "multiply": "Mul", "prelu": "PRelu", "relu": "Relu"}
    same |= {"softmax": "Softmax", "dequantize": "DequantizeLinear"}
    if name in same:
        return one_node(same[name], x, *rest), x, np.asarray
    if name == "global_avg_pool":
        return one_node("GlobalAveragePool", nchw(x)), nchw(x), nhwc
    if name == "batch_norm":
        statistics = np.zeros_like(rest[0]), np.ones_like(rest[0])
        return one_node("BatchNormalization", nchw(x), *rest, *statistics), nchw(x), nhwc
    if name == "dense":
        return one_node("Gemm", x.reshape(1, -1), *rest, transB=1), x.reshape(1, -1), np.asarray
    models: dict[str, Callable[[], Any]] = {
        "leaky_relu": lambda: one_node("LeakyRelu", x, alpha=rest[0]),
        "relu_clip": lambda: one_node("Clip", x, np.float32(0), np.float32(rest[0])),
        "nhwc_to_nchw": lambda: one_node("Transpose", x, perm=[0, 3, 1, 2]),
        "pad": lambda: one_node("Pad", x, np.transpose(rest[0]).ravel(), mode="reflect"),
        "quantize": lambda: one_node("QuantizeLinear", x, rest[0], np.int8(0)),
    }
    return (models[name](), x, np.asarray) if name in models else None


def cases(threads: int) -> Iterator[Case]:
    """Every public operation"""
    for size, shape in SIZES.items():
        for dtype in "float32", "int8":
            for name, call in calls(shape, dtype).items():
                case = Case(f"{name}, {size} {dtype}", call)
                if (dtype == "float32" or name == "dequantize") and (
                    twin := in_onnx(name, *call.args)
                ):
                    model, x, to_ours = twin
                    case.python, case.compiled = onnx_peers(model, x, threads, to_ours)
                    # onnx.reference answers with a strided view, which is not yet a new layout.
                    case.python = {} if name == "nhwc_to_nchw" else case.python
                if name == "im2col" and dtype == "float32":
                    for label, peer in torch_peer(
                        "unfold", nchw(call.args[0]), kernel_size=3
                    ).items():
                        case.compiled[label] = Peer(peer.run, partial(_from_unfold, shape[3]))
                yield case


def _from_unfold(channels: int, columns: Any) -> Any:
    return columns.numpy().reshape(channels, 9, -1).T


def quantized(threads: int) -> Iterator[Case]:
    """A quantised 3x3 convolution, 56x56x64 to 64, beside the same layer in float32"""
    x, w = (RNG.integers(-127, 128, s, np.int8) for s in [(1, 56, 56, 64), (64, 3, 3, 64)])
    bias, scales = RNG.integers(-9999, 9999, 64, np.int32), RNG.uniform(1e-4, 4e-4, 64)
    scaling = dlref.quantize_multiplier(scales)
    layer = partial(dlref.conv2d, *map(np.float32, (x, w, bias)), padding="same")
    for rounding in "half_even", "double":
        options = {"multiplier": scaling[0], "right_shift": scaling[1], "rounding": rounding}
        ours = partial(dlref.quantized_conv2d, x, w, bias, padding="same", **options)
        in_float = Peer(layer, lambda sums: np.clip(sums * scales, -128, 127), tolerance=1)
        yield Case(f"rounding {rounding}", ours, compiled={"dlref in float32": in_float})
