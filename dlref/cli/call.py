"""Turn the parsed options into the arguments of a call, reading each dump that they name."""

import argparse
import math
from typing import Any

import numpy as np

from dlref.cli.options import PER_CHANNEL, SETTINGS, TENSORS, flag, numbers, parameters
from dlref.core import checks
from dlref.core.checks import Array
from dlref.verify import Vectors, c_vectors, read_dump
from dlref.verify.vectors import MOST_VALUES


def read_call(options: argparse.Namespace, *, needs_values: bool = True) -> dict[str, Any]:
    """The arguments by name. Unless it `needs_values`, a shape may stand in for a dump."""
    arguments = {}
    for parameter in parameters(options.function):
        name = parameter.name
        with checks.blaming(flag(name)):
            value = _tensor(options, name, needs_values) if name in TENSORS else _set(options, name)
        if value is not None:
            arguments[name] = value
        elif parameter.default is parameter.empty:
            is_data = needs_values or name == "matrix"
            raise ValueError(f"{flag(name)}{'' if is_data else '-shape'} is required")
    return arguments


def run_call(options: argparse.Namespace, arguments: dict[str, Any]) -> Array:
    """The right result. If the call is refused, a dump with no shape is the likeliest cause."""
    try:
        return np.asarray(options.function(**arguments))
    except ValueError as error:
        flat = [
            f"{flag(name)}-shape"
            for name in arguments
            if name in TENSORS.keys() - {"bias"}
            and arguments[name].ndim == 1
            and not getattr(options, f"{name}_shape")
        ]
        hint = f". Give {' and '.join(flat)}" if flat else ""
        raise ValueError(f"{error}{hint}") from None


def read_vectors(options: argparse.Namespace) -> Vectors:
    """The test vectors of the call, or those of the other call that --offer picks."""
    arguments = read_call(options, needs_values=False)
    run_call(options, arguments)
    vectors = c_vectors(options.function, **arguments)
    if options.offer is None:
        return vectors
    if not vectors.offers:
        raise ValueError("--offer: this call has no offers")
    return vectors.offers[checks.integer(options.offer, "--offer", 0, len(vectors.offers) - 1)]


def _tensor(options: argparse.Namespace, name: str, needs_values: bool) -> Array | None:
    dump, words, dtype, tag = (
        getattr(options, name + part) for part in ("", "_shape", "_dtype", "_tag")
    )
    shape = words and checks.dimensions(numbers(words), "the shape")
    usual = _usual_dtype(options.function.__name__, name)
    if dump is not None:
        values = read_dump(dump, shape, dtype=dtype, tag=tag)
        if usual and not dtype and values.dtype == np.int64:  # integers of no stated type
            return read_dump(dump, shape, dtype=usual, tag=tag)
        return values
    if not (shape or dtype or tag):
        return None
    if needs_values or name == "matrix":
        raise ValueError("name the dump that holds the values")
    if not shape or math.prod(shape) > MOST_VALUES:
        raise ValueError(f"give a shape, of at most {MOST_VALUES:,} values")
    return np.zeros(shape, checks.dtype(dtype or usual or "float32"))


def _usual_dtype(operation: str, name: str) -> str | None:
    if "quantize" in operation:
        return "int32" if name in ("bias", "acc") else "int8"
    return "uint8" if name == "image" else None


def _set(options: argparse.Namespace, name: str) -> Any:
    words = getattr(options, name)
    if not isinstance(words, list):  # a switch, or absent
        return words
    try:
        return SETTINGS[name].parse(words)
    except ValueError:
        if name not in PER_CHANNEL or len(words) > 1:
            raise
    values = read_dump(words[0], dtype="int32", tag=getattr(options, f"{name}_tag"))
    return values.item() if values.size == 1 else values.ravel()
