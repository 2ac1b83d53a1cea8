import itertools

import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, floats, onnx_op

X = floats(np.random.default_rng(0), 2, 3, 4, 5)
each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_every_order_agrees_with_onnx_runtime(method):
    for order in itertools.permutations(range(4)):
        got = dlref.convert_layout(X, "OIHW", "".join("oihw"[a] for a in order), method=method)
        np.testing.assert_array_equal(got, onnx_op("Transpose", X, perm=order), strict=True)
        assert got.flags.c_contiguous
        assert not np.shares_memory(got, X)


@each_method
def test_shorthands_and_flatten(method):
    planar = onnx_op("Transpose", X, perm=[0, 3, 1, 2])
    np.testing.assert_array_equal(dlref.nhwc_to_nchw(X, method=method), planar)
    np.testing.assert_array_equal(dlref.nchw_to_nhwc(planar, method=method), X)
    for order, source in ("hwc", X), ("chw", planar):
        got = dlref.flatten(X, order=order, method=method)
        np.testing.assert_array_equal(got, onnx_op("Flatten", source))
        assert not np.shares_memory(got, X)


@pytest.mark.parametrize(("source", "target"), [("NHWC", "NCHH"), ("NHHC", "NCHH"), ("HWC", "CHW")])
def test_layouts_must_name_each_axis_once(source, target):
    with pytest.raises(ValueError, match="axes"):
        dlref.convert_layout(X, source, target)
