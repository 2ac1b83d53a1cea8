import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op, random_window

each_seed = pytest.mark.parametrize("seed", range(30))


@each_seed
def test_the_matrix_product_is_onnx_runtimes_convolution(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng)
    x, w, bias = floats(rng, 2, *size, 3), floats(rng, 4, *kernel, 3), floats(rng, 4)
    expected = nhwc(onnx_op("Conv", nchw(x), nchw(w), bias, **attributes)).reshape(2, -1, 4)
    for method in METHODS:
        for order in "hwc", "chw":
            rows = dlref.im2col(x, kernel, order=order, bias_value=1, method=method, **keywords)
            assert_close(rows @ dlref.weights_matrix(w, bias, order=order, method=method), expected)


@each_seed
def test_col2im_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, _ = random_window(rng)
    window = dlref.Window(size, kernel, **keywords)
    columns = floats(rng, 2, np.prod(window.output), np.prod(kernel) * 3)
    expected = onnx_op(
        "Col2Im",
        columns.swapaxes(1, 2).copy(),
        size,
        kernel,
        strides=window.stride,
        dilations=window.dilation,
        pads=np.transpose(window.pads).ravel().tolist(),
    )
    for method in METHODS:
        got = dlref.col2im(columns, (2, *size, 3), kernel, order="chw", method=method, **keywords)
        assert_close(got, nhwc(expected))


@each_seed
def test_col2im_is_the_transpose_of_im2col_in_ceil_mode_too(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, _ = random_window(rng)
    x, keywords = rng.integers(-9, 9, (1, *size, 2)), keywords | {"ceil_mode": True}
    rows = dlref.im2col(x, kernel, **keywords)
    np.testing.assert_array_equal(rows, dlref.im2col(x, kernel, method="loops", **keywords))
    y = rng.integers(-9, 9, rows.shape)
    for method in METHODS:
        back = dlref.col2im(y, x.shape, kernel, method=method, **keywords)
        assert (rows * y).sum() == (x * back).sum()


def test_an_input_of_several_tiles():
    x = np.random.default_rng(0).integers(0, 256, (2, 150, 120, 9), np.uint8)
    padded = np.pad(x, [(0, 0), (1, 1), (1, 1), (0, 0)], constant_values=7)
    expected = np.lib.stride_tricks.sliding_window_view(padded, (3, 2), (1, 2))
    got = dlref.im2col(x, (3, 2), padding=1, order="chw", pad_value=7)
    np.testing.assert_array_equal(got, expected.reshape(2, -1, 54), strict=True)


def test_dilation_is_height_then_width():
    x = np.arange(1, 10).reshape(1, 3, 3, 1)
    assert dlref.im2col(x, 2, dilation=(1, 2))[0, 0].tolist() == [1, 3, 4, 6]


def test_a_bias_that_the_dtype_cannot_hold_is_refused():
    with pytest.raises(ValueError, match="bias_value is 128"):
        dlref.im2col(np.ones((1, 2, 2, 1), np.int8), 2, bias_value=128)
