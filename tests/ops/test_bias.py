import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)


@each_method
@pytest.mark.parametrize("shape", [(5,), (2, 3), (2, 3, 4, 5), (1, 3, 3, 3), (1, 20, 30, 7)])
def test_agrees_with_onnx_runtime(method, shape):
    rng = np.random.default_rng(0)
    x, bias = floats(rng, *shape), floats(rng, shape[-1])
    assert_close(dlref.add_bias(x, bias, method=method), onnx_op("Add", x, bias), 0)


@each_method
def test_uint8_input_does_not_wrap(method):
    x = np.uint8([[200, 0]])
    assert_close(dlref.add_bias(x, np.int8([100, -1]), method=method), np.int64([[300, -1]]), 0)
    got = dlref.add_bias(x, np.float32([100, 0.5]), method=method)
    assert_close(got, np.float32([[300, 0.5]]), 0)


@each_method
def test_in_place_with_a_bias_that_is_part_of_x(method):
    x = np.float32([[1, 2], [3, 4]])
    assert dlref.add_bias(x, x[0], out=x, method=method) is x
    assert x.tolist() == [[2, 4], [4, 6]]


@pytest.mark.parametrize("shape", [(), (1,), (4,), (3, 1, 1), (4, 3)])
def test_a_bias_that_numpy_might_broadcast_is_refused(shape):
    with pytest.raises(ValueError, match=r"bias must have shape \(3,\), one value for each"):
        dlref.add_bias(np.ones((1, 3, 4, 3)), np.ones(shape))
