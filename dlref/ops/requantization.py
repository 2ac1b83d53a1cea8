"""The output stage of an integer layer: scale a wide accumulator, round it, and clamp it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.memory import TILE_CELLS, allocate, tiles
from dlref.core.rounding import RULES, shift_right
from dlref.ops.quantization import QUANTIZED_DTYPES

ROUNDINGS = (*RULES, "double")


def round_product(product: Array, right_shift: Any, rounding: str) -> Array:
    """accumulator * multiplier, divided by 2**(31 + right_shift) and rounded."""
    if rounding != "double":
        return shift_right(product, 31 + right_shift, rounding)
    # Arm keeps only the high half of the product, rounded, and then rounds again.
    high_half = shift_right(product, 31 + np.minimum(right_shift, 0), "half_up")
    return shift_right(high_half, np.maximum(right_shift, 0), "half_away")


def requantize(
    acc: ArrayLike,
    multiplier: ArrayLike,
    right_shift: ArrayLike,
    *,
    zero_point: int = 0,
    dtype: DTypeLike = np.int8,
    rounding: str = "half_even",
    clamp: Sequence[int] | None = None,
) -> Array:
    """round(acc * multiplier / 2**(31 + right_shift)) + zero_point, saturated to `dtype`.

    `multiplier` and `right_shift` are single integers, or have one value for each channel (the
    last axis). `rounding` is "half_even", "half_up", "half_away", "floor" or "toward_zero", which
    round once, or "double", Arm's two-step rule. `clamp` is a narrower (low, high) for the result.

    >>> [requantize([5], 2**30, 1, rounding=rule).item() for rule in ("half_even", "double")]
    [1, 2]
    """
    dtype = checks.dtype(dtype, QUANTIZED_DTYPES)
    zero = check_zero(zero_point, "zero_point", dtype)
    acc = checks.integers(acc, "acc")
    return output_stage(acc, multiplier, right_shift, zero, dtype, rounding, clamp)


def output_stage(
    acc: Array,
    multiplier: ArrayLike,
    right_shift: ArrayLike,
    zero: int,
    dtype: np.dtype[Any],
    rounding: str,
    clamp: Sequence[int] | None,
) -> Array:
    """`requantize` for accumulators that are whole numbers in any dtype."""
    multipliers, shifts = check_scaling(multiplier, right_shift, acc.shape)
    rounding = checks.choice(rounding, "rounding", ROUNDINGS)
    low, high = check_clamp(clamp, dtype)
    out = allocate(acc.shape, dtype)
    checks.require_fit(acc, np.int32, "the accumulator")
    for where in tiles(acc.shape, TILE_CELLS // 8):
        factor, shift = (each[where[-1]] if each.ndim else each for each in (multipliers, shifts))
        product = acc[where].astype(np.int64) * factor
        out[where] = (round_product(product, shift, rounding) + zero).clip(low, high)
    return out


def check_scaling(
    multiplier: ArrayLike, right_shift: ArrayLike, shape: Shape
) -> tuple[Array, Array]:
    """Multipliers and shifts as int64: each a single value, or one for each channel of `shape`."""
    checked = []
    for name, value, least in ("multiplier", multiplier, 0), ("right_shift", right_shift, -31):
        values = checks.array(value, name)
        if values.dtype.kind == "f":
            raise TypeError(f"{name} must be an integer: convert a real with quantize_multiplier")
        checks.require_fit(values, np.int32, name)
        values = values.reshape(()) if values.size == 1 else checks.per_channel(values, name, shape)
        checks.integer(int(values.min(initial=0)), name, least)
        checked.append(values.astype(np.int64))
    return checked[0], checked[1]


def check_zero(zero_point: Any, name: str, dtype: np.dtype[Any]) -> int:
    """A zero point, which must be a value that the tensor itself could hold."""
    return checks.integer(
        zero_point, f"{name} for {dtype}", np.iinfo(dtype).min, np.iinfo(dtype).max
    )


def check_clamp(clamp: Sequence[int] | None, dtype: np.dtype[Any]) -> tuple[np.int64, np.int64]:
    """The lowest and the highest value that a result may take."""
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    if clamp is not None:
        if not checks.is_sequence(clamp) or len(clamp) != 2:
            raise TypeError(f"clamp must be (low, high), as from activation_clamp, not {clamp!r}")
        low = checks.integer(clamp[0], "clamp's low end", low, high)
        high = checks.integer(clamp[1], "clamp's high end", low, high)
    return np.int64(low), np.int64(high)
