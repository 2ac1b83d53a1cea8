"""Other calls of the same operation, for the mistakes that the user's own call cannot expose.

A plan is a list of steps, and each step makes one thing about a call more awkward. The call that
is offered takes only the steps that it needs, so it stays as near as it can to the user's.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import dlref
from dlref.verify.device import OPERATIONS, Call

Step = Callable[[Call], dict[str, Any]]
# Its sums overflow 16 bits, and its scale, 164, has a float reciprocal that falls short.
MATRIX = [[4, -9, 35, 0, 17], [12, 31, 8, 21, -27], [25, 3, -13, 48, 9]]


def taking(steps: list[Step], call: Call) -> Call:
    """The call after these steps. A step sets only those arguments that the operation has."""
    for step in steps:
        changes = {name: value for name, value in step(call).items() if name in call.arguments}
        call = Call(call.function, call.arguments | changes)
    return call


def _setting(**arguments: Any) -> Step:
    return lambda _: arguments


def _op(call: Call) -> str:
    return OPERATIONS[call.function].split()[0]


def _shaped(call: Call, **shapes: Any) -> dict[str, Any]:
    """Operands of other shapes. Their values do not matter: `samples` chooses those."""
    given = {name: value for name, value in call.arguments.items() if value is not None}
    return {
        name: np.zeros(shape, np.asarray(given[name]).dtype)
        for name, shape in shapes.items()
        if name in given
    }


def _size(height: int, width: int, call: Call) -> dict[str, Any]:
    """Two images, not square."""
    shape = np.shape(next(iter(call.arguments.values())))
    if _op(call) == "dense":
        return _shaped(call, x=(2, *shape[1:]))
    if _op(call) == "filter":
        return _shaped(call, image=(height, width, *shape[2:]))
    shape = (2, height, width, shape[-1] if shape else 1)
    if _op(call) == "pad" and np.ndim(call.arguments["x"]) != 4:
        shape = (3, 3, 3, 3, height, width)[-np.ndim(call.arguments["x"]) :]
    return _shaped(call, **dict.fromkeys(("x", "acc", "a", "b"), shape))


def _channels(call: Call) -> dict[str, Any]:
    """Counts of channels that no vector length divides, and a depth multiplier."""
    op, shape = _op(call), np.shape(next(iter(call.arguments.values())))
    if op in ("add", "pad") or not shape:
        return {}
    kernel, out = np.shape(call.arguments.get("w", 0))[1:3], 5 if op == "requantize" else 10
    x = (shape[0], 2, 3, 5) if op == "dense" else (*shape[: 2 if op == "filter" else -1], 5)
    w = {"conv": (out, *kernel, 5), "depthwise": (1, *kernel, out)}.get(op, (out, 30))
    resized = {
        name: np.resize(call.arguments[name], out)
        for name in ("multiplier", "right_shift", "weight_zero")
        if np.size(call.arguments.get(name, 0)) > 1
    }
    return _shaped(call, x=x, acc=x, image=x, w=w, bias=out) | resized | {"groups": 1}


def _kernel(kernel: tuple[int, int], call: Call) -> dict[str, Any]:
    w = np.shape(call.arguments.get("w", 0))
    weights = _shaped(call, w=(w[0], *kernel, w[3])) if len(w) == 4 else {}
    return {"kernel": kernel, "matrix": MATRIX, "scale": None} | weights


def _bias(call: Call) -> dict[str, Any]:
    if call.arguments.get("bias", 0) is not None:
        return {}
    dtype = np.asarray(call.arguments["w"]).dtype
    return {"bias": np.zeros(_outputs(call), dtype if dtype.kind == "f" else np.int32)}


def _outputs(call: Call) -> int:
    if _op(call) == "requantize":
        return int(np.shape(np.atleast_1d(call.arguments["acc"]))[-1])
    return int(np.shape(call.arguments["w"])[-1 if _op(call) == "depthwise" else 0])


def _scaling(call: Call) -> dict[str, Any]:
    """Round multipliers, which make exact ties possible, and a scale for each channel."""
    if "multiplier" not in call.arguments:
        return {}
    if _op(call) == "add":
        return {"multiplier": (2**30, 2**30 + 2**28), "right_shift": (1, -1)}
    each = np.arange(_outputs(call))
    return {"multiplier": 2**30 + each % 3 * 2**28, "right_shift": 6 + each % 2}


def _zero_points(call: Call) -> dict[str, Any]:
    input_zero = (19, 7) if _op(call) == "add" else 19
    return {"input_zero": input_zero, "output_zero": 37, "zero_point": 37}


def _pads(call: Call) -> dict[str, Any]:
    rank = np.ndim(call.arguments.get("x", 0))
    spatial = [(0, 0), (2, 3), (4, 2), (0, 0)] if rank == 4 else [(2, 3), (4, 2)][:rank]
    return {"pads": [(0, 0)] * (rank - len(spatial)) + spatial}


def _result_type(dtype: str, call: Call) -> dict[str, Any]:
    return {"dtype": dtype} if call.function is dlref.filter2d else {}


SHARED: list[Step] = [_channels, _bias, _scaling, _zero_points, _setting(weight_zero=5)]
PLANS: list[list[Step]] = [
    [
        partial(_size, 10, 13),
        *SHARED,
        partial(_kernel, (3, 4)),
        _pads,
        partial(_result_type, "uint8"),
        _setting(stride=(2, 3)),
        _setting(padding="same", ceil_mode=False),
        _setting(dilation=(1, 2)),
        _setting(clamp=(10, 120)),
        _setting(mode="constant", value=3, pad_value=3, border="constant", border_value=3),
    ],
    [
        partial(_size, 11, 8),
        *SHARED,
        partial(_kernel, (3, 3)),
        _setting(stride=2, dilation=1),
        _setting(padding=((1, 2), (1, 1)), ceil_mode=True),
        _setting(count_padding=True),
        _setting(clamp=None),
        partial(_result_type, "int16"),
    ],
    [
        partial(_size, 8, 6),
        *SHARED,
        partial(_kernel, (3, 3)),
        _setting(stride=2, dilation=1),
        _setting(padding="same", ceil_mode=False),
    ],
    [partial(_size, 19, 21), _setting(kernel=(18, 19), dilation=1)],  # a mean of many cells
]
