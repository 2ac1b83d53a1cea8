from functools import partial

import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, assert_close, floats, onnx_op

ACTIVATIONS = {
    "relu": (dlref.relu, lambda v: max(v, 0)),
    "relu_clip": (partial(dlref.relu_clip, limit=6), lambda v: min(max(v, 0), 6)),
    "leaky_relu": (partial(dlref.leaky_relu, alpha=2), lambda v: v if v > 0 else 2 * v),
    **{
        f"prelu {method}": (
            partial(dlref.prelu, alpha=[-1], method=method),
            lambda v: v if v > 0 else -v,
        )
        for method in METHODS
    },
}
each_activation = pytest.mark.parametrize(
    ("activation", "formula"), ACTIVATIONS.values(), ids=ACTIVATIONS
)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x = 4 * floats(rng, *(rng.permutation([1, 2, 3, 5, 7])[:4] if seed else (1, 20, 30, 7)))
    slopes, limit = 2 * floats(rng, x.shape[3]), np.float32(rng.uniform(1, 6))
    assert_close(dlref.relu(x), onnx_op("Relu", x), 0)
    assert_close(dlref.relu_clip(x, limit), onnx_op("Clip", x, np.float32(0), limit), 0)
    alpha = float(slopes[0])
    assert_close(dlref.leaky_relu(x, alpha), onnx_op("LeakyRelu", x, alpha=alpha))
    for method in METHODS:
        assert_close(dlref.prelu(x, slopes, method=method), onnx_op("PRelu", x, slopes))


@each_activation
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_nan_and_inf_stay_in_their_own_cells(activation, formula, dtype):
    values = [np.nan, np.inf, -np.inf, -3, 0, 7] * 11  # long enough for NumPy's vector loops
    expected = np.array([[formula(value)] for value in values], dtype)
    assert np.isnan(expected[0])
    assert_close(activation(np.array(values, dtype)[:, None]), expected, 0)


@each_activation
@pytest.mark.parametrize(
    "x",
    [
        np.array([False, True]),
        np.uint8([0, 7, 255]),
        np.int8([-128, -1, 5, 127]),
        np.int64([-(2**61) - 1, 2**63 - 1]),
        np.uint64([0, 2**63 - 1]),
    ],
    ids=lambda x: x.dtype.name,
)
def test_integers_are_exact_at_their_extremes(activation, formula, x):
    assert activation(x[:, None]).ravel().tolist() == [formula(value) for value in x.tolist()]


def test_result_dtypes():
    x = np.uint8([[1, 200]])
    assert dlref.relu(x).dtype == dlref.relu_clip(x, 1000).dtype == np.uint8
    assert dlref.relu_clip(x, 2.5).tolist() == [[1, 2.5]]
    assert dlref.prelu(x, np.float32([1, 2])).dtype == np.float32


@each_activation
def test_the_input_changes_only_when_it_is_out(activation, formula):
    values = [-4, 9, -1, 2]
    x, expected = np.float32(values)[:, None], [[formula(value)] for value in values]
    assert activation(x).tolist() == expected
    assert x.ravel().tolist() == values
    assert activation(x, out=x) is x
    assert x.tolist() == expected


@each_activation
def test_out_may_overlap_the_input(activation, formula):
    buffer = np.float32([-4, 9, -1, 2, 5])[:, None]
    activation(buffer[:-1], out=buffer[1:])
    assert buffer.ravel().tolist() == [-4, *map(formula, [-4, 9, -1, 2])]


def test_fractions_are_not_cut_to_fit_out():
    x = np.int8([-3, 4])
    with pytest.raises(TypeError, match="out is int8, which cannot hold"):
        dlref.leaky_relu(x, 0.5, out=x)
    assert x.tolist() == [-3, 4]


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        (dlref.prelu, [0.5], r"alpha must have shape \(3,\)"),
        (dlref.prelu, [0.5, 0.5], "would fit an NCHW tensor"),
        (dlref.prelu, [1, np.nan, 1], "alpha must be finite"),
        (dlref.leaky_relu, [1, 2, 3], "alpha must be one number"),
        (dlref.relu_clip, -1, "limit must be zero or more"),
        (dlref.relu_clip, np.nan, "limit must be zero or more"),
    ],
)
def test_bad_parameters_are_refused(function, argument, message):
    with pytest.raises(ValueError, match=message):
        function(np.ones((1, 2, 4, 3)), argument)
