"""Turn what a caller passed into what a kernel expects, or say why it will not do."""

import math
import operator
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]
PairLike = int | Sequence[int]


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Start the message of any complaint with the stage, layer or option that led to it."""
    try:
        yield
    except (ValueError, TypeError, OverflowError) as error:
        kind = next(k for k in (ValueError, TypeError, OverflowError) if isinstance(error, k))
        raise kind(f"{culprit}: {error}") from None


def array(value: ArrayLike, name: str) -> Array:
    """An array of real numbers, in this machine's byte order."""
    try:
        result = np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} is ragged: its rows must all have the same length") from None
    if result is not value:
        _require_nothing_lost(value, result, name)
    if result.dtype.kind not in "biuf":
        found = type(value).__name__ if result.ndim == 0 else f"an array of {result.dtype}"
        raise TypeError(f"{name} must hold integers or floats, not {found}")
    return result if result.dtype.isnative else result.astype(native(result.dtype))


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """NumPy's own object for this type in this machine's byte order. Some C code takes no other."""
    return np.dtype(dtype.type)


def _require_nothing_lost(value: Any, result: Array, name: str) -> None:
    """`np.asarray` drops a mask, and turns integers beyond int64 into floats or objects."""
    if isinstance(value, np.ndarray):
        if np.any(getattr(value, "mask", False)):
            raise TypeError(f"{name} has masked cells; give them a value with {name}.filled(...)")
    elif isinstance(value, int | list | tuple) and result.size:
        rounded = result.dtype.kind == "f" and result.max() >= np.float64(2**63)
        if rounded or result.dtype.kind == "O":
            items = np.asarray(value, object).ravel()
            if all(type(item) is int for item in items):
                raise OverflowError(f"{name} holds an integer that does not fit in int64")


def integers(value: ArrayLike, name: str, within: DTypeLike | None = None) -> Array:
    """An array of integers, each of which the dtype `within` could hold."""
    result = array(value, name)
    if result.dtype.kind == "f":
        raise TypeError(f"{name} must hold integers, not {result.dtype}; round and convert it")
    if within is not None:
        require_fit(result, within, name)
    return result


def require_fit(values: Array, dtype: DTypeLike, name: str) -> None:
    """Raise unless the integer type `dtype` can hold every one of these whole numbers."""
    if values.size == 0 or np.can_cast(values.dtype, np.dtype(dtype)):
        return
    limits = np.iinfo(np.dtype(dtype).str)
    for extreme in int(values.min()), int(values.max()):
        if not limits.min <= extreme <= limits.max:
            raise OverflowError(
                f"{name} reaches {extreme}, but {limits.dtype} holds {limits.min} to {limits.max}"
            )


def tensor(value: ArrayLike, name: str, axes: Sequence[str]) -> Array:
    """An array with one axis for each name in `axes`. Only the batch, "n", may be empty."""
    result = array(value, name)
    if result.ndim != len(axes):
        advice = {2: f"{name}[None, :, :, None]", 3: f"{name}[None]"}.get(result.ndim)
        raise ValueError(
            f"{name} must have {len(axes)} axes ({', '.join(axes)}), but has shape {result.shape}"
            + (f". For one image, pass {advice}" if advice and axes == "nhwc" else "")
        )
    if 0 in result.shape[axes[0] == "n" :]:
        raise ValueError(
            f"{name} has an empty axis: ({', '.join(axes)}) is {result.shape}. "
            "Only a batch may be empty"
        )
    return result


def per_channel(value: ArrayLike, name: str, shape: Shape) -> Array:
    """A vector with one value for each channel, the last axis, of a tensor of this shape."""
    if not shape:
        raise ValueError(f"{name} is per channel, but a single number has no channel axis")
    vector = array(value, name)
    if vector.size != shape[-1] or math.prod(vector.shape[:-1]) != 1:
        looks_nchw = len(shape) == 4 and vector.size == shape[1] != shape[-1]
        raise ValueError(
            f"{name} must have shape ({shape[-1]},), one value for each channel of {shape}, "
            f"but has shape {vector.shape}"
            + (". It would fit an NCHW tensor: convert with nchw_to_nhwc" if looks_nchw else "")
        )
    return vector.reshape(shape[-1])


def integer(value: Any, name: str, least: int | None = None, most: int | None = None) -> int:
    """A Python int in the range given. Neither True nor 2.0 counts as one."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or type(value) in (bool, np.bool_):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if number.bit_length() > 64:
        raise OverflowError(f"{name} is too large: it has {number.bit_length()} bits")
    if least is not None and number < least:
        raise ValueError(f"{name} must be at least {least}, not {number}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be at most {most}, not {number}")
    return number


def number(value: Any, name: str) -> int | float:
    """One real number, as a Python int or float."""
    result = array(value, name)
    if result.ndim:
        raise ValueError(f"{name} must be one number, but has shape {result.shape}")
    return float(result) if result.dtype.kind == "f" else int(result)


def flag(value: Any, name: str) -> bool:
    """True or False. A string is refused, since "false" would count as true."""
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def is_sequence(value: Any) -> bool:
    """Whether the caller passed several values, in a list, a tuple or an array."""
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def pair(value: Any, name: str, least: int = 1, parts: str = "(height, width)") -> tuple[int, int]:
    """Two integers, from two or from one that stands for both."""
    if type(value) is int and least <= value < 2**63:
        return value, value
    if not is_sequence(value):
        value = value, value
    if len(value) != 2:
        raise ValueError(f"{name} must be one integer or {parts}, not {value!r}")
    return integer(value[0], name, least), integer(value[1], name, least)


def dimensions(value: Any, name: str) -> Shape:
    """A shape: a tuple of sizes, from several integers or from one."""
    return tuple(integer(size, name, 0) for size in (value if is_sequence(value) else [value]))


def axis(value: Any, shape: Shape) -> int:
    """The position, counted from the front, of an axis of this shape."""
    position = integer(value, "axis")
    if not -len(shape) <= position < len(shape):
        raise ValueError(f"axis {position} does not exist: shape {shape} has {len(shape)} axes")
    return position % len(shape)


def choice(value: Any, name: str, options: Collection[str]) -> str:
    """One of the options, given in any letter case."""
    if isinstance(value, str) and value.lower() in options:
        return value.lower()
    error = ValueError if isinstance(value, str) else TypeError
    raise error(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")


def labelled(value: Any, name: str) -> None:
    """Raise unless this is a dictionary with something in it."""
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dictionary with labels, not {type(value).__name__}")
    if not value:
        raise ValueError(f"{name} is empty; it needs at least one entry")


def dtype(value: Any, options: Collection[str] | None = None) -> np.dtype[Any]:
    """A dtype of real numbers, and one of the options if there are any."""
    try:
        result: np.dtype[Any] = np.dtype(value)
    except (TypeError, ValueError, SyntaxError):
        result = np.dtype(object)
    if value is None or result.kind not in "biuf":
        raise TypeError(f"dtype must be an integer or float type such as 'int8', not {value!r}")
    if options is not None and result.name not in options:
        raise TypeError(f"dtype must be one of {', '.join(options)}, not {result.name}")
    return result


def fill_value(value: Any, name: str, dtype: np.dtype[Any]) -> Any:
    """A number that an array of this dtype can hold. Floats may round; integers must be exact."""
    given = number(value, name)
    if dtype.kind == "f":
        fits = not math.isfinite(given) or abs(given) <= float(np.finfo(dtype).max)
        holds = f"at most {np.finfo(dtype).max}" if not fits else ""
    else:
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        fits, holds = low <= given <= high and given == int(given), f"integers {low} to {high}"
    if not fits:
        raise ValueError(f"{name} is {given}, but {dtype} holds {holds}; use a wider dtype")
    return dtype.type(given)
