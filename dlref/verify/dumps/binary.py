"""Read `.npy` files and raw bytes. Nothing is ever unpickled."""

import io
import math
import re
import tokenize
from pathlib import PurePath

import numpy as np
from numpy.lib import format as npy

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.dtypes import DType
from dlref.verify.dumps.numerals import convert

RAW_SUFFIXES = (".bin", ".raw")
TEXT_SUFFIXES = (".txt", ".log", ".csv", ".tsv", ".json", ".h", ".hpp", ".c", ".cc", ".cpp", ".inc")
NOT_PLAIN_TEXT = re.compile(rb"[^\t-\r\x1b -~]")
BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")


def is_binary(name: str, content: bytes, count: int | None, dtype: DType | None) -> bool:
    """By its first bytes, by its suffix, or by having just the right size and not being text."""
    suffix = PurePath(name).suffix.lower()
    if content.startswith(npy.MAGIC_PREFIX) or suffix in RAW_SUFFIXES:
        return True
    if content.startswith(b"PK\x03\x04") or suffix in (".npy", ".pkl", ".pt", ".pth"):
        raise ValueError(
            "it is an archive, a pickle or a damaged .npy file. Save the one tensor with np.save"
        )
    if suffix in TEXT_SUFFIXES or count is None or dtype is None:
        return False
    is_text = content.startswith(BYTE_ORDER_MARKS) or not NOT_PLAIN_TEXT.search(content)
    return len(content) == count * dtype.itemsize and not is_text


def read(content: bytes, count: int | None, dtype: DType | None) -> Array:
    """The array in an `.npy` file, or else the bytes as a flat array."""
    if not content.startswith(npy.MAGIC_PREFIX):
        return read_raw(content, count, dtype)
    values = _read_npy(content)
    return convert(values, values.dtype if dtype is None else dtype)


def read_raw(content: bytes, count: int | None, dtype: DType | None) -> Array:
    """Bytes as values: little-endian, unless the dtype says otherwise, as ">i2" does.

    >>> read_raw(b"\\x01\\x02", 1, np.dtype("int16")).tolist()
    [513]
    """
    if dtype is None:
        raise ValueError("raw bytes do not say what they hold, so give the dtype")
    needed = len(content) // dtype.itemsize if count is None else count
    if len(content) != needed * dtype.itemsize:
        raise ValueError(
            f"it has {len(content):,} bytes, but {needed:,} values of {dtype} "
            f"take {needed * dtype.itemsize:,}"
        )
    order = dtype if dtype.byteorder == ">" else dtype.newbyteorder("<")
    return np.frombuffer(content, order).astype(checks.native(dtype))


def _read_npy(content: bytes) -> Array:
    """Unlike `np.load`, this believes the header's size only if the bytes are there."""
    file = io.BytesIO(content)
    try:
        is_first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(file)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError):
        raise ValueError("its .npy header is damaged") from None
    if dtype.kind not in "iuf":
        raise ValueError(f"it holds {dtype}, not integers or floats. Pickles are never loaded")
    size, needed = len(content) - file.tell(), math.prod(shape) * dtype.itemsize
    if size != needed:
        raise ValueError(f"it has {size:,} bytes of data, but {shape} of {dtype} take {needed:,}")
    values = np.frombuffer(content, dtype, offset=file.tell())
    return values.reshape(shape, order="F" if is_fortran else "C")
