import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op, random_window

each_method = pytest.mark.parametrize("method", METHODS)


def row(*values):
    return np.reshape(values, (1, 1, -1, 1))


@pytest.mark.parametrize("seed", range(80))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng)
    groups, depth, filters = rng.integers(1, 4, 3).tolist()
    x, w = floats(rng, 2, *size, groups * depth), floats(rng, groups * filters, *kernel, depth)
    bias = floats(rng, len(w)) if seed % 2 else None
    expected = nhwc(onnx_op("Conv", nchw(x), nchw(w), bias, group=groups, **attributes))
    for method in METHODS:
        assert_close(dlref.conv2d(x, w, bias, groups=groups, method=method, **keywords), expected)


@pytest.mark.parametrize(
    ("shape", "filters", "stride"),
    [
        ((1, 61, 47, 24), (10, 3, 2, 24), 1),
        ((300, 9, 7, 8), (5, 3, 3, 8), 2),
        ((1, 3, 9001, 8), (4, 3, 3, 8), (1, 2)),
        ((2, 90, 70, 40), (24, 1, 1, 40), 1),
        ((2, 190, 70, 40), (24, 1, 1, 40), (2, 1)),
    ],
)
def test_inputs_that_take_several_bands(shape, filters, stride):
    rng = np.random.default_rng(0)
    x, w, bias = floats(rng, *shape), floats(rng, *filters), floats(rng, filters[0])
    strides = np.broadcast_to(stride, 2).tolist()
    expected = onnx_op("Conv", nchw(x), nchw(w), bias, strides=strides, pads=[1, 0, 2, 1])
    got = dlref.conv2d(x, w, bias, stride=stride, padding=((1, 2), (0, 1)))
    assert_close(got, nhwc(expected), 1e-4)


@each_method
def test_known_values(method):
    def run(x, w, **keywords):
        return dlref.conv2d(x, w, method=method, **keywords).ravel().tolist()

    assert run(row(1, 2, 3, 4), row(1, 1, 1), stride=2, padding="same") == [6, 7]
    assert run(row(1, 2, 3), row(1, 0, -1)) == [-2]
    assert run(row(1, 2, 3, 4, 5), row(1, 1), dilation=2) == [4, 6, 8]
    assert run(np.int8(row(127, 127, 127)), np.int8(row(127, 127, 127))) == [48387]


@each_method
@pytest.mark.parametrize("bits", [7, 11, 12, 13, 25, 26, 27, 30])
def test_integers_are_exact_on_both_sides_of_each_float_limit(bits, method):
    rng = np.random.default_rng(bits)
    x, w = rng.integers(2 ** (bits - 1), 2**bits, (2, 1, 2, 3, 1))
    got = dlref.conv2d(x, w, [1], method=method)
    assert got.dtype == np.int64
    assert got.item() == (x.astype(object) * w.astype(object)).sum() + 1


@each_method
def test_int64_overflow_raises_but_cancelling_terms_do_not(method):
    with pytest.raises(OverflowError, match="int64"):
        dlref.conv2d(row(2**62, 2**62), row(1, 1), method=method)
    assert dlref.conv2d(row(2**62, 2**62 - 3), row(8, -8), method=method).item() == 24


@each_method
@pytest.mark.parametrize(
    ("x", "w", "result"),
    [("uint8", "float32", "float32"), ("float32", "float64", "float64"), ("bool", "int8", "int64")],
)
def test_result_dtype(x, w, result, method):
    got = dlref.conv2d(row(1, 1).astype(x), row(100, 100).astype(w), method=method)
    assert (got.dtype, got.item()) == (result, 200)


@each_method
def test_float16_accumulates_in_float32(method):
    x = np.float16(row(2048, 1, 1, 1, 1))  # in float16, 2048 + 1 is 2048
    got = dlref.conv2d(x, np.ones_like(x), method=method)
    assert (got.dtype, got.item()) == (np.float16, 2052)


@each_method
def test_nan_reaches_only_the_windows_that_hold_it(method):
    x = np.ones((1, 5, 6, 4))
    x[0, 1, 4, 3] = np.nan
    got = dlref.conv2d(x, np.zeros((2, 2, 2, 2)), groups=2, method=method)
    assert np.argwhere(np.isnan(got)).tolist() == [[0, y, x, 1] for y in (0, 1) for x in (3, 4)]


@pytest.mark.parametrize(
    ("x", "w", "message"),
    [
        ((1, 8, 9, 4), (6, 4, 3, 3), "OIHW"),
        ((1, 4, 8, 9), (6, 3, 3, 4), "NCHW"),
        ((1, 4, 8, 9), (6, 4, 3, 3), "NCHW and OIHW"),
        ((8, 9, 4), (6, 3, 3, 4), r"x\[None\]"),
        ((1, 2, 9, 4), (6, 3, 3, 4), "kernel spans"),
    ],
)
def test_errors_say_what_would_work(x, w, message):
    with pytest.raises(ValueError, match=message):
        dlref.conv2d(np.ones(x), np.ones(w))
