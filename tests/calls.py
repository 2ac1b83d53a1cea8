"""One valid call of every public operation, by keyword, for tests that then spoil it."""

import dis
from pathlib import Path

import numpy as np
import pytest

import dlref


def values(*shape, dtype=np.float32):
    """Small whole numbers, whose sums and products are exact in any order."""
    low = 0 if np.dtype(dtype).kind == "u" else -4
    return np.random.default_rng(shape).integers(low, 5, shape).astype(dtype)


def valid_calls():
    """Fresh arguments for each name in `dlref.__all__`. No two axes of `x` are equally long."""
    x, w, dw, c3, c4 = (values(*s) for s in [(2, 5, 7, 3), (4, 2, 2, 3), (1, 2, 4, 3), [3], [4]])
    up, down, fc = values(3, 1, 1, 3), -values(3, 1, 1, 3), values(4, 105)
    q, blur = np.int8(x), np.outer([1, 2, 1], [1, 2, 1])
    scaling = {"multiplier": 2**30, "right_shift": 1}
    stages = {"expand": up, "depthwise": dw, "project": down}
    return {
        "Window": {"size": (5, 7), "kernel": 2},
        "accumulator_dtype": {"matrix": blur},
        "activation_clamp": {"activation": "relu6", "scale": 0.25},
        "add": {"a": x, "b": -2 * x},
        "add_bias": {"x": x, "bias": c3},
        "aligned_zeros": {"shape": (2, 3), "dtype": "float32", "alignment": 16},
        "avg_pool2d": {"x": x, "kernel": (2, 4)},
        "batch_norm": {"x": x, "scale": c3, "offset": -c3},
        "col2im": {"columns": values(2, 24, 12), "shape": x.shape, "kernel": 2},
        "concat": {"arrays": [x, -x]},
        "conv2d": {"x": x, "w": w, "bias": c4},
        "convert_layout": {"x": x, "source": "NHWC", "target": "HWCN"},
        "crop": {"x": x, "top": 1, "left": 2, "height": 3, "width": 4},
        "dense": {"x": x, "w": fc, "bias": c4},
        "depthwise_conv2d": {"x": x, "w": dw, "bias": c3},
        "depthwise_im2col": {"x": x, "kernel": 2},
        "depthwise_weights_matrix": {"w": dw, "bias": c3},
        "dequantize": {"q": q, "scale": 0.5},
        "filter2d": {"image": values(5, 7, dtype=np.uint8), "matrix": blur},
        "fixed_multiply": {"a": q, "b": -q, "fraction_bits": 2},
        "flatten": {"x": x},
        "fold_batch_norm": {"gamma": c3, "beta": -c3, "mean": c3, "variance": c3**2, "epsilon": 1},
        "from_buffer": {"buffer": bytes(range(12)), "shape": (2, 3), "dtype": "int16"},
        "from_fixed": {"q": q, "fraction_bits": 2},
        "fuse_batch_norm": {"w": w, "bias": c4, "scale": 2 * c4, "offset": -c4},
        "global_avg_pool": {"x": x},
        "im2col": {"x": x, "kernel": 2},
        "leaky_relu": {"x": x, "alpha": 0.25},
        "matrix_scale": {"matrix": blur},
        "max_pool2d": {"x": x, "kernel": (2, 4)},
        "mobileface_block": {"x": x} | {k: dlref.ConvBN(v, c3, -c3) for k, v in stages.items()},
        "mobilenet_block": {"x": x, "expand_alpha": c3, "depthwise_alpha": c3, "bias": c3} | stages,
        "multiply": {"a": x, "b": -2 * x},
        "nchw_to_nhwc": {"x": x},
        "nhwc_to_nchw": {"x": x},
        "pad": {"x": x, "pads": [(0, 0), (1, 2), (2, 1), (0, 0)]},
        "prelu": {"x": x, "alpha": c3},
        "quantize": {"x": x, "scale": 0.5},
        "quantize_multiplier": {"real": np.float32([0.25, 3])},
        "quantized_add": {"a": q, "b": -2 * q, "multiplier": [2**30] * 2, "right_shift": [0, 1]},
        "quantized_avg_pool2d": {"x": q, "kernel": (2, 4)},
        "quantized_conv2d": {"x": q, "w": np.int8(w), "bias": np.int32(c4)} | scaling,
        "quantized_dense": {"x": q, "w": np.int8(fc), "bias": np.int32(c4)} | scaling,
        "quantized_depthwise_conv2d": {"x": q, "w": np.int8(dw), "bias": np.int32(c3)} | scaling,
        "relu": {"x": x},
        "relu_clip": {"x": x, "limit": 2},
        "requantize": {"acc": np.int32(x)} | scaling,
        "separate": {"matrix": blur},
        "softmax": {"x": x},
        "split": {"x": x, "sizes": [1, 2]},
        "to_fixed": {"x": x, "fraction_bits": 2},
        "weights_matrix": {"w": w, "bias": c4},
    }


def assert_refused(action, words):
    """`action` fails with these words, at a `raise` statement of dlref's own."""
    with pytest.raises((ValueError, TypeError, OverflowError, OSError), match=words) as caught:
        action()
    last = caught.tb
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    assert Path(code.co_filename).is_relative_to(Path(dlref.__file__).parent)
    assert dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
