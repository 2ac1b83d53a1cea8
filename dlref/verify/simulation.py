"""Run a `Device`, for every output pixel or for only a few.

A few pixels are enough to rule out nearly every wrong guess, which is what makes it cheap to try
thousands. Results are (pixel, channel) matrices of float64, exact for integers below 2**53.
"""

import math
from typing import Any

import numpy as np

from dlref.core import rounding
from dlref.core.checks import Array, Shape
from dlref.core.memory import TILE_CELLS
from dlref.ops.filters import scale_down
from dlref.ops.padding import MODES, pad, source_index
from dlref.ops.requantization import round_product
from dlref.verify.device import Device

SUM_FIELDS = Device._fields.index("carry")  # `sums` depends on the fields before this one


def result_shape(d: Device) -> Shape:
    """The shape of the result before it is stored, with the channels last."""
    if d.op == "pad":
        return tuple(size + sum(sides) for size, sides in zip(d.x.shape, d.pads, strict=True))
    if not has_window(d):
        return d.shape
    if d.op == "im2col":
        return len(d.x), math.prod(d.output), d.shape[-1]
    if d.op == "rows":
        return len(d.x), math.prod(d.output), d.shape[1], d.shape[3]
    return len(d.x), *d.output, d.x.shape[3] if d.op == "filter" else d.shape[3]


def has_window(d: Device) -> bool:
    """Whether each output pixel is computed from one window of the input."""
    return "window" in d.traits or d.op == "mean"


def pixel_count(d: Device) -> int:
    """How many rows the (pixel, channel) result has."""
    return len(d.x) * math.prod(d.output) if has_window(d) else math.prod(result_shape(d)[:-1])


def run(d: Device) -> Array:
    """The whole result, in `result_shape`."""
    count = pixel_count(d)
    step = (
        max(4 * TILE_CELLS // (math.prod(d.kernel) * d.x.shape[-1]), 1) if has_window(d) else count
    )
    parts = [sums(d, np.arange(at, min(at + step, count))) for at in range(0, count, step)]
    totals, divisors = (np.concatenate(each) for each in zip(*parts, strict=True))
    return finish(d, totals, divisors).reshape(result_shape(d))


@np.errstate(all="ignore")
def term_sizes(right: Device) -> Array:
    """For each float sum, the total size of its terms, which bounds its rounding error."""
    if right.dtype.kind != "f" or "sums" not in right.traits:
        return np.zeros(())
    positive = right._replace(x=np.abs(right.x), w=np.abs(right.w), bias=np.abs(right.bias))
    return np.nan_to_num(run(positive), posinf=0).reshape(right.shape)


def sums(d: Device, pixels: Array, units: int | None = None) -> tuple[Array, Array]:
    """For these output pixels: the values before the output stage, and a mean's divisors.

    A dense layer leaves out the products of all but its first `units` outputs.
    """
    ones = np.ones((len(pixels), 1), np.int64)
    if d.op == "dense":
        rows = d.x.reshape(len(d.x), -1)[pixels] - d.input_zero
        products = np.zeros((len(rows), len(d.w)))
        products[:, :units] = rows @ d.w[:units].T
        return products - rows.sum(axis=1, keepdims=True) * d.weight_zero, ones
    if d.op == "add":
        return _add(d, pixels), ones
    if not has_window(d):
        whole = _softmax(d) if d.op == "softmax" else _pad(d) if d.op == "pad" else d.x
        whole = whole.transpose(0, 3, 1, 2) if d.order == "chw" else whole
        return whole.reshape(pixel_count(d), -1)[pixels], ones
    patches, in_y, in_x = _patches(d, pixels)
    return _combine(d, patches), _divisors(d, in_y, in_x) if d.op == "mean" else ones


def _patches(d: Device, pixels: Array) -> tuple[Array, Array, Array]:
    """The cells under each window as (pixel, tap, c), less the zero point, and their positions."""
    _, height, width, channels = d.x.shape
    image, out_y, out_x = np.unravel_index(pixels[:, None, None], (len(d.x), *d.output))
    in_y = out_y * d.stride[0] + (np.arange(d.kernel[0])[:, None] * d.dilation[0] - d.pads[0][0])
    in_x = out_x * d.stride[1] + (np.arange(d.kernel[1]) * d.dilation[1] - d.pads[1][0])
    row, column = source_index(in_y, height, d.border), source_index(in_x, width, d.border)
    address = (image * height + row) * width + column
    cells = d.x.reshape(-1, channels)
    patches = cells.take(address, axis=0, mode="clip") - d.input_zero
    if d.border not in MODES:  # with a bounds test missing, the read may leave the buffer
        patches[(address < 0) | (address >= len(cells))] = np.nan
    if d.border in ("constant", "rows checked"):
        outside = (row < 0) | (row >= height)
        outside = outside | (((column < 0) | (column >= width)) & (d.border == "constant"))
        neutral = -np.inf if d.op == "max" else 0
        patches[outside] = neutral if d.fill is None else float(d.fill) - d.input_zero
    return patches.reshape(len(pixels), -1, channels), in_y, in_x


def _combine(d: Device, patches: Array) -> Array:
    count, taps, channels = patches.shape
    result: Array
    match d.op:
        case "conv":
            by_group = patches.reshape(count, taps, d.groups, -1).transpose(2, 0, 1, 3)
            rows = by_group.reshape(d.groups, count, -1)
            products = rows @ d.w.reshape(d.groups, -1, rows.shape[2]).swapaxes(1, 2)
            result = products.swapaxes(0, 1).reshape(count, -1)
            if np.ndim(d.weight_zero) or d.weight_zero:
                result -= rows.sum(axis=2).T.repeat(len(d.w) // d.groups, axis=1) * d.weight_zero
        case "depthwise":
            weights = d.w.reshape(taps, -1) - d.weight_zero
            result = np.einsum("ptc,tc->pc", _repeated(d, patches, weights.shape[1]), weights)
        case "filter":
            result = d.w.ravel() @ patches
        case "max":
            result = patches.max(axis=1)
            if d.junk:  # a window that holds only padding
                result[result == -np.inf] = np.nan
        case "mean":
            result = patches.sum(axis=1)
        case _:
            if d.op == "rows":
                patches = _repeated(d, patches, channels * d.depth_multiplier).swapaxes(1, 2)
            else:
                patches = patches.swapaxes(1, 2) if d.order == "chw" else patches
                patches = patches.reshape(count, 1, -1)
            if d.bias_value is not None:
                patches = np.dstack([patches, np.full(patches.shape[:2], float(d.bias_value))])
            result = patches.reshape(count, -1)
    return result


def _repeated(d: Device, patches: Array, filters: int) -> Array:
    """For each depthwise filter, the input channel that it reads."""
    channels, each = patches.shape[2], np.arange(filters)
    if filters == channels:
        return patches
    return patches[:, :, each % channels if d.interleaved else each // (filters // channels)]


def _divisors(d: Device, in_y: Array, in_x: Array) -> Array:
    counts = []
    for positions, size, (before, after) in zip((in_y, in_x), d.x.shape[1:3], d.pads, strict=True):
        low, high = {"real": (0, size), "padded": (-before, size + after)}.get(
            d.divisor, (-math.inf, math.inf)
        )
        counts.append(((positions >= low) & (positions < high)).sum(axis=(1, 2)))
    return np.asarray(counts[0] * counts[1])[:, None]


def _pad(d: Device) -> Array:
    return pad(d.x, d.pads, mode=d.border, value=(d.fill or 0) if d.border == "constant" else 0)


def _softmax(d: Device) -> Array:
    x = d.x.astype(d.exp_dtype)
    own = x.max(axis=d.axis, keepdims=True)
    largest = {"own": own, "none": 0, "tensor": own.max(), "from zero": np.maximum(own, 0)}
    powers = np.exp(x - largest[d.largest])
    return np.asarray(powers / powers.sum(d.axis, keepdims=True) if d.normalised else powers, float)


def _add(d: Device, pixels: Array) -> Array:
    """Both operands over one power of two. These sums need int64: float64 would round them."""
    a, b = (np.broadcast_to(v, d.shape).reshape(pixel_count(d), -1)[pixels] for v in (d.x, d.w))
    a, b = (a - d.input_zero).astype(np.int64), (b - d.weight_zero).astype(np.int64)
    return np.asarray(a * d.factors[0] + b * d.factors[1])


def finish(d: Device, totals: Array, divisors: Array) -> Array:
    """The output stage: bias, accumulator, scaling, zero point, clamp and cast."""
    if d.carry:
        totals = np.cumsum(totals, axis=1 if d.carry == "pixel" else None).reshape(totals.shape)
    if d.op != "add":
        totals = _wrapped(totals + d.bias, d.accumulator) + d.late_bias
    if d.rounding:
        unknown = np.isnan(totals) | (divisors == 0) if d.junk or d.op == "mean" else None
        values = _scaled(d, totals.astype(np.int64), np.maximum(divisors, 1)).astype(float)
        if unknown is not None:
            values[unknown] = np.nan
    else:
        values = totals / divisors
    values = np.minimum(np.maximum(values + d.output_zero, d.clamp[0]), d.clamp[1])
    return _wrapped(values, d.wraps_to)


def _wrapped(values: Array, dtype: str) -> Array:
    if not dtype:
        return values
    return np.where(np.isnan(values), np.nan, rounding.wrap(values.astype(np.int64), dtype))


def _scaled(d: Device, totals: Array, divisors: Any) -> Array:
    if "scaled" in d.traits:
        return _shifted(totals * d.multiplier, d.right_shift, d.rounding)
    divisors = divisors * d.scale
    if d.rounding == "float_reciprocal":
        if d.op == "filter":
            return scale_down(totals, d.scale, d.rounding)
        return np.asarray(np.trunc(np.float32(totals) * (1 / np.float32(divisors))))
    if d.rounding == "add half":
        return rounding.divide(totals + divisors // 2, divisors, "toward_zero")
    return rounding.divide(totals, divisors, d.rounding)


def _shifted(product: Array, right_shift: Any, rule: str) -> Array:
    if rule == "add half":
        bits = np.minimum(31 + right_shift, 62)
        return rounding.shift_right(product + (1 << bits >> 1), bits, "toward_zero")
    if " then " in rule:
        first, second = rule.split(" then ")
        high_half = rounding.shift_right(product, 31 + np.minimum(right_shift, 0), first)
        return rounding.shift_right(high_half, np.maximum(right_shift, 0), second)
    return round_product(product, right_shift, rule)


def addresses(d: Device) -> Array:
    """For each cell of the result, its position in the output buffer."""
    shape = result_shape(d)
    axes = list(range(len(shape)))
    if d.op == "rows" and d.stored == "in order":
        axes = [0, 2, 1, 3]
    elif d.stored == "channels first" and d.op != "rows" and len(shape) > 1:
        axes.insert(1 if len(shape) == 4 or d.op == "im2col" else 0, axes.pop())
    elif d.stored == "columns first" and len(shape) == 4:
        axes = [0, 2, 1, 3]
    positions = np.arange(math.prod(shape)).reshape([shape[axis] for axis in axes])
    positions = positions + positions // stored_row(d) * d.gap
    return positions.transpose(np.argsort(axes))


def stored_row(d: Device) -> int:
    """How many items one row of the output buffer holds."""
    shape = result_shape(d)
    if d.stored == "channels first" and len(shape) == 4:
        return shape[2]
    return shape[-1] if d.op in ("im2col", "rows") else row_items(shape)


def row_items(shape: Shape) -> int:
    """A row is the last two axes, (w, c), or the last axis of a matrix."""
    return math.prod(shape[-2:] if len(shape) > 2 else shape[-1:])
