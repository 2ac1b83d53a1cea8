"""Integer division under each rounding rule, and the two ways to squeeze a result into a dtype."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dlref.core.checks import Array

RULES = ("half_even", "half_up", "half_away", "floor", "toward_zero")


def _round(value: Array, top_remainder: Any, floor: Callable[[Array], Array], rule: str) -> Array:
    """Every rule is a nudge upwards followed by a division that rounds down."""
    if rule == "floor":
        return floor(value)
    if rule == "toward_zero":
        return floor(value + (value < 0) * top_remainder)
    tie_goes_up: Any = 1
    if rule == "half_away":
        tie_goes_up = value >= 0
    elif rule == "half_even":
        tie_goes_up = floor(value)  # only its lowest bit counts: an odd quotient moves up
    can_tie = top_remainder & 1  # an odd divisor leaves no remainder of exactly one half
    return floor(value + (top_remainder >> 1) + (tie_goes_up & can_tie))


def divide(value: Array, divisor: Any, rule: str) -> Array:
    """Integers below 2**62 divided by positive integers that their dtype can hold.

    >>> [divide(np.array([-5, 5]), 2, rule).tolist() for rule in RULES]
    [[-2, 2], [-2, 3], [-3, 3], [-3, 2], [-2, 2]]
    """
    if rule.startswith("half"):  # the nudge could carry a narrow type past its top
        value = value.astype(np.int64, copy=False)
    top_remainder = np.asarray(divisor - 1, value.dtype)
    return _round(value, top_remainder, lambda nudged: nudged // divisor, rule)


def shift_right(value: Array, bits: Any, rule: str) -> Array:
    """int64 values below 2**62 divided by 2**bits, as a device does it: with no division."""
    bits = np.minimum(bits, 63)  # longer shifts leave under a half, as 63 does
    return _round(value, ~(np.int64(-1) << bits), lambda nudged: nudged >> bits, rule)


def nearest_away(value: Array) -> Array:
    """Floats rounded to the nearest whole number, with ties away from zero."""
    fraction, whole = np.modf(value)
    rounded: Array = whole + np.trunc(2 * fraction)
    return rounded


def saturate(value: Array, dtype: DTypeLike) -> Array:
    """Whole numbers in `dtype`, with those beyond its range held at the nearer end."""
    limits = np.iinfo(np.dtype(dtype).str)
    low, high = limits.min, limits.max
    if value.dtype.kind != "f":
        low, high = max(low, np.iinfo(value.dtype).min), min(high, np.iinfo(value.dtype).max)
    elif limits.bits > 8:
        value = value.astype(np.float64)  # a narrower float would round the limits themselves
    return np.asarray(value.clip(value.dtype.type(low), value.dtype.type(high)), dtype)


def wrap(value: Array, dtype: DTypeLike) -> Array:
    """Integers in `dtype`, keeping only their low bits, as a cast in C does."""
    return np.asarray(value).astype(dtype)
