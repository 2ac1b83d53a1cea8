"""Checkers for notebook 21, fixed point."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.core.rounding import nearest_away
from dlref.exercises.grading import Verdict, grade
from dlref.ops.fixed_point import to_fixed


def most_fraction_bits(attempt: Callable[..., Any]) -> Verdict:
    """The finest QS8 format in which no value saturates."""

    def reference(x: Array) -> int:
        return max(p for p in range(8) if np.array_equal(to_fixed(x, p), nearest_away(x * 2**p)))

    tensors = [0.3, -2.5], [1.0], [-1.0, 0.5], [0.997], [0.995], [-1.003], [-1 - 1 / 256], [0.0]
    cases = [(np.array(x),) for x in (*tensors, [[3.0, -100.0], [7.0, 0.01]])]
    return grade(attempt, reference, cases)


def shift_half_even(attempt: Callable[..., Any]) -> Verdict:
    """A right shift that rounds to nearest, with ties to even."""
    cases = [(value, bits) for bits in (2, 1, 4) for value in (5, 7, 6, 10, -6, -10, 8, -24, -41)]
    cases += [(2**60 + 1, 61), (2**61 + 3, 1)]  # too fine for a float
    return grade(attempt, lambda value, bits: round(Fraction(value, 2**bits)), cases)
