from fractions import Fraction

import numpy as np
import pytest

import dlref
from tests.exact import ROUND, assert_same, clamped
from tests.oracles import METHODS

each_format = pytest.mark.parametrize("bits", range(8))
BYTES = np.arange(-128, 128).astype(np.int8)


@each_format
def test_to_fixed_is_nearest_with_ties_away_and_saturates(bits):
    quarters = range(-530, 530)
    expected = [clamped(ROUND["half_away"](Fraction(n, 4)), np.int8) for n in quarters]
    assert_same(dlref.to_fixed(np.array(quarters) / 4 / 2**bits, bits), np.int8(expected))
    assert dlref.to_fixed([-np.inf, 1e308], bits).tolist() == [-128, 127]


@each_format
def test_every_byte_survives_the_round_trip(bits):
    assert_same(dlref.from_fixed(BYTES, bits), np.float32(np.ldexp(BYTES, -bits)))
    assert_same(dlref.to_fixed(dlref.from_fixed(BYTES, bits), bits), BYTES)


@each_format
def test_every_product(bits):
    a, b = np.meshgrid(BYTES, BYTES)
    nearest = np.floor(a.astype(float) * b / 2**bits + 0.5)  # exact: 15 bits over a power of two
    assert_same(dlref.fixed_multiply(a, b, bits), np.int8(nearest.clip(-128, 127)))
    wrapped = dlref.fixed_multiply(a, b, bits, overflow="wrap")
    assert_same(wrapped, np.int8((nearest + 128) % 256 - 128))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("bits", range(7))
def test_qs8_goes_through_im2col_with_its_bias_column(bits, method):
    rng = np.random.default_rng(bits)
    x, w, bias = (rng.choice(BYTES, shape) for shape in [(1, 4, 5, 2), (3, 2, 3, 2), 3])
    rows = dlref.im2col(x, (2, 3), order="chw", bias_value=2**bits, method=method)
    assert rows.dtype == np.int8
    sums = rows.astype(int) @ dlref.weights_matrix(w, bias, order="chw")
    expected = dlref.conv2d(*(dlref.from_fixed(q, bits) for q in (x, w, bias)))
    np.testing.assert_array_equal(sums.reshape(expected.shape) / 4**bits, expected)


def test_one_does_not_fit_with_seven_fraction_bits():
    assert dlref.to_fixed(1.0, 7) == 127
    with pytest.raises(ValueError, match="bias_value is 128"):
        dlref.im2col(np.zeros((1, 2, 2, 1), np.int8), 2, bias_value=2**7)


def test_refusals():
    with pytest.raises(ValueError, match="fraction_bits must be at most 7"):
        dlref.to_fixed(1.0, 8)
    with pytest.raises(ValueError, match="NaN"):
        dlref.to_fixed([np.nan], 4)
    with pytest.raises(OverflowError, match="q reaches 128"):
        dlref.from_fixed([128], 4)
    with pytest.raises(TypeError, match="a must hold integers"):
        dlref.fixed_multiply([1.5], [2], 4)
