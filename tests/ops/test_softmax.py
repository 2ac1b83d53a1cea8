import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("seed", range(24))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    rank = seed % 4 + 1
    x = floats(rng, *rng.permutation([2, 3, 4, 5])[:rank]) * (1, 5, 200)[seed % 3]
    axis = int(rng.integers(-rank, rank))
    for method in METHODS:
        assert_close(dlref.softmax(x, axis=axis, method=method), onnx_op("Softmax", x, axis=axis))


@each_method
def test_each_pixel_is_shifted_by_its_own_maximum(method):
    logits = np.float32([[1000, 999], [-999, -1000], [110, 0], [-600, 0], [-np.inf, 0]])
    right = np.float32([[0.7311, 0.2689], [0.7311, 0.2689], [1, 0], [0, 1], [0, 1]])
    assert_close(dlref.softmax(logits[None, None], method=method)[0, 0], right, 1e-4)


@each_method
def test_nan_spreads_through_its_own_pixel_only(method):
    got = dlref.softmax([[1, np.nan], [2, 2]], method=method)
    np.testing.assert_array_equal(got, [[np.nan, np.nan], [0.5, 0.5]])


@each_method
@pytest.mark.parametrize("x", [np.uint8([0, 255, 255]), np.int8([-128, 127, 127])])
def test_subtracting_the_maximum_does_not_wrap_bytes(method, x):
    assert_close(dlref.softmax(x, method=method), np.array([0, 0.5, 0.5]))


@each_method
def test_float16_is_added_up_in_float32(method):
    got = dlref.softmax(np.zeros(4096, np.float16), method=method)  # float16 stops counting at 2048
    assert_close(got, np.full(4096, 1 / 4096, np.float16), 0)


@each_method
def test_in_place_on_a_transposed_view(method):
    x = floats(np.random.default_rng(0), 3, 4).T
    expected = onnx_op("Softmax", x.copy())
    assert dlref.softmax(x, out=x, method=method) is x
    assert_close(x, expected)


def test_bad_calls_are_refused():
    with pytest.raises(ValueError, match=r"axis 2 does not exist: shape \(2, 3\)"):
        dlref.softmax(np.ones((2, 3)), axis=2)
    with pytest.raises(ValueError, match="nothing can add up to one"):
        dlref.softmax(np.ones((2, 0)))
    with pytest.raises(TypeError, match="out is uint8, which cannot hold"):
        dlref.softmax(x := np.uint8([1, 2]), out=x)
