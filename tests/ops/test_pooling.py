import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op, random_window

each_method = pytest.mark.parametrize("method", METHODS)
each_pool = pytest.mark.parametrize("pool", [dlref.max_pool2d, dlref.avg_pool2d])


def row(*values):
    return np.reshape(values, (1, 1, -1, 1))


@pytest.mark.parametrize("seed", range(80))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng, pooling=True)
    ceil = seed % 2 if "auto_pad" not in attributes else 0
    keywords["ceil_mode"] = attributes["ceil_mode"] = ceil
    x = floats(rng, 2, *size, 3) - 1  # mostly negative, so that a zero in the padding would win
    largest = nhwc(onnx_op("MaxPool", nchw(x), **attributes))
    for method in METHODS:
        assert_close(dlref.max_pool2d(x, kernel, **keywords, method=method), largest, 0)
    for counted in 0, 1:
        means = nhwc(onnx_op("AveragePool", nchw(x), count_include_pad=counted, **attributes))
        for method in METHODS:
            got = dlref.avg_pool2d(x, kernel, **keywords, count_padding=counted, method=method)
            assert_close(got, means)


@pytest.mark.parametrize("seed", range(10))
def test_global_pooling_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x = floats(rng, *rng.permutation([1, 2, 3, 5, 8])[:4])
    expected = nhwc(onnx_op("GlobalAveragePool", nchw(x)))
    for method in METHODS:
        assert_close(dlref.global_avg_pool(x, method=method), expected)


def test_a_layer_of_many_bands():
    x = floats(np.random.default_rng(0), 2, 91, 70, 48)
    attributes = {"kernel_shape": [3, 5], "strides": [2, 1], "pads": [1, 2, 0, 1]}
    for name, pool in ("MaxPool", dlref.max_pool2d), ("AveragePool", dlref.avg_pool2d):
        got = pool(x, (3, 5), stride=(2, 1), padding=((1, 0), (2, 1)))
        assert_close(got, nhwc(onnx_op(name, nchw(x), **attributes)))


@each_method
@pytest.mark.parametrize(
    ("pool", "values", "kernel", "keywords", "right"),
    [
        (dlref.max_pool2d, [-1, -2], 2, {"stride": 1, "padding": (0, 1)}, [-1, -1, -2]),
        (dlref.max_pool2d, [1, 2, 3, 4], 3, {"stride": 2, "ceil_mode": True}, [3, 4]),
        (dlref.max_pool2d, [1, 2, 3, 4, 5], 2, {}, [2, 4]),
        (dlref.avg_pool2d, [2, 4], 2, {"stride": 1, "padding": (0, 1)}, [2, 3, 4]),
        (dlref.avg_pool2d, [1] * 7, 5, {"stride": 1, "padding": "same"}, [1] * 7),
        (dlref.avg_pool2d, [2, 4, 6], 2, {"ceil_mode": True, "count_padding": True}, [3, 6]),
    ],
)
def test_cases_that_libraries_get_wrong(method, pool, values, kernel, keywords, right):
    assert pool(row(*values), (1, kernel), **keywords, method=method).ravel().tolist() == right


@each_method
@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int64, np.uint64])
def test_a_maximum_keeps_its_dtype_at_both_extremes(method, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = np.array([low, high - 1], dtype).reshape(1, 1, 2, 1)
    got = dlref.max_pool2d(x, (1, 2), stride=1, padding=(0, 1), method=method)
    assert (got.dtype, got.ravel().tolist()) == (dtype, [low, high - 1, high - 1])


@each_method
@pytest.mark.parametrize(
    ("dtype", "value", "result"), [(np.uint8, 255, np.float64), (np.float16, 60000, np.float16)]
)
def test_a_sum_may_outgrow_the_dtype(method, dtype, value, result):
    x = np.full((1, 3, 4, 1), value, dtype)
    for got in dlref.avg_pool2d(x, (3, 4), method=method), dlref.global_avg_pool(x, method=method):
        assert (got.dtype, got.item()) == (result, value)


@each_method
@each_pool
def test_nan_and_inf_reach_only_their_own_windows(method, pool):
    got = pool(row(1, np.nan, 3, 3, -np.inf, -np.inf), (1, 2), method=method)
    np.testing.assert_array_equal(got.ravel(), [np.nan, 3, -np.inf])


@each_pool
def test_a_pool_of_one_cell_is_a_copy(pool):
    x = floats(np.random.default_rng(0), 1, 2, 3, 2)
    assert_close(got := pool(x, 1), x, 0)
    assert not np.shares_memory(got, x)


@each_pool
@pytest.mark.parametrize(
    ("kernel", "keywords", "axis"),
    [
        (2, {"padding": 2}, "row"),
        (2, {"padding": ((0, 0), (0, 3))}, "column"),
        ((1, 2), {"stride": 1, "padding": (0, 1), "dilation": (1, 5)}, "column"),  # a tap each side
    ],
)
def test_a_window_with_no_real_cell_is_refused(pool, kernel, keywords, axis):
    with pytest.raises(ValueError, match=f"a whole {axis} of windows .* no real cell"):
        pool(np.ones((1, 3, 4, 1)), kernel, **keywords)


@pytest.mark.parametrize("method", ["fast", "loops"])
def test_a_global_mean_of_huge_floats_does_not_overflow(method):
    x = np.full((1, 4, 2, 1), 3e38, np.float32)
    assert dlref.global_avg_pool(x, method=method).item() == x.max()
