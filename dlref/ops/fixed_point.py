"""QS8 fixed point: an int8 `q` with `p` fraction bits stands for q / 2**p."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks, rounding
from dlref.core.checks import Array
from dlref.core.memory import cast
from dlref.ops.arithmetic import multiply
from dlref.ops.quantization import check_not_nan


def _check_bits(fraction_bits: int) -> int:
    return checks.integer(fraction_bits, "fraction_bits", 0, 7)


@np.errstate(over="ignore")
def to_fixed(x: ArrayLike, fraction_bits: int) -> Array:
    """The nearest QS8 value, as int8. Ties go away from zero, and values out of range saturate.

    >>> to_fixed([-1.0, 0.3, 100.0], 4).tolist()
    [-16, 5, 127]
    """
    steps = cast(check_not_nan(x), np.float64) * 2 ** _check_bits(fraction_bits)
    return rounding.saturate(rounding.nearest_away(steps), np.int8)


def from_fixed(q: ArrayLike, fraction_bits: int) -> Array:
    """The number that each QS8 value stands for, exactly, as float32.

    >>> from_fixed([-16, 5], 4).tolist()
    [-1.0, 0.3125]
    """
    q = checks.integers(q, "q", np.int8)
    return np.asarray(cast(q, np.float32) / 2 ** _check_bits(fraction_bits))


def fixed_multiply(
    a: ArrayLike, b: ArrayLike, fraction_bits: int, *, overflow: str = "saturate"
) -> Array:
    """The QS8 product (a*b + 2**(p-1)) >> p, as int8. On overflow, "saturate" or "wrap".

    >>> fixed_multiply([24, 127], [40, 127], 4).tolist()  # 1.5 * 2.5, and a product too large
    [60, 127]
    """
    wraps = checks.choice(overflow, "overflow", ("saturate", "wrap")) == "wrap"
    wide = multiply(checks.integers(a, "a", np.int8), checks.integers(b, "b", np.int8))
    product = rounding.shift_right(wide, _check_bits(fraction_bits), "half_up")
    return rounding.wrap(product, np.int8) if wraps else rounding.saturate(product, np.int8)
