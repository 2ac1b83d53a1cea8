"""Rounding in exact rational arithmetic: the oracle for every integer operation."""

import math
from fractions import Fraction

import numpy as np

HALF = Fraction(1, 2)
ROUND = {
    "half_even": round,
    "half_up": lambda value: math.floor(value + HALF),
    "half_away": lambda value: math.floor(abs(value) + HALF) * (-1 if value < 0 else 1),
    "floor": math.floor,
    "toward_zero": math.trunc,
}


def real(multiplier, right_shift):
    return int(multiplier) / Fraction(2) ** (31 + int(right_shift))


def scaled(acc, multiplier, right_shift, rule):
    if rule != "double":
        return ROUND[rule](int(acc) * real(multiplier, right_shift))
    high_half = ROUND["half_up"](int(acc) * real(multiplier, min(right_shift, 0)))
    return ROUND["half_away"](Fraction(high_half, 2 ** max(int(right_shift), 0)))


def clamped(value, dtype):
    return min(max(value, np.iinfo(dtype).min), np.iinfo(dtype).max)


def requantized(acc, multiplier, right_shift, zero, dtype, rule):
    cells = np.broadcast(acc, multiplier, right_shift)
    values = [clamped(scaled(*cell, rule) + zero, dtype) for cell in cells]
    return np.array(values, dtype).reshape(cells.shape)


def any_of(rng, dtype, *shape):
    """Values from the whole range of an integer type; a Python int if there is no shape."""
    values = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    return values if shape else int(values)


def assert_same(got, expected):
    np.testing.assert_array_equal(got, expected, strict=True)
