from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pytest

from dlref.core import rounding
from tests.exact import ROUND, clamped

each_rule = pytest.mark.parametrize("rule", rounding.RULES)
INTEGERS = ["int8", "uint8", "int16", "uint16", "int32"]


@each_rule
@pytest.mark.parametrize("dtype", INTEGERS)
def test_divide_is_exact_up_to_the_ends_of_each_type(rule, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [*range(low, low + 9), *range(max(low, -20), 21), *range(high - 8, high + 1)]
    for divisor in (*range(1, 11), high - 1, high):
        got = rounding.divide(np.array(values, dtype), divisor, rule)
        assert got.tolist() == [ROUND[rule](Fraction(value, divisor)) for value in values]


@each_rule
def test_divide_takes_a_divisor_for_each_value(rule):
    values, divisors = np.mgrid[-12:13, 1:9]
    expected = [ROUND[rule](Fraction(v, d)) for v in range(-12, 13) for d in range(1, 9)]
    assert rounding.divide(values, divisors, rule).ravel().tolist() == expected


@each_rule
def test_shift_right_on_and_beside_every_tie(rule):
    for bits in (*range(66), 200):
        near_ties = [n * 2**bits // 2 + off for n in range(-5, 6) for off in (-1, 0, 1)]
        values = [v for v in (*near_ties, 2**62 - 1, 1 - 2**62) if abs(v) < 2**62]
        got = rounding.shift_right(np.array(values, np.int64), bits, rule)
        assert got.tolist() == [ROUND[rule](Fraction(value, 2**bits)) for value in values], bits


def test_nearest_away_is_not_fooled_just_below_a_tie():
    ties = np.array([0.5, 1.5, 2.5, 2.0**51 + 0.5, 2.0**52 + 1])
    values = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    values = np.concatenate([values, -values])
    expected = [int(Decimal(value).to_integral_value(ROUND_HALF_UP)) for value in values]
    assert rounding.nearest_away(values).tolist() == expected


@pytest.mark.parametrize("target", INTEGERS)
@pytest.mark.parametrize("source", [*INTEGERS, "int64", "uint64", "float16", "float32", "float64"])
def test_saturate_between_any_two_types(source, target):
    limits = np.finfo(source) if "float" in source else np.iinfo(source)
    values = np.array([limits.min, 0, 100, limits.max], source)
    got = rounding.saturate(values, target)
    assert got.dtype == target
    assert got.tolist() == [clamped(int(value), target) for value in values]


def test_wrap_keeps_the_low_bits():
    assert rounding.wrap(np.array([128, -129, 256]), np.int8).tolist() == [-128, 127, 0]
    assert rounding.wrap(np.array(3 * 127 * 127), np.int16) == -17149
