import numpy as np
import pytest

import dlref
from tests.ops.test_depthwise import onnx_depthwise, random_case
from tests.oracles import METHODS, assert_close, floats, nhwc

each_method = pytest.mark.parametrize("method", METHODS)


def by_products(x, w, bias, shape, method="fast", **keywords):
    """Arm's route, from the two reshapes to an NHWC result of this shape."""
    keywords |= {"depth_multiplier": w.shape[3] // x.shape[3], "method": method}
    one = None if bias is None else 1
    patches = dlref.depthwise_im2col(x, w.shape[1:3], bias_value=one, **keywords)
    planes = patches @ dlref.depthwise_weights_matrix(w, bias, method=method)[:, :, None]
    return nhwc(planes.reshape(len(x), -1, *shape[1:3]))


@pytest.mark.parametrize("seed", range(50))
def test_the_products_agree_with_onnx_runtime(seed):
    x, w, bias, keywords, expected = random_case(seed)
    for method in METHODS:
        assert_close(by_products(x, w, bias, expected.shape, method, **keywords), expected)


@pytest.mark.parametrize("shape", [(1, 230, 170, 2), (900, 9, 7, 2), (1, 2, 40001, 2)])
def test_inputs_that_take_several_bands(shape):
    rng = np.random.default_rng(0)
    x, w, bias = floats(rng, *shape), floats(rng, 1, 3, 2, 4), floats(rng, 4)
    expected = onnx_depthwise(x, w, bias, pads=[1, 0, 2, 1])
    assert_close(by_products(x, w, bias, expected.shape, padding=((1, 2), (0, 1))), expected)


@each_method
@pytest.mark.parametrize("dtype", ["float32", "float16", "uint8"])
def test_each_filter_is_read_row_by_row(dtype, method):
    w = np.arange(12).astype(dtype).reshape(1, 2, 3, 2)
    got = dlref.depthwise_weights_matrix(w, method=method)
    assert (got.dtype, got.tolist()) == (dtype, [[0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9, 11]])


@each_method
def test_one_filter_is_still_a_copy(method):
    w = np.ones((1, 2, 3, 1))
    assert not np.shares_memory(dlref.depthwise_weights_matrix(w, method=method), w)


@each_method
def test_known_patches(method):
    nine = np.arange(1, 10, dtype=np.uint8).reshape(1, 3, 3, 1)
    dilated = dlref.depthwise_im2col(nine, 2, dilation=(1, 2), method=method)
    assert (dilated.dtype, dilated[0, 0, 0].tolist()) == (np.uint8, [1, 3, 4, 6])
    padded = dlref.depthwise_im2col(nine, 2, padding="same", pad_value=128, method=method)
    assert padded[0, 0, -1].tolist() == [9, 128, 128, 128]


@each_method
def test_an_empty_batch(method):
    assert dlref.depthwise_im2col(np.ones((0, 3, 4, 2)), 2, method=method).shape == (0, 2, 6, 4)


@pytest.mark.parametrize(
    ("dtype", "bias", "error", "message"),
    [
        ("uint8", np.int32([1, 2]), TypeError, "cannot carry a bias"),
        ("uint8", np.uint8([1, 2]), TypeError, "cannot carry a bias"),
        ("int8", np.int8([1, 2]), TypeError, "cannot carry a bias"),
        ("float16", np.float32([1, 2]), TypeError, "bias is float32.*float16"),
        ("float32", np.float32([1, 2, 3]), ValueError, r"bias must have shape \(2,\)"),
    ],
)
def test_the_biases_that_arm_refuses(dtype, bias, error, message):
    with pytest.raises(error, match=message):
        dlref.depthwise_weights_matrix(np.ones((1, 3, 3, 2), dtype), bias)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"depth_multiplier": 0}, "depth_multiplier must be at least 1"),
        ({"depth_multiplier": 2**40}, "4 GiB"),
        ({"pad_value": -1}, "pad_value is -1"),
        ({"bias_value": 256}, "bias_value is 256"),
    ],
)
def test_im2col_refuses(keywords, message):
    with pytest.raises(ValueError, match=message):
        dlref.depthwise_im2col(np.ones((1, 3, 4, 2), np.uint8), 2, **keywords)
