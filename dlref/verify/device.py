"""A call, described as the decisions that a C kernel makes. A mistake changes one of them."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import dlref
from dlref.core import checks
from dlref.core.checks import Array, Shape
from dlref.core.window import Pair, Window
from dlref.ops.filters import filter_scale
from dlref.ops.padding import Pads, check_pads

Function = Callable[..., Any]

# For each operation: how its outputs are computed, then the traits that mistakes ask for.
OPERATIONS: dict[Function, str] = {
    dlref.conv2d: "conv window weights layer",
    dlref.depthwise_conv2d: "depthwise window weights layer",
    dlref.dense: "dense weights layer",
    dlref.quantized_conv2d: "conv window weights layer scaled zeros rounds",
    dlref.quantized_depthwise_conv2d: "depthwise window weights layer scaled zeros rounds",
    dlref.quantized_dense: "dense weights layer scaled zeros rounds",
    dlref.quantized_add: "add scaled zeros rounds",
    dlref.requantize: "requantize scaled rounds",
    dlref.max_pool2d: "max window",
    dlref.avg_pool2d: "mean window",
    dlref.quantized_avg_pool2d: "mean window centred rounds",
    dlref.global_avg_pool: "mean",
    dlref.im2col: "im2col window ordered",
    dlref.depthwise_im2col: "rows window",
    dlref.filter2d: "filter window weights rounds",
    dlref.flatten: "flatten ordered",
    dlref.pad: "pad",
    dlref.softmax: "softmax",
}
DATA = ("x", "image", "acc", "a", "b", "w", "bias")  # every other argument is a parameter
PLAIN_FIELDS = ("groups", "order", "bias_value", "depth_multiplier", "rounding", "clamp")
NAMED_FIELDS = {"pad_value": "fill", "value": "fill", "border_value": "fill", "mode": "border"}


class Device(NamedTuple):
    """What a kernel reads, how it computes, and where it writes. Arrays are held as float64."""

    op: str
    traits: frozenset[str]
    shape: Shape  # of the right result
    dtype: np.dtype[Any]
    x: Array
    w: Array = np.zeros(0)
    junk: bool = False  # the kernel reads memory that we cannot see, for which NaN stands

    # Where the window goes.
    kernel: Pair = (1, 1)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    padding: Any = "valid"  # as the caller wrote it
    pads: Pads = ((0, 0), (0, 0))
    ceil_mode: bool = False
    output: Pair = (1, 1)
    border: str = "constant"
    fill: float | None = None  # None: padding takes no part

    # What it does with the cells.
    groups: int = 1
    interleaved: bool = False
    order: str = "hwc"
    bias_value: float | None = None
    depth_multiplier: int = 1
    axis: int | None = -1
    exp_dtype: str = "float64"
    largest: str = "own"
    normalised: bool = True
    input_zero: int = 0
    weight_zero: Any = 0
    factors: Pair = (1, 1)  # of the two operands of an addition
    divisor: str = "real"

    # From the sums to the result.
    carry: str = ""
    bias: Any = 0.0
    accumulator: str = ""
    late_bias: Any = 0.0  # added once the accumulator has been widened
    multiplier: Any = 1
    right_shift: Any = 0
    scale: int = 1
    rounding: str = ""
    output_zero: Any = 0
    clamp: tuple[float, float] = (-math.inf, math.inf)
    wraps_to: str = ""

    # Where the result goes.
    stored: str = "in order"
    gap: int = 0  # items after each row


class Call(NamedTuple):
    """An operation and its arguments by name. It prints with each array's type and shape."""

    function: Function
    arguments: dict[str, Any]

    def run(self) -> tuple[Array, Device]:
        """The right result, and the device that gives it."""
        expected = self.function(**self.arguments)
        return expected, describe(self.function, self.arguments, expected)

    def __repr__(self) -> str:
        defaults = inspect.signature(self.function).parameters
        shown = [
            f"{name}={_brief(name, value)}"
            for name, value in self.arguments.items()
            if _brief(name, value) != _brief(name, defaults[name].default)
        ]
        return f"{self.function.__name__}({', '.join(shown)})"


def _brief(name: str, value: Any) -> str:
    if value is None or value is inspect.Parameter.empty:
        return "None"
    if name in DATA or (isinstance(value, np.ndarray) and value.size > 9):
        return f"{np.asarray(value).dtype}[{'x'.join(map(str, np.shape(value)))}]"
    if isinstance(value, list | tuple):
        items = ", ".join(_brief(name, item) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    return repr(np.asarray(value).tolist())


def bind(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of a call by name, defaults included, without `out` and `method`."""
    if not callable(function):
        raise TypeError(
            f"function must be an operation such as dlref.conv2d, not {type(function).__name__}"
        )
    if function not in OPERATIONS:
        return {}
    try:
        bound = inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"{function.__name__}: {error}") from None
    bound.apply_defaults()
    return {name: value for name, value in bound.arguments.items() if name not in ("out", "method")}


def describe(function: Function, arguments: Mapping[str, Any], expected: Array) -> Device:
    """The device that makes no mistake in this call, whose result is `expected`.

    Of a function that is not in OPERATIONS, only the writing of the result is described.
    """
    if expected.size == 0:
        raise ValueError(f"the call's result is empty, {expected.shape}: there is nothing to check")
    names = OPERATIONS.get(function, "other").split()
    values = list(arguments.values()) or [expected]
    x = np.atleast_1d(checks.array(values[0], "x"))
    w = checks.array(values[1], "w") if {"weights", "add"} & set(names) else np.zeros(0)
    device = Device(
        names[0],
        frozenset([*names, *_traits(names, x, w, expected)]),
        expected.shape,
        expected.dtype,
        x.astype(float),
        w.astype(float),
        **_settings(arguments),
    )
    device = device._replace(**_special_settings(device, arguments))
    if "rounds" in names and arguments.get("clamp") is None:
        limits = np.iinfo(expected.dtype)
        device = device._replace(clamp=(limits.min, limits.max))
    if "window" in names or device.op == "mean":
        window = plan(device)
        device = device._replace(pads=window.pads, output=window.output)
    return device


class NoWindow(ValueError):
    """A mistake has left a kernel that does not fit its input."""


def plan(d: Device) -> Window:
    """The padding and the output size that follow from the device's other settings."""
    steps = {name: getattr(d, name) for name in ("stride", "padding", "dilation", "ceil_mode")}
    try:
        return Window(d.x.shape[1:3], d.kernel, **steps)
    except ValueError as error:
        raise NoWindow(error) from None


def _traits(names: list[str], x: Array, w: Array, expected: Array) -> list[str]:
    whole = x.dtype.kind != "f" and (w.size == 0 or w.dtype.kind != "f")
    sums = "weights" in names or names[0] == "mean"
    traits = {
        "reads": names[0] not in ("other", "requantize", "add"),
        "pads": "window" in names or names[0] == "pad",
        "strides": "window" in names and names[0] != "filter",
        "any_pads": ("window" in names and names[0] != "filter") or names[0] == "pad",
        "image_out": names[0] != "mean" or "window" in names,
        "fills": names[0] in ("pad", "filter", "im2col", "rows"),
        "sums": sums,
        "integer_sums": sums and whole,
        "integer_x": x.dtype.kind != "f" and names[0] not in ("other", "requantize"),
        "integer_w": w.size > 0 and w.dtype.kind != "f" and names[0] != "filter",
        "integer_out": expected.dtype.kind != "f",
        "divides": "rounds" in names or (names[0] == "mean" and whole),
        "quotient": names[0] == "filter" or (names[0] == "mean" and whole),
        "saturates": "scaled" in names or names[0] == "filter",
        "bytes_out": expected.dtype in (np.int8, np.uint8),
        "unscaled": "layer" in names and "scaled" not in names,
    }
    return [name for name, holds in traits.items() if holds]


def _settings(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that mean the same in every operation."""
    given = {name: value for name, value in arguments.items() if value is not None}
    given = {k: v.lower() if isinstance(v, str) else v for k, v in given.items()}
    settings = {name: given[name] for name in (*PLAIN_FIELDS, "padding") if name in given}
    settings |= {field: given[name] for name, field in NAMED_FIELDS.items() if name in given}
    if "kernel" in given:
        given.setdefault("stride", given["kernel"])
    for name in given.keys() & {"kernel", "stride", "dilation"}:
        settings[name] = checks.pair(given[name], name)
    for name in given.keys() & {"multiplier", "right_shift", "weight_zero", "input_zero"}:
        values = np.ravel(given[name]).astype(np.int64)
        settings[name] = values if values.size > 1 else int(values[0])
    if "bias" in given:
        settings["bias"] = np.ravel(given["bias"]).astype(float)
    if "clamp" in given:
        settings["clamp"] = int(given["clamp"][0]), int(given["clamp"][1])
    return settings | {
        "output_zero": int(given.get("output_zero", given.get("zero_point", 0))),
        "ceil_mode": bool(given.get("ceil_mode")),
        "divisor": "padded" if given.get("count_padding") else "real",
    }


def _special_settings(device: Device, arguments: Mapping[str, Any]) -> dict[str, Any]:
    x, w = device.x, device.w
    match device.op:
        case "conv" | "depthwise":
            return {"kernel": w.shape[1:3]}
        case "mean":
            whole_image = {} if "kernel" in arguments else {"kernel": x.shape[1:3]}
            return {"input_zero": device.output_zero, **whole_image}
        case "pad":
            return {"pads": check_pads(arguments["pads"], x.shape) if device.shape else ((0, 0),)}
        case "softmax":
            return {"axis": checks.axis(arguments["axis"], x.shape)}
        case "add":
            zero_a, zero_b = np.resize(device.input_zero, 2).tolist()
            shifts = np.resize(device.right_shift, 2)
            factors = np.resize(device.multiplier, 2) << (shifts.max() - shifts)
            scaling = {"factors": tuple(factors), "multiplier": 1, "right_shift": shifts.max()}
            return {"input_zero": zero_a, "weight_zero": zero_b, **scaling}
        case "filter":
            border, is_exact = arguments["border"].lower(), arguments["division"].lower() == "exact"
            return {
                "x": x.reshape(1, *x.shape[:2], -1),
                "w": w[None, :, :, None],
                "kernel": w.shape,
                "padding": "valid" if border == "undefined" else "same",
                "border": "edge" if border == "replicate" else "constant",
                "scale": filter_scale(arguments["matrix"], arguments["scale"]),
                "rounding": "toward_zero" if is_exact else "float_reciprocal",
            }
    return {}
