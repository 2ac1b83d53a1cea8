"""Turn a trained float network into an int8 one, with scales measured on sample inputs."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import dlref
from dlref.core import checks
from dlref.core.checks import Array
from dlref.net.network import Network
from dlref.net.parts import Layer, Operand, blaming_layer

Scaling = tuple[float, int]  # (scale, zero point)
WEIGHTED: dict[Any, Any] = {
    dlref.conv2d: dlref.quantized_conv2d,
    dlref.depthwise_conv2d: dlref.quantized_depthwise_conv2d,
    dlref.dense: dlref.quantized_dense,
}
COPIES = (dlref.max_pool2d, dlref.crop, dlref.flatten, dlref.nhwc_to_nchw, dlref.nchw_to_nhwc)
AVERAGES = (dlref.avg_pool2d, dlref.global_avg_pool)
CLAMPS = (dlref.relu, dlref.relu_clip)


def calibrate(values: Array) -> Scaling:
    """Spread int8's 255 steps over these values and zero, so that zero is exactly an integer."""
    low, high = min(float(values.min()), 0), max(float(values.max()), 0)
    scale = rounded_up((high - low) / 255 or 1.0)
    return scale, round(-128 - low / scale)


def rounded_up(scale: float) -> float:
    """A scale of 8 significant bits, which float noise between processors will not change."""
    fraction, exponent = math.frexp(scale)
    return math.ldexp(math.ceil(fraction * 256), exponent - 8)


def quantize(network: Network, *samples: ArrayLike, per_channel: bool = True) -> Network:
    """An int8 network with the same operand names. `samples` is a batch for each input.

    Each operand's range is the one seen on the samples, and is recorded in its `scale` and
    `zero_point`. Weights get one scale for each filter, or one for each layer. A first layer
    converts each input to int8, and the outputs stay in int8.

    >>> images, labels = dlref.data.fashion("train")
    >>> logits = quantize(dlref.net.classifier(), images).run(images[:2])
    >>> logits.dtype.name, logits.argmax(axis=1).tolist(), labels[:2].tolist()
    ('int8', [9, 0], [9, 0])
    """
    if not isinstance(network, Network):
        raise TypeError(f"network must be a Network, not {type(network).__name__}")
    network.require_output()
    per_channel = checks.flag(per_channel, "per_channel")
    if refused := [repr(layer.name) for layer in network.layers if not _has_integer_form(layer)]:
        known = ", ".join(f.__name__ for f in (*WEIGHTED, dlref.add, *AVERAGES, *CLAMPS, *COPIES))
        raise ValueError(
            f"these layers have no integer form: {', '.join(refused)}. Those that have are {known}"
            ", with constant weights, two operands to add, and relu or relu_clip as an activation"
        )
    seen = network.intermediates(*samples)
    for name, values in seen.items():
        if not values.size or not np.isfinite(values).all():
            raise ValueError(f"on the samples, {name!r} is empty or not finite, so it has no range")
    result = Network()
    twins = {
        index: _input(result, network.operands[index], declared[0], seen)
        for index, declared in zip(network.inputs, network.declared_shapes, strict=True)
    }
    for layer in network.layers:
        args, kwargs = layer.arguments(lambda slot: twins[slot.operand])
        with blaming_layer(layer.name):
            call, scaling = _integer_call(layer, args, kwargs, seen[layer.name], per_channel)
        layout = network[layer.name].layout
        twin = result.layer(layer.name, call.func, *call.args, layout=layout, **call.keywords)
        twin.scale, twin.zero_point = scaling
        twins[layer.outputs[0]] = twin
    result.output(*(twins[index] for index in network.outputs))
    return result


def _has_integer_form(layer: Layer) -> bool:
    function, activation = layer.function, layer.activation
    activation = activation.func if isinstance(activation, partial) else activation
    if function in WEIGHTED or function is dlref.add:
        return len(layer.inputs) == 1 + (function is dlref.add) and activation in (None, *CLAMPS)
    return function in (*COPIES, *AVERAGES, *CLAMPS) and len(layer.inputs) == 1 and not activation


def _input(result: Network, x: Operand, batch: int | None, seen: dict[str, Array]) -> Operand:
    shape, name = seen[x.name].shape[1:], f"{x.name}.int8"
    given = result.input(x.name, (batch, *shape), x.dtype, layout=x.layout)
    if x.dtype in (np.uint8, np.int8):  # bytes keep their steps, and at most move down by 128
        scale, zero = 1.0, -128 * (x.dtype.kind == "u")
        one = dlref.quantize_multiplier(1.0)
        twin: Operand = result.layer(name, dlref.requantize, given, *one, zero_point=zero)
    else:
        scale, zero = calibrate(seen[x.name])
        twin = result.layer(name, dlref.quantize, given, scale, zero)
    twin.scale, twin.zero_point = scale, zero
    return twin


def _integer_call(
    layer: Layer, args: tuple[Any, ...], kwargs: dict[str, Any], seen: Array, per_channel: bool
) -> tuple[partial[Any], Scaling]:
    """The call that replaces a layer, and the scaling of its result."""
    function = layer.function
    options = dict(inspect.signature(function).bind(*args, **kwargs).arguments)
    x = options.pop(next(iter(options)))
    if not isinstance(x, Operand):
        raise TypeError("its first argument must be an operand, and its weights constant")
    kept = float(x.scale or 1), x.zero_point
    bind: Any = partial  # an Operand stands where each function's signature asks for an array
    if function in COPIES:
        return partial(function, x, **options), kept
    if function in CLAMPS:
        return partial(np.clip, x, *_clamp(partial(function, **options), kept)), kept
    if function in AVERAGES:
        options.setdefault("kernel", x.shape[1:3])
        return bind(dlref.quantized_avg_pool2d, x, zero_point=x.zero_point, **options), kept

    scale, zero = calibrate(seen)
    if function is dlref.add:
        other = options.pop("b")
        call = bind(dlref.quantized_add, x, other, input_zero=(x.zero_point, other.zero_point))
        steps = np.array([x.scale, other.scale])
    else:
        axis = 3 if function is dlref.depthwise_conv2d else 0
        w, bias, steps = _weights(options.pop("w"), options.pop("bias", None), x, axis, per_channel)
        call = partial(WEIGHTED[function], x, w, bias, input_zero=x.zero_point, **options)
    multiplier, right_shift = dlref.quantize_multiplier(steps / scale)
    clamp = _clamp(layer.activation, (scale, zero)) if layer.activation else None
    stage = {"multiplier": multiplier, "right_shift": right_shift, "output_zero": zero}
    return partial(call, **stage, clamp=clamp), (scale, zero)


def _weights(
    w: ArrayLike, bias: ArrayLike | None, x: Operand, axis: int, per_channel: bool
) -> tuple[Array, Array, Array]:
    """int8 weights, an int32 bias, and what one step of each accumulator is worth."""
    w, input_scale = np.asarray(w, np.float64), float(x.scale or 1)
    bias = np.zeros(w.shape[axis]) if bias is None else np.ravel(bias).astype(np.float64)
    peaks = np.abs(w).swapaxes(0, axis).reshape(len(bias), -1).max(axis=1)
    # A nearly dead filter must not get steps so fine that its bias overflows the accumulator.
    scales = np.maximum(peaks / 127, np.abs(bias) / input_scale / 2**30).clip(min=2**-100)
    scales = scales if per_channel else np.full_like(scales, scales.max())
    steps = scales * input_scale
    integers = dlref.quantize(w, scales, axis=axis)
    return integers, dlref.quantize(bias, steps, dtype=np.int32, axis=0), steps


def _clamp(activation: Callable[..., Any], scaling: Scaling) -> tuple[int, int]:
    low, high = dlref.quantize(activation(np.array([-np.inf, np.inf])), *scaling)
    return int(low), int(high)
