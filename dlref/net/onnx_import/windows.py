"""The operators that slide a window: convolutions and pools. They are the ones that need NHWC."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import dlref
from dlref.core.checks import Array
from dlref.net.onnx_import import functions
from dlref.net.onnx_import.builder import Builder, Tensor, constant

Sizes = Sequence[int]


def window(
    x: Tensor,
    *,
    auto_pad: str = "NOTSET",
    pads: Sizes = (),
    strides: Sizes = (),
    dilations: Sizes = (),
) -> dict[str, Any]:
    """ONNX's attributes as dlref's keywords. A 1-D window is a 2-D window of height 1."""
    if (axes := x.ndim - 2) not in (1, 2):
        raise ValueError(f"only 1-D and 2-D windows are supported, and the input is {x.shape}")
    if auto_pad not in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"):
        raise ValueError(f"ONNX has no auto_pad={auto_pad!r}")
    if auto_pad != "NOTSET" and any(pads):
        raise ValueError(f"it has both pads and auto_pad={auto_pad}")
    sides = zip(_pair(pads[:axes], 0), _pair(pads[axes:], 0), strict=True)
    padding = _brief(*(_brief(*side) for side in sides))
    return {
        "stride": _brief(*_pair(strides)),
        "padding": padding if auto_pad == "NOTSET" else auto_pad.lower(),
        "dilation": _brief(*_pair(dilations)),
    }


def conv(
    b: Builder, x: Tensor, w: Tensor, bias: Tensor | None = None, *, group: int = 1, **rest: Any
) -> Tensor:
    filters, keywords = _filters(x, constant(w, "the weights"), **rest)
    offsets = None if bias is None else constant(bias, "the bias")
    return _convolve(
        b, (dlref.conv2d, dlref.depthwise_conv2d), x, filters, offsets, group, keywords
    )


def conv_integer(
    b: Builder,
    x: Tensor,
    w: Tensor,
    x_zero: Tensor | None = None,
    w_zero: Tensor | None = None,
    *,
    group: int = 1,
    **rest: Any,
) -> Tensor:
    filters, keywords = _filters(x, constant(w, "the weights"), **rest)
    zeros = _per_filter(w_zero or 0, w, "zero point").reshape(-1, 1, 1, 1)
    centred = np.subtract(filters, zeros, dtype=np.int16)
    zero = _single(x_zero or 0, "the input's zero point")
    return _slide(b, functions.conv_integer, x, centred, zero, groups=group, **keywords)


def qlinear_conv(
    b: Builder,
    x: Tensor,
    x_scale: Tensor,
    x_zero: Tensor,
    w: Tensor,
    w_scale: Tensor,
    w_zero: Tensor,
    y_scale: Tensor,
    y_zero: Tensor,
    bias: Tensor | None = None,
    *,
    group: int = 1,
    **rest: Any,
) -> Tensor:
    if y_zero.dtype != x.dtype:
        raise ValueError(f"the input is {x.dtype}, and a result of {y_zero.dtype} is not supported")
    filters, keywords = _filters(x, constant(w, "the weights"), **rest)
    scales = _single(x_scale, "the input's scale"), _single(y_scale, "the result's scale")
    if not min(scales) > 0:
        raise ValueError(f"the scales of the input and the result must be positive, not {scales}")
    ratio = _per_filter(w_scale, w, "scale").astype(np.float64) * scales[0] / scales[1]
    keywords["multiplier"], keywords["right_shift"] = dlref.quantize_multiplier(ratio)
    keywords["input_zero"] = _single(x_zero, "the input's zero point")
    keywords["weight_zero"] = _per_filter(w_zero, w, "zero point")
    keywords["output_zero"] = _single(y_zero, "the result's zero point")
    offsets = None if bias is None else constant(bias, "the bias")
    kernels = dlref.quantized_conv2d, dlref.quantized_depthwise_conv2d
    return _convolve(b, kernels, x, filters, offsets, group, keywords)


def max_pool(b: Builder, x: Tensor, *, storage_order: int = 0, **rest: Any) -> Tensor:
    """`storage_order` concerns only the second result, the indices, which is refused if read."""
    return _slide(b, dlref.max_pool2d, x, **_pool(x, **rest))


def average_pool(b: Builder, x: Tensor, *, count_include_pad: int = 0, **rest: Any) -> Tensor:
    return _slide(b, dlref.avg_pool2d, x, count_padding=count_include_pad, **_pool(x, **rest))


def _pool(x: Tensor, *, kernel_shape: Sizes, ceil_mode: int = 0, **rest: Any) -> dict[str, Any]:
    keywords = {"kernel": _pair(kernel_shape), **window(x, **rest)}
    if ceil_mode and keywords["padding"] == "valid":
        size = _pair(x.shape[2:])
        if len({dlref.Window(size, **keywords, ceil_mode=up).output for up in (True, False)}) > 1:
            raise ValueError(
                "auto_pad=VALID with ceil_mode=1 gives one size in ONNX's specification and "
                "another in ONNX Runtime; give pads in its place"
            )
    return keywords | {"ceil_mode": ceil_mode}


def _filters(
    x: Tensor, w: Array, *, kernel_shape: Sizes = (), **rest: Any
) -> tuple[Array, dict[str, Any]]:
    """The weights as OHWI, and the window's keywords."""
    keywords = window(x, **rest)
    if w.ndim != x.ndim or tuple(kernel_shape) not in ((), w.shape[2:]):
        raise ValueError(f"weights {w.shape} do not fit the input {x.shape} or kernel_shape")
    # In memory the filter index runs fastest, which is how the matrix product reads it best.
    hwio = dlref.convert_layout(w if w.ndim == 4 else w[:, :, None], "OIHW", "HWIO")
    return hwio.transpose(3, 0, 1, 2), keywords


def _convolve(
    b: Builder,
    kernels: tuple[Callable[..., Array], Callable[..., Array]],
    x: Tensor,
    filters: Array,
    bias: Array | None,
    group: int,
    keywords: dict[str, Any],
) -> Tensor:
    full, depthwise = kernels
    if x.shape[1] != filters.shape[3] * group:
        raise ValueError(
            f"the input {x.shape} has {x.shape[1]} channels, "
            f"but the weights read {filters.shape[3] * group}"
        )
    if 1 < group == x.shape[1]:
        return _slide(b, depthwise, x, filters.swapaxes(0, 3), bias, **keywords)
    return _slide(b, full, x, filters, bias, groups=group, **keywords)


def _slide(
    b: Builder, kernel: Callable[..., Array], x: Tensor, /, *args: Any, **named: Any
) -> Tensor:
    function = kernel if x.ndim == 4 else functions.on_one_row(kernel)
    return b.apply(function, b.channels_last(x), *args, **named)


def _pair(values: Sizes, missing: int = 1) -> tuple[int, ...]:
    return (missing, missing, *values)[-2:]


def _brief(first: Any, second: Any) -> Any:
    """A pair, or one integer that stands for both."""
    return first if isinstance(first, int) and first == second else (first, second)


def _single(value: Tensor | int, name: str) -> Any:
    if (values := constant(value, name)).size != 1:
        raise ValueError(f"{name} must be one number, but has shape {values.shape}")
    return values.item()


def _per_filter(value: Tensor | int, w: Tensor, name: str) -> Array:
    if (values := constant(value, f"the weights' {name}")).size not in (1, w.shape[0]):
        raise ValueError(f"the weights' {name} has shape {values.shape}, for {w.shape[0]} filters")
    return values.ravel()
