"""Every row of docs/libraries.md runs, and gives what NumPy and SciPy say that it should."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from dlref import Window

PAGE = (Path(__file__).parent.parent / "docs" / "libraries.md").read_text(encoding="utf-8")
SETUP = re.search(r"```python\n(.*?)```", PAGE, re.S)[1]
CALLS = {
    name.strip("`"): call
    for names, call in re.findall(r"^\| (.+?) \| `(.+?)` \|.*\.ipynb\) \|$", PAGE, re.M)
    for name in names.split(", ")
}


def windows(x, kernel, rows=(0, 0), columns=(0, 0), step=1, fill=0):
    """(n, oh, ow, c, kh, kw), with a stride of `step` along the width."""
    padded = np.pad(x, [(0, 0), rows, columns, (0, 0)], constant_values=fill)
    return np.lib.stride_tricks.sliding_window_view(padded, kernel, (1, 2))[:, :, ::step]


def conv(x, w, *geometry):
    return np.einsum("nyxcij,oijc->nyxo", windows(x, w.shape[1:3], *geometry), w)


def depthwise(x, w, *geometry):
    return np.einsum("nyxcij,ijc->nyxc", windows(x, w.shape[1:3], *geometry), w[0])


def leak(x, slope):
    return np.where(x < 0, x * slope, x)


def normalise(x, scale, offset):
    return x * scale + offset


def sums(image, matrix, **border):
    return ndimage.correlate(image.astype(int), matrix, **{"mode": "nearest"} | border)


def neon(image, matrix, scale, dtype):
    scaled = np.trunc(np.float32(sums(image, matrix)) * np.float32(1 / scale))
    return scaled.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def with_column(matrix, value):
    return np.insert(matrix, matrix.shape[-1], value, axis=-1)


def halved_then_shifted(acc, bits):
    half = (acc + 1) >> 1
    return np.sign(half) * ((abs(half) + 2 ** (bits - 1)) >> bits)


SAME3, SAME5 = "(1, 1), (0, 1), 2", "(2, 2), (1, 2), 2"  # on 6x8, with strides of (1, 2)
MOBILENET = (
    "conv(leak(depthwise(leak(conv({}, up), alpha1), mid, " + SAME3 + "), alpha2), down) + offset"
)
MOBILEFACE = (
    "x + normalise(conv(normalise(depthwise(normalise(conv(x, up), *bn1).clip(0), mid, (1, 1), "
    "(1, 1)), *bn2).clip(0), down), *bn3)"
)
# Every name in the sources, with the value of its row. A Window stands as (output, pads).
EXPECTED = {
    "fptp_t": "x.dtype",
    "uc_t": "u.dtype",
    "dl_matrix3d_t": "x",
    "dl_matrix3du_t": "u",
    "dl_matrix3d_mobilenet_config_t": "(6, 4), ((1, 1), (0, 1))",
    "dl_padding_type, PADDING_VALID": "(2, 3), ((0, 0), (0, 0))",
    "PADDING_SAME, PADDING_SAME_DONT_FREE_INPUT": "(3, 4), ((0, 1), (0, 1))",
    "PADDING_SAME_MXNET": "(3, 4), ((1, 0), (1, 0))",
    "dl_pooling_type, DL_POOLING_MAX": "x.reshape(1, 3, 2, 4, 2, 3).max(axis=(2, 4))",
    "DL_POOLING_AVG": "np.nanmean(windows(x, (3, 3), (1, 1), (1, 1), 1, np.nan), axis=(4, 5))",
    "dl_error_type, DL_SUCCESS": "x",
    "DL_FAIL": "ValueError('out of range')",
    "dl_lib_calloc": "np.zeros(10, np.float32)",
    "dl_matrix3d_alloc": "np.zeros_like(x)",
    "dl_matrix3du_alloc": "np.zeros_like(u)",
    "dl_lib_free, dl_matrix3d_free, dl_matrix3du_free": "NameError('x')",
    "dl_matrix3d_slice_copy": "x[:, 1:4, 2:6]",
    "dl_matrix3du_slice_copy": "u[:, 1:4, 2:6]",
    "dl_matrix3d_sliced_transform_nchw": "x.transpose(0, 3, 1, 2)",
    "dl_matrix3d_concat": "np.concatenate([x, y], 3)",
    "dl_matrix3d_concat_4": "np.concatenate([x, y, y, x], 3)",
    "dl_matrix3d_concat_8": "np.concatenate([x, y, y, x, y, y, x, x], 3)",
    "dl_matrix3d_conv, dl_matrix3dff_conv_3x3": f"conv(x, w, {SAME3}) + bias",
    "dl_matrix3dff_conv_3x3_op": "acc4 + conv(x, w)[:, :, ::2]",
    "dl_matrix3dff_conv_common": f"conv(x, w5, {SAME5}) + bias",
    "dl_matrix3duf_conv_common": f"conv(u, w5, {SAME5}) + bias",
    "dl_matrix3dff_conv_1x1": "conv(x, pw)",
    "dl_matrix3dff_conv_1x1_with_bias": "conv(x, pw) + bias",
    "dl_matrix3duf_conv_1x1": "conv(u, pw)",
    "dl_matrix3duf_conv_1x1_with_bias": "conv(u, pw) + bias",
    "dl_matrix3dff_depthwise_conv_3x3": f"depthwise(x, dw, {SAME3})",
    "dl_matrix3duf_depthwise_conv_3x3": f"depthwise(u, dw, {SAME3})",
    "dl_matrix3dff_depthwise_conv_3x3_op": "acc3 + depthwise(x, dw)[:, :, ::2]",
    "dl_matrix3dff_depthwise_conv_common": f"depthwise(x, dw5, {SAME5})",
    "dl_matrix3dff_dot_product, dl_matrix3dff_fc": "acc + fc @ x.ravel()",
    "dl_matrix3dff_fc_with_bias": "(fc @ x.ravel() + bias)[None]",
    "dl_matrix3d_pooling": "windows(x, (2, 3), (0, 1), (0, 1), 2, -np.inf).max(axis=(4, 5))",
    "dl_matrix3d_global_pool": "x.mean(axis=(1, 2), keepdims=True)",
    "dl_matrix3d_batch_normalize": "x * scale + offset",
    "dl_matrix3d_relu": "x.clip(0)",
    "dl_matrix3d_relu_clip": "x.clip(0, 0.5)",
    "dl_matrix3d_leaky_relu": "leak(x, 0.1)",
    "dl_matrix3d_p_relu": "leak(x, alpha)",
    "dl_matrix3d_add": "x + y",
    "dl_matrix3d_multiply": "x * y",
    "dl_matrix3d_init_bias": "np.broadcast_to(offset, x.shape)",
    "dl_matrix3d_softmax": "np.exp(x) / np.exp(x).sum(axis=3, keepdims=True)",
    "dl_matrix3dff_mobilenet": MOBILENET.format("x"),
    "dl_matrix3duf_mobilenet": MOBILENET.format("u"),
    "dl_matrix3d_mobilefaceblock, dl_matrix3d_mobilefaceblock_split": MOBILEFACE,
    "NEConvolution3x3": "neon(image, m3, 41, np.uint8)",
    "NEConvolution5x5": "neon(image, m5, m5.sum(), np.uint8)",
    "NEConvolution7x7": "neon(image, m7, 1, np.int16)",
    "NEConvolution9x9": "neon(image, m9, 16, np.int16)",
    "NEConvolutionRectangle": "neon(image, m5[:3], 64, np.uint8)",
    "BorderMode::REPLICATE": "np.uint8(sums(image, m3) // m3.sum())",
    "BorderMode::CONSTANT": "np.uint8(sums(image, m3, mode='constant', cval=7) // m3.sum())",
    "BorderMode::UNDEFINED": "np.uint8(sums(image, m3) // m3.sum())[1:-1, 1:-1]",
    "calculate_matrix_scale": "256",
    "separate_matrix": "[1, 4, 6, 4, 1], [1, 4, 6, 4, 1]",
    "data_type_for_convolution": "np.dtype(np.uint16)",
    "NEIm2ColKernel::configure": "(6, 4), ((1, 1), (1, 1))",
    "NEIm2ColKernel::run, NEIm2ColKernel::run_generic": (
        "with_column(windows(x, (3, 3), (1, 1), (1, 1), 2).reshape(1, 24, 27), 1)"
    ),
    "linearize_volume": "x[0, :3, :3].transpose(2, 0, 1).ravel()",
    "NEIm2ColKernel::run_reduced": "x.transpose(0, 3, 1, 2).reshape(1, -1)",
    "scvt_qs8_f32": "np.int8([16, 5])",
    "DataType::QS8": (
        "with_column(windows(np.int8(np.rint(x * 16)), (3, 3)).reshape(1, 24, 27), 16)"
    ),
    "QS8 product": "np.int8([60, 127])",
    "NEDepthwiseWeightsReshapeKernel::configure, NEDepthwiseWeightsReshapeKernel::run": (
        "with_column(dw.reshape(9, 3).T, offset)"
    ),
    "NEDepthwiseWeightsReshapeKernel::validate": "TypeError('cannot carry a bias')",
    "NEDepthwiseWeightsReshapeKernel::name": "'depthwise_weights_matrix'",
    "Depthwise im2col": (
        "windows(u, (3, 3), (1, 1), (1, 1), 1, 128).reshape(1, 48, 3, 9).swapaxes(1, 2)"
    ),
    "DataType::QASYMM8": "np.uint8((np.rint(x / 0.02) + 128).clip(0, 255))",
    "Multiplier and shift": "2**30, 1",
    "Output stage": "np.uint8([130])",
    "Quantised depthwise layer": (
        "np.uint8((halved_then_shifted(depthwise(np.int64(u) - 128, np.int64(u[:, :3, :3]) - 120), "
        "7) + 100).clip(0, 255))"
    ),
    "dnn_execute_layer_pad, LayerPadParams": "np.pad(x, [(0, 0), (2, 3), (3, 2), (0, 0)])",
    "LPMP_CONSTANT": "np.pad(x, [(0, 0), (1, 0), (0, 0), (1, 2)], constant_values=728)",
    "LPMP_REFLECT": "np.pad(x, [(0, 0), (1, 2), (0, 0), (0, 0)], 'reflect')",
    "LPMP_SYMMETRIC": "np.pad(x, [(0, 0), (2, 3), (3, 2), (0, 0)], 'symmetric')",
    "DnnOperand": "(1, 8, 10, 3), 960",
    "DNNOperandType": "['input', 'intermediate', 'output']",
    "input_operand_indexes, output_operand_index": "(0,), (1,)",
    "usedNumbersLeft": "(0, 0), (0, 1), (1, 1)",
}
EXPECTED = {name: value for names, value in EXPECTED.items() for name in names.split(", ")}


def operands():
    names = {}
    exec(SETUP, names)
    return names


def run(call, names):
    if call.startswith("del "):
        exec(call, names)
        call = call.removeprefix("del ")
    return eval(call, names)


def test_the_page_has_a_row_for_every_name_and_no_other():
    assert set(CALLS) == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_row(name):
    call, names = CALLS[name], operands()
    expected = eval(EXPECTED[name], operands() | globals())
    if isinstance(expected, Exception):
        with pytest.raises(type(expected), match=str(expected)):
            run(call, names)
        return
    got = run(call, names)
    if isinstance(got, Window):
        assert (got.output, got.pads) == expected
    elif isinstance(expected, np.ndarray):
        noise = 1e-5 * abs(expected).max() if expected.dtype.kind == "f" else 0
        np.testing.assert_allclose(got, expected, rtol=0, atol=noise, strict=True)
    else:
        np.testing.assert_equal(got, expected)
    if target := re.search(r"out=(\w+)", call):
        assert got is names[target[1]]
