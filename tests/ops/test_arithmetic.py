import numpy as np
import pytest

import dlref
from tests.oracles import assert_close, floats, onnx_op

each_operation = pytest.mark.parametrize("operation", [dlref.add, dlref.multiply])


@pytest.mark.parametrize("seed", range(20))
def test_agrees_with_onnx_runtime_whichever_operand_is_broadcast(seed):
    rng = np.random.default_rng(seed)
    shape = rng.permutation([2, 3, 4, 5])
    smaller = np.where(rng.random(4) < 0.3, 1, shape)[seed % 4 :]
    a, b = floats(rng, *shape), floats(rng, *smaller)
    for name, operation in ("Add", dlref.add), ("Mul", dlref.multiply):
        expected = onnx_op(name, a, b)
        assert_close(operation(a, b), expected, 0)
        assert_close(operation(b, a), expected, 0)


def test_no_pair_of_bytes_wraps():
    a, b = np.indices((256, 256))
    assert_close(dlref.add(a.astype(np.uint8), b.astype(np.uint8)), a + b, 0)
    assert_close(dlref.multiply(a.astype(np.uint8), (b - 128).astype(np.int8)), a * (b - 128), 0)


def test_int64_is_exact_or_refused():
    assert dlref.add([2**63 - 1, 5], [-1, 2**62]).tolist() == [2**63 - 2, 2**62 + 5]
    for operation, other in (dlref.add, 2**62), (dlref.multiply, 2):
        with pytest.raises(OverflowError, match=f"reaches {2**63}, but int64 holds"):
            operation([2**62], [other])


@each_operation
@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    [
        (np.uint8([2]), np.float32([2]), np.float32),
        (np.float16([2]), np.int64([2]), np.float16),
        (np.float32([2]), 2.0, np.float32),
        (np.float32([2]), np.float64([2]), np.float64),
    ],
)
def test_the_result_has_the_widest_float_type(operation, a, b, dtype):
    assert_close(operation(a, b), np.array([4], dtype), 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.uint8])
def test_out_may_be_an_operand_or_overlap_one(dtype):
    x = np.array([[1, 2], [3, 4]], dtype)
    assert dlref.add(x, x[0], out=x) is x
    assert x.tolist() == [[2, 4], [4, 6]]
    dlref.multiply(x[::-1], x, out=x)
    assert x.tolist() == [[8, 24], [8, 24]]


def test_a_sum_that_out_cannot_hold_leaves_it_as_it_was():
    x = np.uint8([1, 200])
    with pytest.raises(OverflowError, match="reaches 400, but uint8 holds"):
        dlref.add(x, x, out=x)
    assert x.tolist() == [1, 200]


@each_operation
@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        ((1, 2, 3, 4), (1, 2, 3, 5), r"a \(1, 2, 3, 4\) and b \(1, 2, 3, 5\) do not fit"),
        ((3, 1), (3,), "one must have the result's shape"),
        ((1, 2, 3, 4), (1, 4, 2, 3), "would fit if one is NCHW"),
    ],
)
def test_mismatched_shapes_are_refused(operation, a, b, message):
    with pytest.raises(ValueError, match=message):
        operation(np.ones(a), np.ones(b))


@each_operation
def test_out_is_never_broadcast_into(operation):
    with pytest.raises(ValueError, match=r"out has shape \(2, 3\), but the result has shape"):
        operation(np.ones(3), np.ones(3), out=np.ones((2, 3)))
