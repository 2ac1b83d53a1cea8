"""Say whether two tensors agree, and if not, where and how they differ."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.verify.tolerance import is_exact, is_hopeless, judge


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. It is true if the tensors match, and prints as a few sentences."""

    got: Array
    expected: Array
    wrong: Array | None
    tolerance: str
    too_coarse: bool = False

    @property
    def matches(self) -> bool:
        return self.wrong is not None and not self.wrong.any() and not self.too_coarse

    def __bool__(self) -> bool:
        return self.matches

    def __repr__(self) -> str:
        return "The tensors match." if self else "The tensors differ."


def compare(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> Comparison:
    """Where and how `got` differs from `expected`. Shapes must be equal: nothing is broadcast.

    Integers compare exactly. Floats may differ by the noise of their dtype and by the rounding of
    a print. For sums that nearly cancel, `magnitude` is the sum of the sizes of their terms: one
    number, or one for each cell.
    """
    got, expected = checks.array(got, "got"), checks.array(expected, "expected")
    if got.shape != expected.shape:
        return Comparison(got, expected, None, "equal shapes")
    return Comparison(got, expected, *judge(got, expected, _magnitude(magnitude, expected)))


def matches(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> bool:
    """The verdict of `compare` alone, which is much quicker for tensors that are far apart.

    >>> matches([0.3333, 0.6667], [1 / 3, 2 / 3]), matches([0.3367, 0.6733], [1 / 3, 2 / 3])
    (True, False)
    """
    got, expected = checks.array(got, "got"), checks.array(expected, "expected")
    if got.shape != expected.shape:
        return False
    if not is_exact(got, expected) and is_hopeless(got, expected, _magnitude(magnitude, expected)):
        return False
    return compare(got, expected, magnitude=magnitude).matches


def assert_matches(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> None:
    """For a test suite: raise AssertionError, in the words of `compare`, unless the two match."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    comparison = compare(got, expected, magnitude=magnitude)
    if not comparison:
        raise AssertionError(str(comparison))


def _magnitude(value: ArrayLike, expected: Array) -> Array:
    sizes = checks.array(value, "magnitude")
    if sizes.shape not in ((), expected.shape):
        raise ValueError(
            f"magnitude must be one number or have shape {expected.shape}, not {sizes.shape}"
        )
    return np.abs(np.where(np.isfinite(sizes), sizes, 0), dtype=float)
