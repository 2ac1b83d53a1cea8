from fractions import Fraction

import numpy as np
import pytest

import dlref
from tests.exact import any_of, assert_same, real
from tests.oracles import floats, onnx_op


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_agrees_with_onnx_runtime(dtype, axis):
    rng = np.random.default_rng(0)
    x = floats(rng, 4, 5, 60)
    shape = () if axis is None else (x.shape[axis],)
    scale, zero = np.float32(rng.uniform(0.005, 0.05, shape)), dtype(any_of(rng, dtype, *shape))
    q = dlref.quantize(x, scale, zero, dtype=dtype, axis=axis)
    assert_same(q, onnx_op("QuantizeLinear", x, scale, zero, axis=axis or 0))
    back = dlref.dequantize(q, scale, zero, axis=axis)
    assert_same(back, onnx_op("DequantizeLinear", q, scale, zero, axis=axis or 0))


def test_ties_go_to_even_before_the_zero_point_is_added():
    assert dlref.quantize([-1.5, -0.5, 0.5, 1.5, 2.5], 1, 1).tolist() == [-1, 1, 1, 3, 3]


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "uint16", "int32"])
@pytest.mark.parametrize("source", [np.float16, np.float32, np.float64])
def test_saturates(source, dtype):
    got = dlref.quantize(source([-np.inf, -6e4, 6e4, np.inf]), 1e-6, 3, dtype=dtype)
    assert got.tolist() == [np.iinfo(dtype).min] * 2 + [np.iinfo(dtype).max] * 2


def test_large_integers_are_not_rounded_to_float32_first():
    assert dlref.quantize(np.int32(2**24 + 1), np.float32(1), dtype=np.int32) == 2**24 + 1


def test_the_distance_from_the_zero_point_does_not_wrap():
    assert dlref.dequantize(np.int8([-128]), 1.0, 127).tolist() == [-255]
    assert dlref.dequantize(np.uint8([0]), 1.0, 255).tolist() == [-255]
    assert dlref.dequantize(np.int32([-(2**31)]), 1.0, 2**31 - 1).tolist() == [1 - 2**32]


@pytest.mark.parametrize("function", [dlref.quantize, dlref.dequantize])
@pytest.mark.parametrize(
    ("scale", "keywords", "error", "message"),
    [
        *((bad, {}, ValueError, "scale must be positive") for bad in (0, -1.0, np.nan, np.inf)),
        ([1, 0], {"axis": 0}, ValueError, "scale must be positive"),
        ([1, 2], {}, ValueError, "which axis"),
        ([1, 2, 3], {"axis": 0}, ValueError, "needs 2 values"),
        (1, {"zero_point": 128}, OverflowError, "zero_point reaches 128"),
        (1, {"zero_point": 0.5}, TypeError, "zero_point must hold integers"),
    ],
)
def test_bad_parameters(function, scale, keywords, error, message):
    with pytest.raises(error, match=message):
        function(np.int8([1, 2]), scale, **keywords)


def test_nan_is_refused_with_its_place():
    with pytest.raises(ValueError, match=r"NaN at index \(0, 1\)"):
        dlref.quantize([[0, np.nan]], 1)


def test_the_multiplier_is_the_nearest_with_31_bits():
    reals = 2 ** np.random.default_rng(0).uniform(-60, 30, 300)
    for wanted, multiplier, shift in zip(reals, *dlref.quantize_multiplier(reals), strict=True):
        assert 2**30 <= multiplier < 2**31
        assert abs(real(multiplier, shift) - Fraction(wanted)) <= real(1, shift) / 2


def test_multipliers_at_the_edges():
    assert dlref.quantize_multiplier(0) == (0, 0)
    assert dlref.quantize_multiplier(1 - 2**-40) == dlref.quantize_multiplier(1) == (2**30, -1)
    assert dlref.quantize_multiplier(2**31 - 1) == (2**31 - 1, -31)
    for bad in -0.5, np.nan, 2**31:
        with pytest.raises(ValueError, match="ratio of scales"):
            dlref.quantize_multiplier(bad)


@pytest.mark.parametrize("scale", np.float32([0.01, 0.05, 0.8]))  # 6 / 0.8 is a tie in float32
@pytest.mark.parametrize(("activation", "limit"), [("relu", np.inf), ("relu6", 6)])
def test_a_clamp_is_the_activation(activation, limit, scale):
    x = np.linspace(-200, 200, 4001, dtype=np.float32)
    clamped = dlref.quantize(x, scale, -20).clip(*dlref.activation_clamp(activation, scale, -20))
    assert_same(clamped, dlref.quantize(x.clip(0, limit), scale, -20))
