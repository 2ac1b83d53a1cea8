import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("seed", range(12))
def test_folded_it_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x = floats(rng, *(rng.permutation([1, 2, 3, 5, 7])[:4] if seed else (1, 20, 30, 7)))
    gamma, beta, mean = floats(rng, 3, x.shape[3])
    variance = np.float32(10 ** rng.uniform(-4, 1, x.shape[3]))  # small enough for epsilon to show
    epsilon = (1e-3, 1e-5)[seed % 2]
    expected = onnx_op("BatchNormalization", nchw(x), gamma, beta, mean, variance, epsilon=epsilon)
    folded = dlref.fold_batch_norm(gamma, beta, mean, variance, epsilon=epsilon)
    for method in METHODS:
        assert_close(dlref.batch_norm(x, *folded, method=method), nhwc(expected), 1e-4)


@pytest.mark.parametrize("has_bias", [False, True])
@pytest.mark.parametrize(
    ("layer", "shape", "filters"),
    [
        (dlref.conv2d, (4, 2, 3, 3), 4),
        (dlref.conv2d, (3, 3, 3, 3), 3),
        (dlref.conv2d, (1, 2, 3, 3), 1),
        (dlref.depthwise_conv2d, (1, 2, 3, 3), 3),
        (dlref.depthwise_conv2d, (1, 2, 3, 6), 6),
        (dlref.dense, (2, 60), 2),
    ],
)
def test_a_fused_layer_does_the_work_of_both(layer, shape, filters, has_bias):
    rng = np.random.default_rng(0)
    x, w = floats(rng, 2, 4, 5, 3), floats(rng, *shape)
    bias, scale, offset = floats(rng, 3, filters)
    bias = bias if has_bias else None
    fused = layer(x, *dlref.fuse_batch_norm(w, bias, scale, offset))
    assert_close(fused, dlref.batch_norm(layer(x, w, bias), scale, offset))


@each_method
def test_uint8_input_neither_wraps_nor_is_scaled(method):
    x = np.uint8([[255, 200]])
    got = dlref.batch_norm(x, np.uint8([255, 2]), np.int8([1, -128]), method=method)
    assert_close(got, np.int64([[65026, 272]]), 0)
    got = dlref.batch_norm(x, np.float32([0.5, -1]), np.float32([1, 0]), method=method)
    assert_close(got, np.float32([[128.5, -200]]), 0)


@each_method
def test_in_place(method):
    x = np.float32([[1, 2], [3, 4]])
    assert dlref.batch_norm(x, x[0], x[1], out=x, method=method) is x
    assert x.tolist() == [[4, 8], [6, 12]]


@pytest.mark.parametrize("name", ["scale", "offset"])
@pytest.mark.parametrize("length", [1, 4])
def test_a_vector_of_the_wrong_length_is_refused(name, length):
    vectors = {"scale": np.ones(3), "offset": np.ones(3), name: np.ones(length)}
    with pytest.raises(ValueError, match=rf"{name} must have shape \(3,\).*\({length},\)"):
        dlref.batch_norm(np.ones((1, 2, 4, 3)), **vectors)
    with pytest.raises(ValueError, match=rf"{name} must have shape \(3,\)"):
        dlref.fuse_batch_norm(np.ones((3, 1, 1, 4)), None, **vectors)


@pytest.mark.parametrize(
    ("variance", "epsilon", "message"),
    [
        ([1, -1e-9], 1e-3, r"variance\[1\] is -1e-09"),
        ([np.nan, 1], 1e-3, r"variance\[0\] is nan"),
        ([1, 0], 0, "must be above zero"),
        ([1, 1], -1e-5, "epsilon must be zero or a small positive"),
        ([1, 1, 1], 1e-5, r"variance must have shape \(2,\)"),
    ],
)
def test_statistics_that_cannot_be_are_refused(variance, epsilon, message):
    with pytest.raises(ValueError, match=message):
        dlref.fold_batch_norm([1, 1], [0, 0], [0, 0], variance, epsilon=epsilon)
