import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, floats, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)


@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 4, rng.integers(1, 6))
    axis = int(rng.integers(-len(shape), len(shape)))
    sizes = [1, *rng.integers(0, 4, rng.choice([1, 3, 7])).tolist()]
    shape[axis] = sum(sizes)
    whole = floats(rng, *shape)
    pieces = onnx_op("Split", whole, sizes, axis=axis, outputs=len(sizes))
    expected = onnx_op("Concat", *pieces[::-1], axis=axis)
    for method in METHODS:
        got = dlref.split(whole, sizes, axis=axis, method=method)
        for mine, theirs in zip(got, pieces, strict=True):
            np.testing.assert_array_equal(mine, theirs, strict=True)
        joined = dlref.concat(pieces[::-1], axis=axis, method=method)
        np.testing.assert_array_equal(joined, expected, strict=True)


@each_method
def test_channels_interleave_in_argument_order(method):
    a, b = np.uint8([[[[1, 2], [3, 4]]]]), np.uint8([[[[200], [201]]]])
    got = dlref.concat([b, a], method=method)
    assert (got.dtype, got.ravel().tolist()) == (np.uint8, [200, 1, 2, 201, 3, 4])


@each_method
@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    [
        (np.uint8([255]), np.int8([-128]), "int16"),
        (np.uint8([255]), np.float32([0.5]), "float32"),
        (np.int64([-65504]), np.float16([0.5]), "float16"),
        (np.float16([1]), np.float64([1e300]), "float64"),
    ],
)
def test_mixed_dtypes_keep_their_values(a, b, dtype, method):
    got = dlref.concat([a, b], method=method)
    assert (got.dtype, got.tolist()) == (dtype, [a.item(), b.item()])


@each_method
def test_results_are_copies(method):
    x = np.ones((2, 3))
    assert not np.shares_memory(dlref.concat([x], method=method), x)
    assert not np.shares_memory(dlref.split(x, [2], axis=0, method=method)[0], x)


@pytest.mark.parametrize(
    ("arrays", "axis", "error", "message"),
    [
        ([np.ones((1, 2, 3, 4)), np.ones((1, 2, 5, 4))], -1, ValueError, "only on axis 3$"),
        ([np.ones((1, 2, 3, 4)), np.ones((1, 5, 3, 4))], -1, ValueError, "NCHW"),
        ([np.ones((2, 3)), np.ones(3)], 1, ValueError, r"arrays\[1\] has shape \(3,\)"),
        ([np.ones((2, 3))], 2, ValueError, "axis 2 does not exist"),
        ([], -1, ValueError, "at least one"),
        (np.ones((2, 3)), -1, TypeError, "list or tuple"),
        ([np.uint64([1]), np.int8([1])], -1, TypeError, "no integer dtype"),
        ([np.float16([1]), np.int32([-70000])], -1, ValueError, r"arrays\[1\] is 70000.*float16"),
        ([np.broadcast_to(np.int8(0), 2**32)] * 2, -1, ValueError, "4 GiB"),
    ],
)
def test_concat_refuses(arrays, axis, error, message):
    with pytest.raises(error, match=message):
        dlref.concat(arrays, axis=axis)


@pytest.mark.parametrize(
    ("sizes", "error", "message"),
    [
        ([2, 3], ValueError, "add up to 5.*length 6"),
        ([7, -1], ValueError, "at least 0"),
        (2, TypeError, "length of every piece"),
        ([3.0, 3.0], TypeError, "integer"),
    ],
)
def test_split_refuses(sizes, error, message):
    with pytest.raises(error, match=message):
        dlref.split(np.ones((2, 6)), sizes)
