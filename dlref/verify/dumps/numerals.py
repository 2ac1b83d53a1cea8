"""Turn words into numbers of one dtype, without wrapping or rounding an integer."""

import math
import re
from functools import lru_cache, partial
from typing import Any

import numpy as np

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.dtypes import DType
from dlref.verify.dumps.listing import Listing, brief

# Every repeat is possessive, so a word is matched in one pass.
NUMERAL = re.compile(
    r"""[-+]?(?:
        (?P<integer> \d{1,400}+ ) [ul]{0,3}+
      | (?P<real> (?: \d++\.\d*+ | \.\d++ ) (?: e[-+]?\d++ )? | \d++e[-+]?\d++ ) [fl]?
      | 0x (?P<hex> [\da-f]{1,16}+ ) [ul]{0,3}+
      | 0b (?P<binary> [01]{1,64}+ ) [ul]{0,3}+
      | (?P<hex_real> 0x [\da-f]++ \.?+ [\da-f]*+ p[-+]?\d{1,4}+ ) [fl]?
      | (?P<special> nan | infinity | inf )
    )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)


def to_array(listing: Listing, dtype: DType | None) -> Array:
    """The listing's values, flat. Hexadecimal gives a bit pattern, so 0x85 in int8 is -123.

    >>> to_array(Listing(["0x85", "12u", "3.0"], [1, 1, 1]), np.dtype("int8")).tolist()
    [-123, 12, 3]
    """
    stated = None if listing.dtype is None else np.dtype(listing.dtype)
    dtype = stated if dtype is None else dtype
    values = []
    value_of = lru_cache(2**16)(partial(_value, dtype=dtype, stated=stated, is_c=listing.is_c))
    for word, line in zip(listing.words, listing.lines, strict=True):
        try:
            value = value_of(word)
        except (ValueError, OverflowError) as error:
            raise ValueError(f"{brief(word)}{f' on line {line}' * bool(line)} {error}") from None
        values.append(value)
    if dtype is None:
        dtype = np.dtype(np.int64 if all(type(v) is int for v in values) else np.float32)
    return convert(np.array(values, object), dtype, listing.lines)


def convert(values: Array, dtype: DType, lines: list[int] | None = None) -> Array:
    """A copy in this dtype, if every value fits. Floats may round."""
    dtype = checks.native(dtype)
    with np.errstate(all="ignore"):
        if dtype.kind == "f":
            wide = values.astype(float) if values.dtype == object else values
            unfit, holds = np.isfinite(wide) & np.isinf(wide.astype(dtype)), "nothing so large"
        else:
            low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
            wide = values.astype(float) if values.dtype.kind in "bf" else values
            unfit = ~((wide >= low) & (wide < high + 1) & (wide % 1 == 0))
            holds = f"whole numbers from {low} to {high}"
    if unfit.any():
        first = int(np.argmax(unfit))
        where = f"on line {lines[first]}" if lines and lines[first] else f"at position {first}"
        raise ValueError(f"{values.flat[first]} {where} does not fit: {dtype} holds {holds}")
    return wide.astype(dtype, order="C")


def _value(word: str, dtype: DType | None, stated: DType | None, is_c: bool) -> Any:
    match = NUMERAL.fullmatch(word)
    if match is None:
        raise ValueError("is not a number")
    form = match.lastgroup or ""
    digits, sign = match[form], -1 if word[0] == "-" else 1
    if form == "integer":
        if is_c and digits[0] == "0" and max(digits) > "7":
            raise ValueError("starts with 0, which means octal in C")
        value = int(digits, 8 if is_c and digits[0] == "0" else 10)
        float(value)  # raises if no dtype could hold it
        return sign * value
    if form in ("hex", "binary"):
        value = int(digits, 16 if form == "hex" else 2)
        is_value = sign < 0 or (is_c and stated is not None and stated.kind == "f")
        return sign * value if is_value else _from_bits(value, len(digits), dtype, stated)
    real = float.fromhex(digits) if form == "hex_real" else float(digits)
    if math.isinf(real) and form != "special":
        raise ValueError("is too large for any dtype")
    return sign * real


def _from_bits(bits: int, digits: int, dtype: DType | None, stated: DType | None) -> Any:
    """The number that has this bit pattern. A declared integer type decides the width."""
    if dtype is None:
        raise ValueError("is a bit pattern, so give the dtype")
    if stated is not None and stated.kind in "iu" and stated.itemsize != dtype.itemsize:
        dtype = stated
    width = 8 * dtype.itemsize
    if dtype.kind == "f":
        if bits and 4 * digits != width:
            raise ValueError(f"is not the {width // 4} hex digits of a {dtype}")
        return np.array(bits, f"u{dtype.itemsize}").view(f"f{dtype.itemsize}").item()
    if dtype.kind == "i":
        for printed in width, 32, 64:  # printf("%x") shows a negative int8 as ffffff85
            if printed >= width and 2**printed - 2 ** (width - 1) <= bits < 2**printed:
                return bits - 2**printed
    return bits
