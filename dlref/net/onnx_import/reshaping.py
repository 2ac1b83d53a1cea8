"""The operators that renumber axes. Most uses of them move no value."""

import math
from collections.abc import Sequence
from typing import Any

import dlref
from dlref.core import checks
from dlref.core.checks import Shape
from dlref.net.onnx_import import functions
from dlref.net.onnx_import.builder import NHWC, Builder, Tensor, constant, integers, plain


def identity(b: Builder, x: Tensor) -> Tensor:
    return x


def dropout(
    b: Builder, x: Tensor, ratio: Any = None, training_mode: Any = False, *, seed: int = 0
) -> Tensor:
    if constant(training_mode, "training_mode").any():
        raise ValueError("it is in training mode; export the model for inference")
    return x


def transpose(b: Builder, x: Tensor, *, perm: Sequence[int] = ()) -> Tensor:
    """The same data, with its axes renumbered: the old axis perm[i] becomes axis i."""
    perm = perm or range(x.ndim)[::-1]
    if sorted(perm) != list(range(x.ndim)):
        raise ValueError(f"perm {perm} must name each axis of {x.shape} once")
    return Tensor(x.data, tuple(perm.index(axis) for axis in x.order))


def reshape(b: Builder, x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    sizes = wanted = integers(shape, "the shape")
    if not allowzero:  # a 0 keeps the size that the axis had
        sizes = [size or x.shape[checks.axis(axis, x.shape)] for axis, size in enumerate(sizes)]
    if sizes.count(-1) == 1 and (others := -math.prod(sizes)):
        sizes = [math.prod(x.shape) // others if size == -1 else size for size in sizes]
    if min(sizes, default=0) < 0 or math.prod(sizes) != math.prod(x.shape):
        raise ValueError(f"the input {x.shape} cannot take the shape {wanted}")
    return reshaped(b, x, tuple(sizes))


def flatten(b: Builder, x: Tensor, *, axis: int = 1) -> Tensor:
    checks.integer(axis, "axis", -x.ndim, x.ndim)
    return reshaped(b, x, (math.prod(x.shape[:axis]), math.prod(x.shape[axis:])))


def squeeze(b: Builder, x: Tensor, axes: Any = None) -> Tensor:
    ones = {axis for axis, size in enumerate(x.shape) if size == 1}
    gone = {checks.axis(axis, x.shape) for axis in integers(axes, "axes")}
    if not gone <= ones or (axes is not None and not gone):
        raise ValueError(f"axes {sorted(gone)} must be some axes of length 1 in {x.shape}")
    return reshaped(b, x, tuple(n for a, n in enumerate(x.shape) if a not in (gone or ones)))


def unsqueeze(b: Builder, x: Tensor, axes: Any) -> Tensor:
    given, sizes = integers(axes, "axes"), list(x.shape)
    for axis in sorted(checks.axis(axis, x.shape + (1,) * len(given)) for axis in given):
        sizes.insert(axis, 1)
    return reshaped(b, x, tuple(sizes))


def reshaped(b: Builder, x: Tensor, shape: Shape) -> Tensor:
    """x under another shape, converted first only if axes that merge are out of order in memory.

    The old and the new axes fall into groups with equal products: from (2, 6, 5) to (2, 2, 3, 5),
    the 6 pairs with (2, 3). Each group can stay where it lies, so NHWC survives a channel shuffle.
    """
    if shape == x.shape:
        return x
    if x.is_constant:
        return plain(constant(x, "x").reshape(shape))
    if x.order == NHWC and shape == (x.shape[0], math.prod(x.shape[1:])) and 0 not in shape:
        return plain(b.call(dlref.flatten, x.data, order="hwc" if x.lies_as(range(4)) else "chw"))
    old, new = ([math.prod(s[:axis]) for axis in range(len(s) + 1)] for s in (x.shape, shape))
    starts = set(old) & set(new) if old[-1] else {0}

    def group(cells_before: int) -> int:
        return max(start for start in starts if start <= cells_before)

    lying = [group(old[axis]) for axis in x.order if x.shape[axis] != 1] + [group(old[-1])]

    def order(sizes: Shape, before: list[int]) -> tuple[int, ...]:
        places = [lying.index(group(cells)) for cells in before]
        places[0] = -1 if sizes[:1] == (1,) else places[0]  # a batch of one stays in front
        return tuple(sorted(range(len(sizes)), key=lambda axis: places[axis]))

    source, target = order(x.shape, old), order(shape, new)
    data = x.data if x.lies_as(source) else b.stored(x, source)
    return Tensor(b.call(functions.reshape, data, tuple(shape[axis] for axis in target)), target)
