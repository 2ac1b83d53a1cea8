import numpy as np
import pytest

import dlref
from dlref.ops.requantization import ROUNDINGS
from tests.exact import any_of, assert_same, requantized

each_rule = pytest.mark.parametrize("rule", ROUNDINGS)


@each_rule
def test_ties_and_int32_extremes(rule):
    acc = np.int32([-(2**31), 1 - 2**31, -(2**30), 2**30, 2**31 - 2, 2**31 - 1, *range(-13, 14)])
    for multiplier in 0, 1, 2**30, 2**30 + 1, 3 * 2**29, 2**31 - 1:
        for shift in -31, -2, -1, 0, 1, 2, 3, 30, 31, 32, 33, 70:
            got = dlref.requantize(acc, multiplier, shift, dtype=np.int32, rounding=rule)
            assert_same(got, requantized(acc, multiplier, shift, 0, np.int32, rule))


@each_rule
@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])
def test_per_channel_with_a_zero_point(rule, dtype):
    rng = np.random.default_rng(0)
    acc, zero = any_of(rng, np.int16, 40, 7), any_of(rng, dtype)
    multiplier, shift = rng.integers(2**30, 2**31, 7), rng.integers(-1, 10, 7)
    got = dlref.requantize(acc, multiplier, shift, zero_point=zero, dtype=dtype, rounding=rule)
    assert_same(got, requantized(acc, multiplier, shift, zero, dtype, rule))


@pytest.mark.parametrize("shape", [(9000, 5), (2, 20001)])
def test_channels_stay_aligned_across_tiles(shape):
    rng = np.random.default_rng(0)
    acc, shift = any_of(rng, np.int32, *shape), rng.integers(0, 9, shape[1], np.int32)
    got = dlref.requantize(acc, 2**30, shift, dtype=np.int32, rounding="floor")
    assert_same(got, acc >> (shift + 1))


def test_rounding_twice_can_miss_the_nearest_value():
    assert dlref.requantize([1, 5], 2**30, 1).tolist() == [0, 1]
    assert dlref.requantize([1, 5], 2**30, 1, rounding="double").tolist() == [1, 2]


def test_the_clamp_comes_after_the_zero_point():
    got = dlref.requantize([-40, 4, 400], 2**30, 0, zero_point=10, clamp=(10, 50))
    assert got.tolist() == [10, 12, 50]


def test_a_single_number_and_an_empty_batch():
    assert_same(dlref.requantize(6, 2**30, 0), np.array(3, np.int8))
    assert dlref.requantize(np.zeros((0, 2), int), 2**30, [0, 1]).shape == (0, 2)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"acc": [2**31]}, OverflowError, "accumulator reaches 2147483648"),
        ({"acc": [1.0]}, TypeError, "acc must hold integers"),
        ({"multiplier": 0.25}, TypeError, "quantize_multiplier"),
        ({"multiplier": -1}, ValueError, "multiplier must be at least 0"),
        ({"multiplier": 2**31}, OverflowError, "multiplier"),
        ({"multiplier": [1, 2, 3]}, ValueError, "one value for each channel"),
        ({"right_shift": -32}, ValueError, "right_shift must be at least -31"),
        ({"zero_point": 128}, ValueError, "zero_point for int8"),
        ({"rounding": "nearest"}, ValueError, "half_even"),
        ({"clamp": (5, 4)}, ValueError, "clamp's high end"),
        ({"clamp": "relu"}, TypeError, "activation_clamp"),
    ],
)
def test_refusals(change, error, message):
    with pytest.raises(error, match=message):
        dlref.requantize(**{"acc": [1, 2], "multiplier": 2**30, "right_shift": 0} | change)
