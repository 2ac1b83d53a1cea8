"""Test data for a call: its shapes, types and parameters, with values that bring mistakes out."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.ops.requantization import round_product
from dlref.verify import simulation
from dlref.verify.device import DATA, Call, Device

STYLES = ("mixed", "extreme", "mixed", "low", "mixed", "flat")
ROUNDS = 4
SPREAD = 90  # of a quantised result: most values then fit in a byte, and some saturate
LOGIT_OFFSETS = {"extreme": 1000, "low": -1000}  # exp leaves the range of even a double


def samples(call: Call, device: Device) -> Iterator[Call]:
    """The call with one set of data after another, the same each time. The first is ordinary."""
    names = [name for name in DATA if call.arguments.get(name) is not None]
    for seed, style in enumerate(STYLES * ROUNDS):
        rng = np.random.default_rng(seed)
        like = {name: np.asarray(call.arguments[name]) for name in names}
        data = {name: _values(rng, style, name, like[name], device) for name in names}
        sample = Call(call.function, call.arguments | data)
        if "scaled" in device.traits and style == "mixed":
            sample = _near_ties(rng, sample, device)
        yield sample


def _values(rng: np.random.Generator, style: str, name: str, like: Array, d: Device) -> Array:
    """Values from -1 to 1 in this style, brought to the range that suits the operand."""
    unit = rng.uniform(-1, 1, like.shape)
    if style == "extreme" and d.op != "softmax":  # long runs of one sign give the largest sums
        signs = rng.choice([-1, 1], like.shape[:1] + (1,) * (like.ndim - 1)) if name == "w" else 1
        unit = np.where(rng.random(like.shape) < 0.9, signs * (1 - unit**2 / 8), unit)
    elif style == "low" and name == "image":  # a lone bright pixel under a negative tap
        unit = np.where(rng.random(like.shape) < 0.9, -1, unit)
    elif style == "low" and name != "w":
        unit = -np.abs(unit)
    elif style == "flat" and name == "image":  # a flat patch sums to a multiple of the scale
        unit = np.full(like.shape, rng.uniform(0.5, 1.5)).clip(max=1)
    if d.op == "softmax":
        one_row_apart = np.arange(like.size).reshape(like.shape).min(d.axis, keepdims=True) == 0
        unit = 3 * unit + LOGIT_OFFSETS.get(style, 0) * (1 + one_row_apart)
    dtype = np.dtype(np.uint8 if name == "image" or like.dtype == bool else like.dtype)
    if dtype.kind == "f":
        return np.asarray(unit, dtype)
    centre, reach = _range(name, dtype, d, is_fitted=style == "mixed")
    limits = np.iinfo(np.int32 if dtype.itemsize > 2 and dtype.kind == "i" else dtype)
    return np.asarray(
        np.rint(centre + reach * unit).clip(limits.min, min(limits.max, 2**31)), dtype
    )


def _range(name: str, dtype: np.dtype[Any], d: Device, is_fitted: bool) -> tuple[Any, Any]:
    """The centre and the reach of an integer operand."""
    if d.op == "softmax":
        return 0, 1
    sums = SPREAD / _real_multiplier(d) if "scaled" in d.traits else 1000
    if name in ("bias", "acc"):
        return 0, np.minimum(np.median(sums) / 2 if name == "bias" else 2 * sums, 2**29)
    if is_fitted and {"scaled", "layer"} <= d.traits:
        terms = np.prod(d.kernel) if d.op == "depthwise" else d.w[0].size
        product = 3 * np.median(sums) / np.sqrt(terms)  # of the two reaches
        if name == "w" and product < 128**2:
            return np.median(d.weight_zero), np.clip(product / 128, 3, 128)
        if product < 3 * 128:
            return d.input_zero, max(product / 3, 3)
    return 127.5 if dtype.kind == "u" else -0.5, 128


def _real_multiplier(d: Device) -> Any:
    return np.maximum(d.multiplier, 1) / 2.0 ** (31 + np.minimum(d.right_shift, 62))


def _near_ties(rng: np.random.Generator, sample: Call, d: Device) -> Call:
    """Move one accumulator of each channel to a value on which two rounding rules disagree.

    Such values are too rare to meet by chance. The bias does the moving, so it takes a bias.
    """
    name = "acc" if d.op == "requantize" else "bias"
    if sample.arguments.get(name) is None or sample.arguments[name].dtype.itemsize < 4:
        return sample
    values = sample.arguments[name].copy()
    _, device = sample.run()
    pixels = rng.permutation(simulation.pixel_count(device))[:256]
    totals = simulation.sums(device, pixels)[0] + device.bias
    factors, shifts = (np.resize(each, totals.shape[1]) for each in (d.multiplier, d.right_shift))
    for channel, (factor, shift) in enumerate(zip(factors, shifts, strict=True)):
        disputed = _disputed(rng, d._replace(multiplier=factor, right_shift=shift))
        if disputed.size and (name == "acc" or values.size == len(factors)):
            steps = rng.choice(disputed) - totals[:, channel].astype(np.int64)
            nearest = np.abs(steps).argmin()
            values.flat[channel + (name == "acc") * pixels[nearest] * len(factors)] += steps[
                nearest
            ]
    return Call(sample.function, sample.arguments | {name: values})


def _disputed(rng: np.random.Generator, d: Device) -> Array:
    """Accumulators of one sign, within the clamp, that some two rules round differently."""
    halves = np.arange(max(d.clamp[0] - d.output_zero, -256), min(d.clamp[1] - d.output_zero, 256))
    nearest = np.rint((halves + 0.5) / _real_multiplier(d))
    near = (nearest[np.abs(nearest) < 2**29, None] + [-1, 0, 1]).astype(np.int64).ravel()
    rules = ("half_even", "half_up", "half_away", "double")
    results = [round_product(near * d.multiplier, d.right_shift, rule) for rule in rules]
    disputes = [
        near[(a != b) & (near * sign > 0)]
        for a, b in itertools.combinations(results, 2)
        for sign in (-1, 1)
    ]
    disputes = [each for each in disputes if each.size] or [near]
    return np.asarray(disputes[rng.integers(len(disputes))])
