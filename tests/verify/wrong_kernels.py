"""Kernels as a firmware engineer writes them, over flat buffers, with mistakes that switch on.

Nothing here uses dlref, so these outputs owe nothing to the catalogue that must explain them. Each
kernel takes a set of `bugs` and then the arguments of its dlref twin, and returns a flat list.
"""

import math
from fractions import Fraction
from itertools import product

import numpy as np


def wrap(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


class Axis:
    """The index arithmetic along the height or the width."""

    def __init__(self, bugs, size, taps, stride, dilation, padding, ceil):
        self.size, self.stride, self.taps = size, stride, taps
        span = (taps - 1) * dilation + 1
        if padding == "same":
            self.count = math.ceil(size / stride)
            reach = taps if "pad without dilation" in bugs else span
            total = max((self.count - 1) * stride + reach - size, 0)
            self.before, self.after = total // 2, total - total // 2
        else:
            self.before, self.after = (0, 0) if padding == "valid" else padding
            rounded = math.ceil if ceil != ("other ceil" in bugs) else math.floor
            self.count = rounded((size + self.before + self.after - span) / stride) + 1
            self.count -= (self.count - 1) * stride >= size + self.before and rounded is math.ceil
        if "spare cell first" in bugs:
            self.before, self.after = self.after, self.before
        if "half kernel" in bugs:
            self.before = self.after = taps // 2
        if "no leading pad" in bugs:
            self.before, self.after = 0, self.before + self.after
        self.step = dilation ** (0 if "no dilation" in bugs else 1 + ("dilation twice" in bugs))

    def at(self, out, tap):
        return out * self.stride + tap * self.step - self.before


def inside(bugs, at, size):
    """The cell to read for a position, or None for the padding."""
    if 0 <= at < size:
        return at
    if "edge" in bugs:
        return 0 if at < 0 else size - 1
    if "mirror" in bugs:
        return -at if at < 0 else 2 * size - 2 - at
    if "symmetric" in bugs:
        return -at - 1 if at < 0 else 2 * size - 1 - at
    return None


def reader(bugs, x):
    """x[n, y, x, c], by way of the buffer."""
    _, height, width, channels = x.shape
    buffer = x.view(np.uint8) if "unsigned input" in bugs else x
    buffer = buffer.view(np.int8) if "signed input" in bugs else buffer
    if "aligned rows" in bugs or "dirty rows" in bugs:
        rows = buffer.reshape(-1, width * channels)
        gap = [(0, 0), (0, -rows.shape[1] % 16)]
        buffer = np.pad(rows, gap, constant_values=85 * ("dirty rows" in bugs))
    if "aligned planes" in bugs:
        buffer = np.pad(buffer.reshape(len(x), -1), [(0, 0), (0, -x[0].size % 64)])
    buffer = (buffer.transpose(0, 3, 1, 2) if "fed nchw" in bugs else buffer).ravel().tolist()

    def read(n, row, column, c):
        if "reads nchw" in bugs:
            return buffer[((n * channels + c) * height + row) * width + column]
        return buffer[((n * height + row) * width + column) * channels + c]

    return read


def slide(bugs, x, kernel, outputs, cell, stride=1, dilation=1, padding="valid", ceil_mode=False):
    """Call cell(out channel, taps) for each output. A tap is (y, x, pixel or None, is counted)."""
    stride, dilation = (np.broadcast_to(v, 2).tolist() for v in (stride, dilation))
    pads = [padding] * 2 if isinstance(padding, str) else list(padding)
    for name, pair in ("strides", stride), ("dilations", dilation), ("pads", pads):
        if f"{name} swapped" in bugs:
            pair.reverse()
    kernel = kernel[::-1] if "kernel swapped" in bugs else kernel
    rows, columns = (
        Axis(bugs, *each, ceil_mode)
        for each in zip(x.shape[1:3], kernel, stride, dilation, pads, strict=True)
    )
    read, out = reader(bugs, x), {}
    for n, out_y, out_x in product(range(len(x)), range(rows.count), range(columns.count)):
        taps = []
        for tap_y, tap_x in product(range(rows.taps), range(columns.taps)):
            at_y, at_x = rows.at(out_y, tap_y), columns.at(out_x, tap_x)
            y, col = inside(bugs, at_y, rows.size), inside(bugs, at_x, columns.size)
            pixel = None if None in (y, col) else [read(n, y, col, c) for c in range(x.shape[3])]
            counted = at_y < rows.size + rows.after and at_x < columns.size + columns.after
            flipped = rows.taps - 1 - tap_y, columns.taps - 1 - tap_x
            taps.append((*(flipped if "flip" in bugs else (tap_y, tap_x)), pixel, counted))
        for c in range(outputs):
            out[(n, c, out_y, out_x) if "writes nchw" in bugs else (n, out_y, out_x, c)] = cell(
                c, taps
            )
    return [out[index] for index in sorted(out)]


def finish(bugs, total, c, bias, multiplier=None, right_shift=None, output_zero=0):
    if bias is not None:
        total += bias[c].item() * (0 if "no bias" in bugs else 1 + ("bias twice" in bugs))
    total = wrap(total, 16) if "int16 sum" in bugs else total
    if multiplier is None:
        return total
    shift = right_shift[c] + ("long shift" in bugs) - ("short shift" in bugs)
    exact = Fraction(total * multiplier[c], 2 ** (31 + shift))
    if "two roundings" in bugs:
        high = Fraction((total * multiplier[c] + 2**30) >> 31, 2**shift)
        value = int(math.copysign(math.floor(abs(high) + Fraction(1, 2)), high))
    else:
        value = (
            math.floor(exact) if "shift" in bugs else int(exact) if "cast" in bugs else round(exact)
        )
    value += 0 if "no output zero" in bugs else output_zero
    return wrap(value, 8) if "wraps" in bugs else min(max(value, -128), 127)


def zero_of(bugs, input_zero):
    return (
        0 if "no input zero" in bugs else -input_zero if "adds input zero" in bugs else input_zero
    )


def conv(bugs, x, w, bias=None, *, input_zero=0, depthwise=False, **kwargs):
    scaling = {
        k: kwargs.pop(k) for k in ("multiplier", "right_shift", "output_zero") if k in kwargs
    }
    outs, height, width, ins = w.shape
    stored = w.transpose(0, 3, 1, 2) if "fed oihw" in bugs else w
    stored = stored.view(np.uint8) if "unsigned weights" in bugs else stored
    flat, zero = stored.ravel().tolist(), zero_of(bugs, input_zero)

    def weight(o, y, col, i):
        if "reads oihw" in bugs:
            return flat[((o * ins + i) * height + y) * width + col]
        if "reads hwio" in bugs:
            return flat[((y * width + col) * ins + i) * outs + o]
        if "kernel swapped" in bugs:
            return flat[((o * width + y) * height + col) * ins + i]
        return flat[((o * height + y) * width + col) * ins + i]

    def cell(c, taps):
        total = 0
        for y, col, pixel, _ in taps:
            pixel = [0] * x.shape[3] if pixel is None and "pads with 0" in bugs else pixel
            if pixel and depthwise:
                total += (pixel[c // (ins // len(pixel))] - zero) * weight(0, y, col, c)
            elif pixel:
                total += sum((v - zero) * weight(c, y, col, i) for i, v in enumerate(pixel))
        return finish(bugs, total, c, bias, **scaling)

    return slide(bugs, x, (height, width), ins if depthwise else outs, cell, **kwargs)


def depthwise(bugs, *args, **kwargs):
    return conv(bugs, *args, depthwise=True, **kwargs)


def dense(bugs, x, w, bias=None, *, input_zero=0, **scaling):
    rows = (x.transpose(0, 3, 1, 2) if "fed nchw" in bugs else x).reshape(len(x), -1).tolist()
    w = w.view(np.uint8) if "unsigned weights" in bugs else w
    flat, zero, out = w.ravel().tolist(), zero_of(bugs, input_zero), []
    for row, unit in product(rows, range(len(w))):
        weights = flat[unit :: len(w)] if "transposed" in bugs else flat[unit * len(row) :]
        total = sum((v - zero) * weight for v, weight in zip(row, weights, strict=False))
        out.append(finish(bugs, total, unit, bias, **scaling))
    return out


def max_pool(bugs, x, kernel, **window):
    def cell(c, taps):
        fill = 0 if "pads with 0" in bugs else -math.inf
        return max(pixel[c] if pixel else fill for _, _, pixel, _ in taps)

    return slide(bugs, x, kernel, x.shape[3], cell, **window)


def avg_pool(bugs, x, kernel, *, count_padding=False, zero_point=None, **window):
    def cell(c, taps):
        real = [pixel[c] - (zero_point or 0) for _, _, pixel, _ in taps if pixel]
        counts_padding = count_padding != ("other divisor" in bugs)
        divisor = sum(tap[3] for tap in taps) if counts_padding else len(real)
        mean = sum(real) / (len(taps) if "counts overhang" in bugs else divisor)
        if zero_point is None:
            return mean
        return wrap((int(mean) if "cast" in bugs else round(mean)) + zero_point, 8)

    return slide(bugs, x, kernel, x.shape[3], cell, **window)


def im2col(bugs, x, kernel, *, pad_value=0, **window):
    def cell(column, taps):
        tap, c = divmod(column, len(taps))[::-1] if "chw" in bugs else divmod(column, x.shape[3])
        return taps[tap][2][c] if taps[tap][2] else 0 if "pads with 0" in bugs else pad_value

    return slide(bugs, x, kernel, math.prod(kernel) * x.shape[3], cell, **window)


def pad(bugs, x, pads, *, mode):
    if "symmetric" not in bugs and "edge" not in bugs and "pads with 0" not in bugs:
        bugs = {*bugs, {"reflect": "mirror"}[mode]}
    return im2col(bugs, x, (1, 1), padding=pads[1:3])


def filter2d(bugs, image, matrix, *, dtype):
    scale = sum(map(sum, matrix))

    def cell(_, taps):
        total = sum(pixel[0] * matrix[y][col] for y, col, pixel, _ in taps if pixel)
        total = wrap(total, 16) if "int16 sum" in bugs else total
        is_float = "reciprocal" in bugs
        value = int(np.float32(total) * (1 / np.float32(scale)) if is_float else total / scale)
        return value % 256 if "wraps" in bugs else min(max(value, 0), 255)

    border = set() if {"mirror", "pads with 0"} & bugs else {"edge"}
    return slide(bugs | border, image[None, :, :, None], np.shape(matrix), 1, cell, padding="same")


@np.errstate(all="ignore")
def softmax(bugs, x):
    axis = 1 if "wrong axis" in bugs else -1
    powers = np.exp(x if "no maximum" in bugs else x - x.max(axis, keepdims=True))
    return (powers / powers.sum(axis, keepdims=True)).ravel().tolist()
