import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x = floats(rng, *rng.integers(1, 5, rng.integers(2, 5)))
    w = floats(rng, rng.integers(1, 6), x[0].size)
    bias = floats(rng, len(w)) if seed % 2 else None
    expected = onnx_op("Gemm", onnx_op("Flatten", x), w, bias, transB=1)
    for method in METHODS:
        assert_close(dlref.dense(x, w, bias, method=method), expected)


def test_a_large_layer_is_a_whole_image_convolution():
    rng = np.random.default_rng(0)
    x, w, bias = floats(rng, 37, 7, 5, 130), floats(rng, 45, 7, 5, 130) / 64, floats(rng, 45)
    expected = onnx_op("Conv", nchw(x), nchw(w), bias)[:, :, 0, 0]
    assert_close(dlref.dense(x, w.reshape(45, -1), bias), expected, 1e-4)


@each_method
def test_a_transposed_view_flattens_by_index_and_not_by_address(method):
    x = np.array([[1, 2], [3, 4]]).T[None, None]  # x[c][pos] in memory, seen as NHWC
    assert dlref.dense(x, [[0, 1, 0, 0]], method=method).item() == 3


@each_method
def test_uint8_input_is_read_unscaled(method):
    got = dlref.dense(np.uint8([[255, 128]]), np.float32([[1, -0.5]]), method=method)
    assert (got.dtype, got.item()) == (np.float32, 191)


@each_method
def test_integers_are_exact(method):
    full = np.int8([[127, 127, 127]])
    got = dlref.dense(full, full, method=method)
    assert (got.dtype, got.item()) == (np.int64, 48387)
    assert dlref.dense([[2**60, 1]], [[1, 1]], [2], method=method).item() == 2**60 + 3
    with pytest.raises(OverflowError, match="int64"):
        dlref.dense([[2**62, 2**62]], [[1, 1]], method=method)


@each_method
def test_float16_accumulates_in_float32(method):
    x = np.float16([[2048, 1, 1, 1, 1]])
    got = dlref.dense(x, np.ones_like(x), method=method)
    assert (got.dtype, got.item()) == (np.float16, 2052)


@each_method
def test_an_empty_batch(method):
    assert dlref.dense(np.ones((0, 2, 3)), np.ones((4, 6)), method=method).shape == (0, 4)


@pytest.mark.parametrize(
    ("x", "w", "bias", "message"),
    [
        ((1, 2, 3), (4, 5), (4,), "6 values.*takes 5$"),
        ((1, 6), (6, 4), (4,), r"pass w\.T"),
        ((6,), (4, 6), (4,), r"x\[None\]"),
        ((1, 6), (4, 6), (6,), r"bias must have shape \(4,\)"),
        ((1, 6), (4, 1, 1, 6), (4,), "w must have 2 axes"),
    ],
)
def test_errors_say_what_would_work(x, w, bias, message):
    with pytest.raises(ValueError, match=message):
        dlref.dense(np.ones(x), np.ones(w), np.ones(bias))


def test_a_flattened_copy_over_the_limit_is_refused():
    x = np.broadcast_to(np.float32([1, 2]), (2**20, 2**10, 2))
    with pytest.raises(ValueError, match=r"flattened copy.*4 GiB"):
        dlref.dense(x, np.ones((1, 2**11), np.float32))
