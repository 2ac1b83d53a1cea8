import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op, random_window

each_method = pytest.mark.parametrize("method", METHODS)


def onnx_depthwise(x, w, bias, **attributes):
    oihw = np.ascontiguousarray(w.transpose(3, 0, 1, 2))
    return nhwc(onnx_op("Conv", nchw(x), oihw, bias, group=x.shape[3], **attributes))


def random_case(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng)
    channels, multiplier = rng.integers(1, 4, 2).tolist()
    x, w = floats(rng, 2, *size, channels), floats(rng, 1, *kernel, channels * multiplier)
    bias = floats(rng, w.shape[3]) if seed % 2 else None
    return x, w, bias, keywords, onnx_depthwise(x, w, bias, **attributes)


@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_onnx_runtime(seed):
    x, w, bias, keywords, expected = random_case(seed)
    for method in METHODS:
        assert_close(dlref.depthwise_conv2d(x, w, bias, method=method, **keywords), expected)


@pytest.mark.parametrize("dtype", ["float32", "uint8"])
@pytest.mark.parametrize(
    ("shape", "filters", "stride"),
    [
        ((1, 113, 71, 40), (1, 3, 2, 40), (1, 1)),
        ((1, 131, 90, 24), (1, 3, 3, 48), (2, 1)),
        ((400, 9, 7, 24), (1, 2, 3, 24), (1, 2)),
        ((1, 3, 19001, 8), (1, 3, 3, 16), (1, 2)),
        ((1, 70, 50, 24), (1, 9, 7, 24), (1, 1)),
    ],
)
def test_inputs_that_take_several_bands(shape, filters, stride, dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 256, shape).astype(dtype)
    w, bias = floats(rng, *filters) / 256, floats(rng, filters[3])
    expected = onnx_depthwise(np.float32(x), w, bias, strides=stride, pads=[1, 0, 2, 1])
    got = dlref.depthwise_conv2d(x, w, bias, stride=stride, padding=((1, 2), (0, 1)))
    assert_close(got, expected, 1e-4)


@each_method
def test_known_values(method):
    def run(x, w):
        return dlref.depthwise_conv2d([[x]], [[w]], method=method).ravel().tolist()

    by_channel = np.array([[1, 2], [3, 4]])  # w[c][tap]
    assert run([[1, 10], [100, 1000]], by_channel.T) == [201, 4030]  # 4231 in all
    assert run([[1, 10, 100]], [[1, 2, 3, 4, 5, 6]]) == [1, 2, 30, 40, 500, 600]
    assert run([[1], [2], [3]], [[1], [0], [-1]]) == [-2]
    assert run(np.int8([[127]] * 3), np.int8([[127]] * 3)) == [48387]
    assert run(np.uint8([[255, 128]]), np.float32([[1, -0.5]])) == [255, -64]
    assert run([[2**60], [1]], [[1], [3]]) == [2**60 + 3]
    assert run(np.float16([[2048], [1], [1]]), np.float16([[1]] * 3)) == [2050]


@each_method
def test_nan_stays_in_its_channel_and_its_windows(method):
    x = np.ones((1, 3, 4, 2))
    x[0, 0, 1, 1] = np.nan
    got = dlref.depthwise_conv2d(x, np.zeros((1, 2, 2, 4)), method=method)
    assert np.argwhere(np.isnan(got)).tolist() == [[0, 0, x, c] for x in (0, 1) for c in (2, 3)]


@each_method
def test_an_empty_batch(method):
    got = dlref.depthwise_conv2d(np.ones((0, 3, 4, 2)), np.ones((1, 2, 2, 4)), method=method)
    assert got.shape == (0, 2, 3, 4)


@pytest.mark.parametrize(
    ("x", "w", "bias", "message"),
    [
        ((1, 8, 9, 4), (1, 3, 3, 6), 6, "6 filters.*4 channels"),
        ((1, 4, 8, 9), (1, 3, 3, 4), 4, "NCHW"),
        ((1, 8, 9, 4), (4, 1, 3, 3), 4, "OIHW"),
        ((1, 8, 9, 4), (3, 3, 4, 2), 8, "TensorFlow"),
        ((1, 8, 9, 4), (1, 3, 3, 8), 4, r"bias must have shape \(8,\)"),
        ((1, 2, 9, 4), (1, 3, 3, 4), 4, "kernel spans"),
    ],
)
def test_errors_say_what_would_work(x, w, bias, message):
    with pytest.raises(ValueError, match=message):
        dlref.depthwise_conv2d(np.ones(x), np.ones(w), np.ones(bias))


@pytest.mark.parametrize(("channels", "stride"), [(63, 2), (64, 2), (32, 3), (5, 20)])
@pytest.mark.parametrize("largest", [9, 2**20, 2**29])
def test_both_fast_routes_under_a_stride(channels, stride, largest):
    rng = np.random.default_rng(channels)
    x = rng.integers(-largest, largest, (2, 3, 23, channels))
    w = rng.integers(-largest, largest, (1, 2, 3, channels))
    options = {"stride": (1, stride), "dilation": (1, 2), "padding": "same"}
    loops = dlref.depthwise_conv2d(x, w, method="loops", **options)
    np.testing.assert_array_equal(dlref.depthwise_conv2d(x, w, **options), loops)
