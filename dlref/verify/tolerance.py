"""How far a float may lie from the right value: the noise of its sums, and the rounding of a print.

The print's precision is read from the values themselves, so it survives a reshape or a copy.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dlref.core.checks import Array

NOISE = {"float16": 4e-3, "float32": 5e-5, "float64": 1e-12}  # relative to `typical_size`
CANCELLATION = 8  # machine epsilons of the sum of the terms' sizes
MUST_SHOW = 0.01  # a print that could hide a relative error of this size confirms nothing
FAR = 0.1  # no rounding excuses an error of this share of the largest value
MOST_DIGITS = 9  # enough to print any float32


class Print(NamedTuple):
    """A print's precision: decimals, as in %.4f, or significant digits, as in %g and %e."""

    digits: int
    significant: bool

    def step(self, values: Array) -> Array:
        """The worth of each value's last printed digit."""
        if not self.significant:
            return np.full(values.shape, 10.0**-self.digits)
        sizes = np.clip(np.abs(values), 1e-290, None)
        return np.asarray(10.0 ** (np.floor(np.log10(sizes)) + 1 - self.digits))

    def rounded(self, values: Array) -> Array:
        """The values as this print shows them."""
        step = self.step(values)
        return np.asarray(np.rint(values / step) * step)

    def __str__(self) -> str:
        unit = "significant digit" if self.significant else "decimal"
        return f"{self.digits} {unit}{'s' * (self.digits != 1)}"


class Verdict(NamedTuple):
    """Which cells are wrong, by what rule, and whether the print is too coarse to confirm any."""

    wrong: Array
    tolerance: str
    too_coarse: bool = False


def judge(got: Array, expected: Array, magnitude: Array | float = 0) -> Verdict:
    """Hold each cell of `got` against `expected`, which has the same shape.

    >>> judge(np.float32([0.3333, 0.6667]), np.float32([1 / 3, 2 / 3])).tolerance
    '5e-05 of the typical size (float32), plus rounding to 4 decimals'
    """
    if is_exact(got, expected):
        return Verdict(np.asarray(got != expected), "exact")
    finite = np.isfinite(got) & np.isfinite(expected)
    wrong = np.array((got != expected) & ~(np.isnan(got) & np.isnan(expected)))
    seen, right = got[finite].astype(float), expected[finite].astype(float)
    with np.errstate(all="ignore"):
        prints = list(_possible_prints(got[finite]))
        dtype = _noise_dtype(got[finite], expected, is_printed=bool(prints))
        noise = NOISE[dtype] * typical_size(expected) + _cancellation(dtype) * magnitude
        noise = np.asarray(noise)[finite]
        rule = f"{NOISE[dtype]:g} of the typical size ({dtype})"

        def outside(values: Array, shown: Print | None) -> Array:
            rounding = 0 if shown is None else shown.step(values) / 2
            return np.asarray(np.abs(values - right) > noise + rounding)

        # Trailing zeros leave no trace in a number, so the finest print that fits is the one used.
        shown = min([None, *prints], key=lambda shown: int(outside(seen, shown).sum()))
        wrong[finite] = outside(seen, shown)
        if shown is None:
            return Verdict(wrong, rule)
        near_misses = (shown.rounded(right * (1 + off)) for off in (MUST_SHOW, -MUST_SHOW))
        blind = _is_far(seen, right) or not all(outside(v, shown).any() for v in near_misses)
    return Verdict(wrong, f"{rule}, plus rounding to {shown}", blind and not wrong.any())


def is_exact(got: Array, expected: Array) -> bool:
    """Whether the right values are integers, which leave no room for noise."""
    if expected.dtype.kind != "f":
        return True
    return got.dtype.kind != "f" and bool(np.all(expected == np.rint(expected)))


def is_hopeless(got: Array, expected: Array, magnitude: Array | float = 0) -> bool:
    """A quick test that is true only of floats that `judge` would not accept."""
    with np.errstate(all="ignore"):
        error = float(np.abs(np.subtract(got, expected, dtype=float)).max(initial=0))
        return error > FAR * _peak(expected) + _cancellation("float32") * float(np.max(magnitude))


def typical_size(expected: Array) -> Array:
    """For each cell, the largest of its own size, its channel's RMS and the tensor's median size.

    A sum that cancels to nearly zero still carries the rounding errors of its terms, and its
    neighbours show how large those terms were.
    """
    sizes = np.abs(np.where(np.isfinite(expected), expected, 0), dtype=float)
    if not sizes.any():
        return np.asarray(sizes)
    peak, rows = sizes.max(), tuple(range(sizes.ndim - 1))
    channel_rms = peak * np.sqrt(np.mean(np.square(sizes / peak), axis=rows))
    median = np.quantile(np.asarray(sizes)[sizes > 0], 0.5, method="lower")
    return np.asarray(np.maximum(sizes, np.maximum(channel_rms, median)))


def _possible_prints(values: Array) -> Iterator[Print]:
    """The prints that could have shown all these values, finest first."""
    if values.dtype.kind != "f":
        return
    wide = values.astype(float)
    slack = np.abs(wide) * 1e-15 + np.spacing(np.abs(values)).astype(float) / 2
    for significant, fewest in (False, 1), (True, 3):
        for digits in range(MOST_DIGITS, fewest - 1, -1):
            shown = Print(digits, significant)
            if np.any(np.abs(shown.rounded(wide) - wide) > slack):
                break
            yield shown


def _noise_dtype(got: Array, expected: Array, is_printed: bool) -> str:
    """The narrower float type. A float64 with no more digits than a float32 counts as one."""
    if np.float16 in (got.dtype, expected.dtype):
        return "float16"
    is_narrow = is_printed or np.array_equal(got.astype(np.float32), got)
    return "float32" if is_narrow or expected.dtype == np.float32 else "float64"


def _cancellation(dtype: str) -> float:
    return CANCELLATION * float(np.finfo(np.promote_types(dtype, np.float32)).eps)


def _is_far(seen: Array, right: Array) -> bool:
    return _peak(seen - right) > FAR * _peak(right)


def _peak(values: Array) -> float:
    return float(np.abs(values, dtype=float).max(initial=0))
