"""The vocabulary of the catalogue: small functions that say how a mistake changes a `Device`.

A change is a dict of new field values. A list holds the forms that one mistake can take, and None
means that for this call it is no mistake at all.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.core.window import output_size
from dlref.verify.device import Device, NoWindow, plan
from dlref.verify.simulation import row_items, stored_row

Change = dict[str, Any]
Forms = Change | list[Change] | None


def instead(d: Device, **change: Any) -> Forms:
    """A convention other than the call's own."""
    return None if all(getattr(d, name) == value for name, value in change.items()) else change


# Reading a buffer.


def read_as(values: Array, axes: Iterable[int]) -> Array:
    """What a kernel sees if it indexes this buffer as though its axes were in another order.

    >>> read_as(np.array([[1, 2, 3], [4, 5, 6]]), (1, 0)).tolist()
    [[1, 3, 5], [2, 4, 6]]
    """
    order = list(axes)
    seen = values.reshape([values.shape[axis] for axis in order]).transpose(np.argsort(order))
    return np.ascontiguousarray(seen)


def stored_as(values: Array, axes: Iterable[int]) -> Array:
    """What a right kernel sees if the buffer was filled with its axes in another order.

    >>> stored_as(np.array([[1, 2, 3], [4, 5, 6]]), (1, 0)).tolist()
    [[1, 4, 2], [5, 3, 6]]
    """
    return values.transpose(list(axes)).reshape(values.shape)


def weights(misread: Callable[..., Array], axes: Iterable[int], d: Device) -> Change:
    """The weights through `read_as` or `stored_as`."""
    return {"w": misread(d.w, axes)}


def channels_first(d: Device) -> list[int]:
    """The input's axes in NCHW order, or the nearest thing to it at another rank."""
    axes, lead = list(range(d.x.ndim)), int(d.x.ndim > 3 or d.op == "dense")
    return axes[:lead] + axes[lead:][-1:] + axes[lead:-1]


def other_sign(values: Array) -> Array:
    """int8 bytes read as uint8, or the reverse. Values that are not bytes stay as they are."""
    low, high = values.min(), values.max()
    if low >= -128 and high <= 127:
        return np.asarray(values + 256.0 * (values < 0))
    return np.asarray(values - 256.0 * (values > 127)) if low >= 0 and high <= 255 else values


def input_sign(d: Device) -> list[Change]:
    """The input with the other sign. A pool has no need to saturate, so it may just cast."""
    misread = {"x": other_sign(d.x)}
    if d.op not in ("max", "mean") or "bytes_out" not in d.traits:
        return [misread]
    unclamped = misread | {"clamp": (-math.inf, math.inf)}
    return [misread, unclamped, unclamped | {"wraps_to": d.dtype.name}]


def as_int8(values: Any) -> Any:
    """The low eight bits, with a sign."""
    return (values + 128) % 256 - 128


def aligned_gaps(items: int) -> list[int]:
    """The gaps that round a run of `items` up to a multiple of 4, 8, 16, 32 or 64.

    >>> aligned_gaps(21)
    [3, 11, 43]
    """
    return sorted({-items % alignment for alignment in (4, 8, 16, 32, 64)} - {0})


def likely_gaps(items: int, channels: int) -> list[int]:
    """Aligned gaps, a few spare items or pixels, and a width that is rounded up."""
    pixels = [1, 2, 3, 4, *aligned_gaps(items // channels)]
    gaps = [*aligned_gaps(items), *range(1, 9), 12, 16, 32, 64, *(n * channels for n in pixels)]
    return list(dict.fromkeys(gaps))


def gaps_read(d: Device, run: int, gaps: Iterable[int], fill: float = 0) -> list[Change]:
    """The input as a kernel sees it that takes the gap after every `run` items for data."""
    forms = []
    for gap in gaps:
        count = -(-d.x.size // (run + gap))  # the runs that the kernel reaches
        buffer = np.full((count, run + gap), fill, float)
        buffer[:, :run] = d.x.reshape(-1, run)[:count]
        seen = buffer.ravel()[: d.x.size].reshape(d.x.shape)
        forms.append({"x": seen, "junk": math.isnan(fill), "gap_items": gap})
    return forms


def row_gaps_read(d: Device, *, aligned: bool) -> list[Change]:
    """Rows with a gap of zeros that aligns them; or else with any likely gap, holding anything."""
    row = row_items(d.x.shape)
    if aligned:
        return gaps_read(d, row, aligned_gaps(row))
    gaps = likely_gaps(row, d.x.shape[-1] if d.x.ndim > 2 else 1)
    unaligned = [gap for gap in gaps if gap not in aligned_gaps(row)]
    return gaps_read(d, row, unaligned) + gaps_read(d, row, gaps, np.nan)


def plane_gaps_read(d: Device) -> list[Change]:
    """A gap after each image, or after each channel of a planar buffer."""
    if d.x.ndim != 4:
        return []
    image, plane = d.x[0].size, d.x[0, :, :, 0].size
    forms = gaps_read(d, image, likely_gaps(image, 1)) if len(d.x) > 1 else []
    planar = d._replace(x=np.ascontiguousarray(d.x.transpose(0, 3, 1, 2)))
    for form in gaps_read(planar, plane, likely_gaps(plane, 1)) if d.x.shape[3] > 1 else []:
        forms.append(form | {"x": np.ascontiguousarray(form["x"].transpose(0, 2, 3, 1))})
    return forms


def rows_apart(d: Device, pitches: Iterable[int]) -> list[Change]:
    """The input as a kernel sees it that steps from row to row by the wrong number of items."""
    row, forms = row_items(d.x.shape), []
    for pitch in pitches:
        address = np.arange(d.x.size // row)[:, None] * pitch + np.arange(row)
        seen = np.where(address < d.x.size, d.x.take(address, mode="clip"), np.nan)
        junk = bool(address.max() >= d.x.size)
        forms.append({"x": seen.reshape(d.x.shape), "junk": junk, "gap_items": pitch - row})
    return forms


def gaps_skipped(d: Device) -> list[Change]:
    """Packed rows, read as though they were aligned or as wide as the padded input."""
    row = row_items(d.x.shape)
    gaps = {*aligned_gaps(row), sum(d.pads[1]) * d.x.shape[3]} - {0}
    return rows_apart(d, [row + gap for gap in sorted(gaps)])


def height_for_width(d: Device) -> list[Change]:
    """The index y * height + x, or x * height + y, in place of y * width + x."""
    (form,) = rows_apart(d, [d.x.shape[1] * d.x.shape[3]])
    return [{"x": form["x"], "junk": form["junk"]}, {"x": read_as(d.x, (0, 2, 1, 3))}]


def gaps_written(d: Device) -> list[Change]:
    """An output whose rows lie further apart than their length."""
    row = stored_row(d)
    gaps = [*aligned_gaps(row), 1, 2, 4, *([d.shape[-1]] if len(d.shape) == 4 else [])]
    return [{"gap": gap, "gap_items": gap} for gap in dict.fromkeys(gaps)]


def without_tail(d: Device) -> list[Change]:
    """Weights as a loop sees them that takes 2, 4, 8 or 16 items a step and forgets the rest."""
    forms = []
    for run in dict.fromkeys([d.w.shape[-1], d.w[0].size]):
        for kept in sorted({run - run % step for step in (2, 4, 8, 16)} - {0, run}):
            zero = np.reshape(d.weight_zero, (-1, 1, 1))
            w = np.where(np.arange(run) < kept, d.w.reshape(len(d.w), -1, run), zero)
            forms.append({"w": w.reshape(d.w.shape)})
    return forms


# Moving the window.


def moved(d: Device, **change: Any) -> list[Change]:
    """A change to the window: in the loops alone, or in the padding and output size as well."""
    try:
        window = plan(d._replace(**change))
    except NoWindow:  # no window fits, so the sizes cannot have followed
        return [change]
    forms = [change]
    if window.pads != d.pads:
        forms.append(change | {"pads": window.pads})
    if window.output != d.output:
        forms.append(change | {"pads": window.pads, "output": window.output})
    return forms


def padded(d: Device, sides: Iterable[Iterable[int]]) -> list[Change]:
    """Other (before, after) pads, with the output size as it was or as they make it."""
    pads = tuple(map(tuple, sides))
    return [{"pads": pads}] if d.op == "pad" else moved(d, padding=pads, pads=pads)


def resized(d: Device, **change: Any) -> list[Change]:
    """A change that shows only in the size of the output."""
    return moved(d, **change)[1:]


def fixed_pads(d: Device, less: int) -> list[Change]:
    """(k - less) // 2 cells on every side, with k the kernel's size or its dilated span."""
    halves = ([(k - less) // 2 for k in sizes] for sizes in (spans(d), d.kernel))
    return [form for half in halves for form in padded(d, zip(half, half, strict=True))]


def spans(d: Device) -> list[int]:
    """How far the dilated kernel reaches on each axis."""
    return [(k - 1) * step + 1 for k, step in zip(d.kernel, d.dilation, strict=True)]


def undilated_pads(d: Device) -> list[Change]:
    """The pads that the same kernel would need with no dilation."""
    if isinstance(d.padding, str):
        return padded(d, plan(d._replace(dilation=(1, 1))).pads)
    return padded(
        d, ([side // n for side in sides] for sides, n in zip(d.pads, d.dilation, strict=True))
    )


def every_ceil_window(d: Device) -> Change:
    """Ceil mode that keeps a last window even if it starts in the trailing padding."""
    axes = zip(d.x.shape[1:3], spans(d), d.stride, d.pads, strict=True)
    output = tuple(output_size(n + s - 1, span, s, pads, False) for n, span, s, pads in axes)
    usual = plan(d._replace(ceil_mode=True)).output
    return {} if output == usual else {"output": output, "junk": True}


def floored_same(d: Device) -> Change:
    """size // stride outputs, where SAME has ceil(size / stride)."""
    output = tuple(n // s for n, s in zip(d.x.shape[1:3], d.stride, strict=True))
    return {"output": output} if str(d.padding).startswith("same") and min(output) else {}


def kernel_turned(d: Device, **change: Any) -> list[Change]:
    """kh and kw exchanged: in the weights' index, in the loops' bounds, or in both."""
    turned = {"kernel": d.kernel[::-1], **change}
    if "weights" not in d.traits:
        return moved(d, **turned)
    transposed = d.w.swapaxes(1, 2)
    forms = moved(d, w=np.ascontiguousarray(transposed), **turned)
    if d.kernel[0] != d.kernel[1]:
        forms += moved(d, w=d.w.reshape(transposed.shape), **turned)
        for misread in read_as, stored_as:
            forms += moved(d, w=misread(d.w, (0, 2, 1, 3)), **change)
    return forms


def all_turned(d: Device) -> list[Change]:
    """Strides, dilations and pads all exchanged, with the kernel or without it."""
    turned = {name: getattr(d, name)[::-1] for name in ("stride", "dilation", "pads")}
    if sum(pair[0] != pair[1] for pair in (d.kernel, *turned.values())) < 2:
        return []  # that is only one exchange, which has an entry of its own
    turned["padding"] = d.padding if isinstance(d.padding, str) else d.pads[::-1]
    return moved(d, **turned) + kernel_turned(d, **turned)


def dilated_twice(d: Device) -> list[Change]:
    """Taps that are dilation * dilation cells apart."""
    return moved(d, dilation=(d.dilation[0] ** 2, d.dilation[1] ** 2))


def exchanged_pads(d: Device) -> list[Change]:
    """The pads of the height and of the width, each on the other's axis."""
    pads, first = list(d.pads), int(len(d.pads) > 3)
    pads[first : first + 2] = pads[first : first + 2][::-1]
    return padded(d, pads)


def border(d: Device, mode: str) -> Forms:
    """Padding that repeats real cells. A mean then divides by the whole window."""
    return None if d.border == mode else {"border": mode, "divisor": "kernel"}


def unchecked(d: Device) -> list[Change]:
    """Reads with no test of the column, or with no test at all."""
    return [{"border": "rows checked", "junk": True}, {"border": "unchecked", "junk": True}]


def filled(d: Device, value: float) -> Change:
    """Padding that holds this value, as it would lie in the input's buffer."""
    usual = d.input_zero if d.fill is None and d.op != "max" else d.fill
    if d.border == "constant" and value == usual:
        return {}
    return {"border": "constant", "fill": value}


# Integer arithmetic.


def input_zero(d: Device, zero: int) -> list[Change]:
    """Another zero point, with the padding skipped or still holding the right one."""
    if zero == d.input_zero:
        return []
    holds = [{"input_zero": zero, "fill": d.input_zero}] if "window" in d.traits else []
    return [{"input_zero": zero}, *holds]


def bias_in_loop(d: Device) -> list[Change]:
    """The bias added once for each input channel, kernel row, tap or product."""
    channels, taps = 1 if d.op == "depthwise" else d.w.shape[-1], math.prod(d.kernel)
    times = {channels, d.kernel[0], taps, taps * channels} - {1, 2}
    return [{"bias": d.bias * count} for count in sorted(times)]


def first_for_all(values: Any) -> Any:
    """A per-channel vector, as a kernel sees it that forgets the index."""
    return np.full_like(values, np.ravel(values)[0])


def one_scale(d: Device) -> list[Change]:
    """The first channel's multiplier and shift for every channel, or only one of the two."""
    both = {name: first_for_all(getattr(d, name)) for name in ("multiplier", "right_shift")}
    return [both, *({name: value} for name, value in both.items())]


def relu(d: Device) -> list[Change]:
    """A floor at the real zero, or at the integer 0."""
    floors = dict.fromkeys([int(np.min(d.output_zero)), 0])
    return [{"clamp": (max(floor, d.clamp[0]), d.clamp[1])} for floor in floors]


def narrow_sums(d: Device, *dtypes: str) -> list[Change]:
    """A narrow accumulator that starts from the bias, or has it added once it is widened."""
    late = {"bias": 0.0, "late_bias": d.bias}
    return [
        {"accumulator": t, **form} for t in dtypes for form in [{}, late][: 1 + np.ndim(d.bias)]
    ]


def unclamped(d: Device) -> list[Change]:
    """A cast in place of saturation, with the clamp gone or only its activation's floor left."""
    floors = [-math.inf] + [d.clamp[0]] * (d.clamp[0] > np.iinfo(d.dtype).min)
    return [{"clamp": (floor, math.inf), "wraps_to": d.dtype.name} for floor in floors]


def limits(dtype: Any) -> tuple[int, int]:
    """The lowest and the highest value of an integer type."""
    return np.iinfo(dtype).min, np.iinfo(dtype).max
