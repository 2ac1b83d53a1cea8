"""conv2d with a 1x1 window, which has a fast kernel of its own."""

import tracemalloc

import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_onnx_runtime_under_any_stride_and_padding(seed):
    rng = np.random.default_rng(seed)
    x = floats(rng, *rng.integers(1, [3, 6, 8, 5]))
    w = floats(rng, rng.integers(1, 5), 1, 1, x.shape[3])
    bias = floats(rng, len(w)) if seed % 2 else None
    stride, pads = rng.integers(1, 4, 2).tolist(), rng.integers(0, 1 + seed % 3, (2, 2))
    attributes = {"strides": stride, "pads": pads.T.ravel().tolist()}
    expected = nhwc(onnx_op("Conv", nchw(x), nchw(w), bias, **attributes))
    for method in METHODS:
        got = dlref.conv2d(x, w, bias, stride=stride, padding=pads.tolist(), method=method)
        assert_close(got, expected)


@pytest.mark.parametrize("stride", [(1, 1), (2, 3)])
@pytest.mark.parametrize("form", ["float32", "uint8", "NCHW view"])
@pytest.mark.parametrize("shape", [(2, 131, 170, 24), (900, 5, 7, 24), (1, 2, 20001, 24)])
def test_inputs_that_take_several_bands(shape, form, stride):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 256, shape, dtype=np.uint8)
    w, bias = floats(rng, 10, 1, 1, shape[3]) / 256, floats(rng, 10)
    planar = nchw(np.float32(x))
    expected = nhwc(onnx_op("Conv", planar, nchw(w), bias, strides=stride))
    given = nhwc(planar) if form == "NCHW view" else x.astype(form)
    assert_close(dlref.conv2d(given, w, bias, stride=stride), expected, 1e-4)


def scratch_bytes(x, w, **keywords):
    """The most memory that a call holds beside its result."""
    tracemalloc.start()
    try:
        out = dlref.conv2d(x, w, **keywords)
        return tracemalloc.get_traced_memory()[1] - out.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("side", [40, 160])
def test_makes_no_im2col_copy_not_even_of_one_band(side):
    x, w = np.ones((1, side, side, 64), np.float32), np.ones((8, 1, 1, 64), np.float32)
    assert scratch_bytes(x, w) < 2**15
    assert scratch_bytes(x, w.repeat(2, axis=2)) > 2**17, "the measure does see a copy"


def test_uint8_is_converted_a_band_at_a_time():
    x, w = np.ones((1, 320, 320, 64), np.uint8), np.ones((8, 1, 1, 64), np.float32)
    assert scratch_bytes(x, w) < x.nbytes / 2
