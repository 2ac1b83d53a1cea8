"""Which dtype a result has, and which dtype the arithmetic runs in."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.memory import cast

DType = np.dtype[Any]
FLOAT32, FLOAT64, INT64 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64)
PYTHON_INT = np.dtype(object)


class Arithmetic(NamedTuple):
    """The dtype to compute in, and the dtype to hand back."""

    work: DType
    result: DType

    def operands(self, *arrays: Array) -> list[Array]:
        """The arrays in the working dtype."""
        return [cast(item, self.work) for item in arrays]

    def layer(self, x: Array, w: Array, bias: Array | None) -> tuple[Array, Array, Array | None]:
        """A layer's operands, ready to multiply. Kernels convert `x` to floats as they read it."""
        if self.work.kind != "f":
            x = cast(x, self.work)
        return x, cast(w, self.work), None if bias is None else cast(bias, self.work)

    def finish(self, values: Array) -> Array:
        """Convert from the working dtype to the result's."""
        if self.work == PYTHON_INT:
            checks.require_fit(values, INT64, "the exact result")
        return cast(values, self.result)


def widest_float(*arrays: Array | None) -> DType | None:
    """The widest float type among the arrays, or None if they are all integers."""
    widest = None
    for item in arrays:
        if item is not None and item.dtype.kind == "f" and (widest is None or item.dtype > widest):
            widest = item.dtype
    return widest


def common(*arrays: Array) -> DType:
    """For a copy that gathers several arrays into one."""
    dtype = widest_float(*arrays) or np.result_type(*{item.dtype for item in arrays})
    if dtype.kind == "f" and widest_float(*arrays) is None:
        raise TypeError("no integer dtype holds both uint64 and signed values; convert one of them")
    return dtype


def floating(*arrays: Array | None) -> Arithmetic:
    """For results that are always floats. float16 is too coarse to accumulate in."""
    result = widest_float(*arrays) or FLOAT64
    return Arithmetic(np.promote_types(result, FLOAT32), result)


def exact(*arrays: Array | None, bound: Callable[[], float], blas: bool = False) -> Arithmetic:
    """For sums and products: floats stay floats, and integers come out exact, as int64.

    `bound()` is the largest magnitude that an integer computation could reach. A float holds every
    integer up to 2**24 or 2**53, so below those a matrix product can use `blas` and lose nothing.
    """
    if widest_float(*arrays) is not None:
        return floating(*arrays)
    largest = bound()
    if blas and largest < 2**53:
        return Arithmetic(FLOAT32 if largest < 2**24 else FLOAT64, INT64)
    return Arithmetic(INT64 if largest < 2**62 else PYTHON_INT, INT64)


def weighted_sum(x: Array, w: Array, bias: Array | None, out_axis: int = 0) -> Arithmetic:
    """For a layer whose outputs are each a bias plus one filter's weights times inputs."""

    def bound() -> float:
        taps = tuple(axis for axis in range(w.ndim) if axis != out_axis)
        heaviest_filter = float(np.abs(w, dtype=FLOAT64).sum(axis=taps).max())
        return max(magnitude(x), 1) * max(heaviest_filter, 1) + magnitude(bias)

    return exact(x, w, bias, bound=bound, blas=True)


def magnitude(x: Array | None) -> int:
    """The largest absolute value in an integer array."""
    return 0 if x is None or x.size == 0 else max(-int(x.min()), int(x.max()))


def operand(value: ArrayLike, name: str, partner: ArrayLike) -> Array:
    """An array. As in NumPy, a plain Python float does not widen its partner's float type."""
    result = checks.array(value, name)
    is_float_array = isinstance(partner, np.ndarray) and partner.dtype.kind == "f"
    if type(value) is float and is_float_array:
        dtype = checks.native(np.asarray(partner).dtype)
        return np.asarray(checks.fill_value(value, name, dtype))
    return result


def lowest(dtype: DType) -> Any:
    """The value that loses every comparison."""
    if dtype.kind == "b":
        return np.False_
    return dtype.type(-np.inf if dtype.kind == "f" else np.iinfo(dtype).min)
