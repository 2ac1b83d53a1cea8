"""Find what each output of any function depends on: change one input, and see which outputs move.

A zero weight or a saturated output would hide a dependency, so the same probes run on several
sets of data, and whatever moves in any of them counts.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from dlref.core.checks import Array

Arrays = dict[str, Array]
Function = Callable[[Arrays], Array]  # from the named inputs to all outputs, as one flat array


def dependencies(function: Function, given: Mapping[str, Array]) -> Arrays:
    """For each input, a boolean matrix (output cell, input cell): True where one reads the other.

    >>> reads = dependencies(lambda arrays: np.diff(arrays["x"]), {"x": np.array([5, 5, 5])})
    >>> reads["x"].astype(int).tolist()
    [[1, 1, 0], [0, 1, 1]]
    """
    expected = _call(function, given)
    if expected is None or _moved(expected, _call(function, given)).any():
        raise ValueError("the function gives different results for the same arguments")
    reads = {name: np.zeros((expected.size, array.size), bool) for name, array in given.items()}
    for arrays, names in _trials(given):
        before = _call(function, arrays)
        if before is None or before.shape != expected.shape:
            continue
        for name in names:
            for cell in range(arrays[name].size):
                for value in _extremes(arrays[name]):
                    changed = arrays[name].copy()
                    changed.flat[cell] = value
                    reads[name][:, cell] |= _moved(
                        before, _call(function, {**arrays, name: changed})
                    )
    return reads


def _trials(given: Mapping[str, Array]) -> Iterator[tuple[Arrays, list[str]]]:
    """Sets of data, each with the names of the inputs to probe in it."""
    first, *others = given
    rng = np.random.default_rng(0)
    busy = {name: rng.integers(1, 4, x.shape).astype(x.dtype) for name, x in given.items()}
    yield dict(given), list(given)
    yield busy, list(given)
    # With the rest at zero, no clipped output is already at its upper limit.
    yield {**busy, first: np.zeros_like(given[first])}, [first]
    for name in others:
        yield {**busy, name: np.zeros_like(given[name])}, [name]


def _extremes(array: Array) -> tuple[Any, Any]:
    """Values beyond all the others, so that they win a maximum or a minimum."""
    if array.dtype.kind == "b":
        return False, True
    reach = float(np.abs(array[np.isfinite(array)], dtype=float).max(initial=0)) + 21
    if array.dtype.kind == "f":
        reach = min(reach, float(np.finfo(array.dtype).max))
        return -reach, reach
    return max(-int(reach), np.iinfo(array.dtype).min), min(int(reach), np.iinfo(array.dtype).max)


def _call(function: Function, arrays: Mapping[str, Array]) -> Array | None:
    """The result on copies of the arrays, or None if the function refuses this made-up data."""
    try:
        with np.errstate(all="ignore"):
            return function({name: array.copy() for name, array in arrays.items()})
    except Exception:
        return None


def _moved(before: Array, after: Array | None) -> Array:
    if after is None or after.shape != before.shape:
        return np.zeros(before.shape, bool)
    if after.dtype.kind != "f":
        return np.asarray(before != after)
    # Rounding noise, as from an FFT, touches every output and is no dependency.
    largest = np.abs(after[np.isfinite(after)]).max(initial=0)
    noise = 4 * np.finfo(after.dtype).eps * largest
    return np.asarray(~np.isclose(before, after, rtol=0, atol=noise, equal_nan=True))
