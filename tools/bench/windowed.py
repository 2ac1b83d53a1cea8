"""Convolutions, pools and image filters, on the shapes that were tuned on and on others."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from scipy import ndimage

import dlref
from dlref.core.checks import Array, Shape
from tools.bench.peers import nchw, one_node, onnx_peers, torch_peer
from tools.bench.timing import Case, Peer

RNG = np.random.default_rng(0)


def floats(*shape: int) -> Array:
    return RNG.standard_normal(shape, np.float32)


def _label(shape: Shape, kernel: int, stride: int) -> str:
    size = "x".join(map(str, shape[shape[0] == 1 :]))
    return f"{kernel}x{kernel}{f' stride {stride}' * (stride > 1)}, {size}"


def conv(threads: int, shape: Shape, filters: int, kernel: int, stride: int = 1) -> Case:
    """With `filters=0`, a depthwise convolution."""
    x, groups, pad = floats(*shape), 1 if filters else shape[3], kernel // 2
    w, bias = (
        floats(filters or groups, kernel, kernel, shape[3] // groups),
        floats(filters or groups),
    )
    theirs = nchw(x), nchw(w), bias
    model = one_node("Conv", *theirs, strides=[stride] * 2, pads=[pad] * 4, group=groups)
    python, compiled = onnx_peers(model, theirs[0], threads)
    compiled |= torch_peer("conv2d", *theirs, stride=stride, padding=pad, groups=groups)
    name, ours = f"conv {_label(shape, kernel, stride)} to {filters}", partial(dlref.conv2d, x, w)
    if not filters:
        name = f"depthwise {_label(shape, kernel, stride)}"
        ours = partial(dlref.depthwise_conv2d, x, dlref.convert_layout(w, "OHWI", "IHWO"))
    return Case(name, partial(ours, bias, stride=stride, padding=pad), python, compiled)


def pool(threads: int, kind: str, shape: Shape, kernel: int, stride: int) -> Case:
    x, pad = floats(*shape), (kernel - 1) // 2
    attributes = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [pad] * 4}
    model = one_node("MaxPool" if kind == "max" else "AveragePool", nchw(x), **attributes)
    python, compiled = onnx_peers(model, nchw(x), threads)
    name, extra = f"{kind}_pool2d", {} if kind == "max" else {"count_include_pad": False}
    compiled |= torch_peer(name, nchw(x), kernel_size=kernel, stride=stride, padding=pad, **extra)
    if kind == "max":  # SciPy's filter has no stride, so it computes every position
        keep = slice(kernel // 2 - pad, None, stride)
        size = (1, kernel, kernel, 1)
        python["SciPy"] = Peer(lambda: ndimage.maximum_filter(x, size)[:, keep, keep])
    ours = partial(getattr(dlref, name), x, kernel, stride=stride, padding=pad)
    return Case(f"{kind} pool {_label(shape, kernel, stride)}", ours, python, compiled)


def image_filter(shape: Shape, sides: tuple[int, int], separable: bool = False) -> Case:
    image, matrix = RNG.integers(0, 256, shape, np.uint8), RNG.integers(1, 10, sides)
    column, row = (np.minimum(np.arange(n), np.arange(n)[::-1]) + 1 for n in sides)
    if separable:
        matrix = np.outer(column, row)
    weights = (matrix / matrix.sum()).reshape(*sides, *[1] * (len(shape) - 2))
    scipy = partial(ndimage.correlate, image, weights, mode="nearest")
    opencv = partial(cv2.filter2D, image, -1, weights.reshape(sides))
    if separable:
        opencv = partial(cv2.sepFilter2D, image, -1, row / row.sum(), column / column.sum())
    # The peers scale in floats, and OpenCV rounds where dlref truncates: they may differ by one.
    return Case(
        f"filter {sides[0]}x{sides[1]}{' separable' * separable}, {'x'.join(map(str, shape))}",
        partial(dlref.filter2d, image, matrix),
        {"SciPy": Peer(scipy, tolerance=1)},
        {"OpenCV": Peer(partial(opencv, borderType=cv2.BORDER_REPLICATE), tolerance=1)},
    )


def tuned(threads: int) -> Iterator[Case]:
    """Windowed operations"""
    yield conv(threads, (1, 8, 8, 3), 4, 3)
    yield conv(threads, (1, 224, 224, 3), 32, 3, 2)
    yield conv(threads, (1, 56, 56, 64), 64, 3)
    yield conv(threads, (1, 56, 56, 64), 128, 1)
    yield conv(threads, (1, 112, 112, 32), 0, 3)
    yield conv(threads, (1, 28, 28, 240), 0, 5)
    yield conv(threads, (1, 112, 112, 96), 0, 3, 2)
    yield conv(threads, (1, 128, 128, 3), 0, 3)
    yield conv(threads, (1, 7, 7, 960), 0, 3)
    yield pool(threads, "max", (1, 112, 112, 64), 3, 2)
    yield pool(threads, "avg", (1, 56, 56, 64), 3, 2)
    for side in 3, 5, 7, 9:
        yield image_filter((1080, 1920), (side, side))
    yield image_filter((1080, 1920), (9, 9), separable=True)


def other_shapes(threads: int) -> Iterator[Case]:
    """Windowed operations on shapes that were not tuned on"""
    yield conv(threads, (1, 97, 131, 5), 12, 5)
    yield conv(threads, (4, 19, 23, 96), 80, 3, 2)
    yield conv(threads, (1, 13, 17, 320), 200, 1)
    yield conv(threads, (1, 75, 41, 24), 0, 3)
    yield conv(threads, (2, 37, 45, 72), 0, 5, 2)
    yield conv(threads, (1, 201, 99, 4), 0, 3, 2)
    yield pool(threads, "max", (2, 46, 62, 20), 2, 2)
    yield pool(threads, "avg", (1, 35, 35, 48), 3, 1)
    yield image_filter((481, 643, 3), (5, 5))
    yield image_filter((700, 333), (3, 7))
    yield image_filter((1201, 1600), (5, 5), separable=True)
