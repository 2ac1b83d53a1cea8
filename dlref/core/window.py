"""Where a sliding window goes: every output size and every SAME padding is worked out here."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from dlref.core import checks
from dlref.core.checks import Array, PairLike
from dlref.core.memory import allocate, tiles

Pair = tuple[int, int]
Padding = str | int | tuple[Any, ...] | list[Any]
PADDING_NAMES = ("valid", "same", "same_upper", "same_lower")


def same_padding(size: int, span: int, stride: int, spare_first: bool) -> Pair:
    """The cells to add before and after one axis, so that ceil(size / stride) windows fit."""
    outputs = -(-size // stride)
    total = max((outputs - 1) * stride + span - size, 0)
    before = (total + 1) // 2 if spare_first else total // 2
    return before, total - before


def output_size(size: int, span: int, stride: int, pads: Pair, ceil_mode: bool) -> int:
    """How many windows fit along one axis."""
    before, after = pads
    room = before + size + after - span
    if not ceil_mode:
        return room // stride + 1
    steps = -(-room // stride)
    last_starts_in_padding = steps * stride >= before + size
    return steps if last_starts_in_padding else steps + 1


class Window:
    """The plan for sliding a kernel over an input of `size`. Each pair is (height, width).

    `span` is the reach of the dilated kernel, `pads` is ((top, bottom), (left, right)), and
    `output` is the number of windows on each axis.

    >>> window = Window((5, 6), 3, stride=2, padding="same")
    >>> window.output, window.pads
    ((3, 3), ((1, 1), (0, 1)))
    """

    def __init__(
        self,
        size: PairLike,
        kernel: PairLike,
        *,
        stride: PairLike = 1,
        padding: Padding = "valid",
        dilation: PairLike = 1,
        ceil_mode: bool = False,
    ) -> None:
        self.size = checks.pair(size, "size")
        self.kernel = checks.pair(kernel, "kernel")
        self.stride = checks.pair(stride, "stride")
        self.dilation = checks.pair(dilation, "dilation")
        self.ceil_mode = ceil_mode is not False and checks.flag(ceil_mode, "ceil_mode")
        self.span = (
            (self.kernel[0] - 1) * self.dilation[0] + 1,
            (self.kernel[1] - 1) * self.dilation[1] + 1,
        )
        self.pads = self._resolve(padding)
        height, width = map(
            output_size, self.size, self.span, self.stride, self.pads, (self.ceil_mode,) * 2
        )
        self.output = height, width
        if height < 1 or width < 1:
            raise ValueError(
                f"the kernel spans {self.span}, but the input's height and width are only "
                f"{self.size} with padding {self.pads}. Pad more or use a smaller kernel; "
                "if the input is NCHW, convert it with nchw_to_nhwc"
            )
        if max(*self.stride, *self.span, *self.dilation, *self.pads[0], *self.pads[1]) >= 2**31:
            raise ValueError(f"kernel, stride, padding and dilation must be below 2**31: {self}")

    def _resolve(self, padding: Any) -> tuple[Pair, Pair]:
        if isinstance(padding, str):
            name = checks.choice(padding, "padding", PADDING_NAMES)
            if name == "valid":
                return (0, 0), (0, 0)
            spare_first = (name == "same_lower",) * 2
            rows, columns = map(same_padding, self.size, self.span, self.stride, spare_first)
            return rows, columns
        sides = padding if checks.is_sequence(padding) else (padding, padding)
        forms = "(height, width) or ((top, bottom), (left, right))"
        if len(sides) != 2:
            raise ValueError(f"padding must be a name, one integer, {forms}, not {padding!r}")
        rows, columns = (checks.pair(side, "padding", 0, forms) for side in sides)
        return rows, columns

    def __repr__(self) -> str:
        return (
            f"Window({self.size}, {self.kernel}, stride={self.stride}, padding={self.pads}, "
            f"dilation={self.dilation}{', ceil_mode=True' if self.ceil_mode else ''})"
        )

    def margins(self) -> tuple[Pair, Pair]:
        """`pads`, with the far sides grown to cover any overhang that `ceil_mode` allows."""
        rows, columns = (
            (before, max(after, self.reach(axis)[1] - self.size[axis]))
            for axis, (before, after) in enumerate(self.pads)
        )
        return rows, columns

    # For loop kernels: one cell at a time.

    def inside(self, in_y: int, in_x: int) -> bool:
        """Whether this position is a real cell, and not padding."""
        return 0 <= in_y < self.size[0] and 0 <= in_x < self.size[1]

    def read(self, x: Array, image: int, in_y: int, in_x: int, channel: int, fill: Any = 0) -> Any:
        """One cell of `x`, or `fill` if the position lies in the padding."""
        return x[image, in_y, in_x, channel] if self.inside(in_y, in_x) else fill

    # For fast kernels: many windows at a time.

    def real_taps(self, axis: int, count_padding: bool = False) -> Array:
        """For each window along an axis, how many of its taps land on the input."""
        before, after = self.pads[axis]
        low, high = (-before, self.size[axis] + after) if count_padding else (0, self.size[axis])
        starts = np.arange(self.output[axis]) * self.stride[axis] - before
        first = np.maximum(-((starts - low) // self.dilation[axis]), 0)
        stop = np.minimum(-((starts - high) // self.dilation[axis]), self.kernel[axis])
        counts: Array = np.maximum(stop - first, 0)
        return counts

    def taps(self, axis: int, outputs: int) -> list[slice]:
        """For each tap along an axis, the cells of a padded block that it visits."""
        stride, dilation = self.stride[axis], self.dilation[axis]
        length = (outputs - 1) * stride + 1
        return [slice(at, at + length, stride) for at in range(0, self.span[axis], dilation)]

    def landing(self, axis: int, tap: int) -> tuple[slice, slice]:
        """Along an axis, the windows in which this tap is on the input, and the cells it is on."""
        stride = self.stride[axis]
        offset = tap * self.dilation[axis] - self.pads[axis][0]
        first = max(-(offset // stride), 0)
        stop = max(min(-((offset - self.size[axis]) // stride), self.output[axis]), first)
        return slice(first, stop), slice(first * stride + offset, stop * stride + offset, stride)

    def reach(self, axis: int, outputs: slice | None = None) -> Pair:
        """The range of input positions that these outputs read. It may run into the padding."""
        first, stop = (0, self.output[axis]) if outputs is None else (outputs.start, outputs.stop)
        start = first * self.stride[axis] - self.pads[axis][0]
        return start, start + (stop - first - 1) * self.stride[axis] + self.span[axis]

    def blocks(
        self, x: Array, outputs: int, dtype: DTypeLike, fill: Any = 0
    ) -> Iterator[tuple[tuple[slice, ...], Array]]:
        """Yield (where, block): about `outputs` output pixels, and the padded input they read.

        Padding and converting one block at a time keeps the work in the cache.
        """
        for where in tiles((len(x), *self.output), outputs):
            images, rows, columns = where
            (top, bottom), (left, right) = self.reach(0, rows), self.reach(1, columns)
            real = x[images, max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
            count, height, width, channels = real.shape
            if (height, width) == (bottom - top, right - left) and real.dtype == dtype:
                yield where, real
                continue
            block = allocate((count, bottom - top, right - left, channels), dtype, "the padding")
            above, beside = max(-top, 0), max(-left, 0)
            block[:, :above] = block[:, above + height :] = fill
            block[:, :, :beside] = block[:, :, beside + width :] = fill
            block[:, above : above + height, beside : beside + width] = real
            yield where, block

    def patches(self, block: Array, stride: Pair | None = None) -> Array:
        """Every window of a padded block as (n, out_y, out_x, tap_y, tap_x, c), with no copy.

        Moving to the next window and moving to the next tap are both fixed steps in memory, so new
        strides over the same bytes are all it takes.
        """
        count, height, width, channels = block.shape
        image_step, row_step, column_step, channel_step = block.strides
        stride_y, stride_x = stride or self.stride
        rows = (height - self.span[0]) // stride_y + 1
        columns = (width - self.span[1]) // stride_x + 1
        shape = (count, rows, columns, *self.kernel, channels)
        strides = (
            image_step,
            row_step * stride_y,
            column_step * stride_x,
            row_step * self.dilation[0],
            column_step * self.dilation[1],
            channel_step,
        )
        if block.flags.c_contiguous:  # the same view, made several times faster
            return np.ndarray(shape, block.dtype, block, strides=strides)
        return np.lib.stride_tricks.as_strided(block, shape, strides, writeable=False)
