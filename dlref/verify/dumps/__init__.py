"""Read a tensor as people really save one, and refuse with the cause sooner than guess."""

import math
import os
import re
from itertools import accumulate
from operator import mul
from os import PathLike
from pathlib import Path
from typing import IO, Any

import charset_normalizer
from numpy.typing import DTypeLike

from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.dtypes import DType
from dlref.core.memory import LIMIT_BYTES
from dlref.verify.dumps import binary, c_source, json_text, logs
from dlref.verify.dumps.listing import Listing, require_count
from dlref.verify.dumps.numerals import to_array

Source = str | bytes | PathLike[str] | IO[Any]
TEXT_LIMIT = 64 * 2**20
# Digits, signs and brackets are the same in every 8-bit code page, so one of those is enough.
ENCODINGS = ["utf_8", "latin_1", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
PASTED = re.compile(
    r"[\n\r\t{]|[:=] |(?<!\w)\[[-\s]*+[\d.]|[\d)],|^[-+\d.\se]*+$|^0x[\da-fx\s]++$", re.I
)
MARKUP = re.compile(r"[\x1b␛]\[[\d;?]{0,20}[A-Za-z]|```\w*+")  # colour codes, Markdown's fences
PLAIN = str.maketrans({"−": "-", "…": "...", "\ufeff": None, "\x00": None, "\x1a": None})


def read_dump(
    path: Source, shape: Any = None, *, dtype: DTypeLike | None = None, tag: str | None = None
) -> Array:
    """Read a log, C source, a printout, delimited text, JSON, `.npy` or raw little-endian bytes.

    `path` may also be pasted text, bytes or an open file. `tag` picks the lines of a log, the
    array of a C file, or the key of a JSON object. The values must fill `shape` and fit `dtype`.
    Without those two, the result has the shape and type that the dump states; if it states none,
    it is flat, and int64 or float32.

    >>> read_dump("I (31) boot: 2 cores\\nI (32) conv1: 7, -8, 0x85, 1", (2, 2), dtype="int8",
    ...           tag="conv1").tolist()
    [[7, -8], [-123, 1]]
    """
    wanted = None if shape is None else checks.dimensions(shape, "shape")
    kind = None if dtype is None else checks.dtype(dtype)
    if kind is not None and (kind.kind == "b" or kind.itemsize > 8):
        raise TypeError(f"dtype must be an integer or float type of at most 64 bits, not {kind}")
    if tag is not None and not (isinstance(tag, str) and tag.strip(" :=")):
        raise TypeError(f"tag must be the text that marks the tensor, such as 'conv1', not {tag!r}")
    name, content = _load(path)
    count = None if wanted is None else math.prod(wanted)
    try:
        if isinstance(content, bytes) and binary.is_binary(name, content, count, kind):
            return _reshape(binary.read(content, count, kind), wanted)
        listing = _find_listing(_text(content), tag and tag.strip(" :="), count)
        if listing.is_hex_bytes:
            return _reshape(_hex_bytes(listing, count, kind), wanted)
        require_count(listing, count)
        _require_channels_last(listing, wanted)
        return _reshape(to_array(listing, kind).reshape(listing.shape or -1), wanted)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _load(source: Source) -> tuple[str, str | bytes]:
    """What to call the dump in an error, and its content."""
    if isinstance(source, bytes | bytearray | memoryview):
        return "the bytes", bytes(source)
    if isinstance(source, str) and _is_pasted(source):
        return "the text", source
    if isinstance(source, str | PathLike):
        path = Path(source).expanduser()
        is_tensor_file = path.suffix.lower() in (".npy", *binary.RAW_SUFFIXES)
        if path.stat().st_size > (LIMIT_BYTES if is_tensor_file else TEXT_LIMIT):
            raise ValueError(f"{path} is too large: the limit is 64 MiB, or 4 GiB as .npy or .bin")
        with path.open("rb") as file:
            return str(source), file.read(-1 if path.is_file() else TEXT_LIMIT + 1)
    if not hasattr(source, "read"):
        raise TypeError(f"path must be a path, text, bytes or a file, not {type(source).__name__}")
    return str(getattr(source, "name", "the file")), source.read(TEXT_LIMIT + 1)


def _is_pasted(text: str) -> bool:
    # os.path.exists, unlike Path.exists, is calm about text that is too long to be a name.
    return bool(PASTED.search(text)) and not os.path.exists(text)


def _text(content: str | bytes) -> str:
    """The dump as text, with plain minus signs and line ends, and no colour codes."""
    if len(content) > TEXT_LIMIT:
        raise ValueError("it is over the limit of 64 MiB for text. Save it as .npy or .bin")
    if isinstance(content, bytes):
        # A log full of digits and escapes looks like noise to the detector, so set no threshold.
        decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=math.inf)
        content = str(decoded.best() or "")
    return re.sub(r"\r\n?", "\n", MARKUP.sub("", content.translate(PLAIN)))


def _find_listing(text: str, tag: str | None, count: int | None) -> Listing:
    if not text.strip():
        raise ValueError("it is empty")
    return json_text.find(text, tag) or c_source.find(text, tag) or logs.find(text, tag, count)


def _hex_bytes(listing: Listing, count: int | None, dtype: DType | None) -> Array:
    if count is None:
        require_count(listing, None)
    return binary.read_raw(bytes.fromhex("".join(listing.words)), count, dtype)


def _require_channels_last(listing: Listing, shape: Shape | None) -> None:
    if shape and 1 < listing.channel_blocks == shape[-1] < math.prod(shape):
        raise ValueError(
            f"it is printed channel by channel, but shape {shape} has the channels last. "
            "Read it with the channels first, and use convert_layout"
        )


def _reshape(values: Array, shape: Shape | None) -> Array:
    """The values in the shape asked for, which may merge or split the dump's axes but not mix."""
    if shape is None:
        return values
    if values.size != math.prod(shape):
        raise ValueError(
            f"it holds {values.size:,} values, in shape {values.shape}, "
            f"but shape {shape} needs {math.prod(shape):,}"
        )
    stated, asked = (set(accumulate(sizes, mul, initial=1)) for sizes in (values.shape, shape))
    if values.size and not (stated <= asked or asked <= stated):
        raise ValueError(
            f"it has shape {values.shape}, not {shape}. If its axes are in another order, such as "
            "PyTorch's NCHW, read it in its own shape and use convert_layout"
        )
    return values.reshape(shape)
