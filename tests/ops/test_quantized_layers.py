"""ONNX Runtime gets like-signed operands: its uint8-by-int8 path can saturate on AVX2."""

from fractions import Fraction

import numpy as np
import pytest

import dlref
from dlref.core.rounding import RULES
from dlref.ops.requantization import ROUNDINGS
from tests.exact import ROUND, any_of, assert_same, clamped, real, requantized
from tests.oracles import METHODS, nchw, nhwc, onnx_op, random_window

each_dtype = pytest.mark.parametrize("dtype", [np.int8, np.uint8])
each_method = pytest.mark.parametrize("method", METHODS)
UNSCALED = {"multiplier": 2**30, "right_shift": -1}


def unsigned(q, dtype):
    """The same distances from the zero point, in uint8."""
    return np.uint8(np.asarray(q, int) - np.iinfo(dtype).min)


def conv_integer(x, w, input_zero, weight_zero, **attributes):
    images, filters = nchw(unsigned(x, x.dtype)), nchw(unsigned(w, w.dtype))
    zeros = unsigned(input_zero, x.dtype), unsigned(weight_zero, w.dtype)
    return nhwc(onnx_op("ConvInteger", images, filters, *zeros, **attributes))


def assert_layer(layer, x, w, filters, oracle, rng, **keywords):
    """Check a layer against `oracle(input_zero, weight_zero)`, its accumulators before the bias."""
    zeros = {"input_zero": any_of(rng, x.dtype), "weight_zero": any_of(rng, w.dtype)}
    bias, zero, rule = any_of(rng, np.int16, filters), any_of(rng, x.dtype), rng.choice(ROUNDINGS)
    acc = oracle(*zeros.values()) + bias
    multiplier, shift = dlref.quantize_multiplier(rng.uniform(30, 130, filters) / abs(acc).max())
    expected = requantized(acc, multiplier, shift, zero, x.dtype, rule)
    stage = {"multiplier": multiplier, "right_shift": shift, "output_zero": zero, "rounding": rule}
    for method in METHODS:
        assert_same(layer(x, w, bias, method=method, **zeros, **stage, **keywords), expected)
    # Scaling hides an accumulator's low bits, so cancel one pixel's with the bias: all must go.
    cancel = (bias - acc).reshape(-1, filters)[0]
    assert not layer(x, w, cancel, **zeros, **UNSCALED, **keywords).reshape(-1, filters)[0].any()


@each_dtype
@pytest.mark.parametrize("seed", range(25))
def test_convolution_agrees_with_conv_integer(seed, dtype):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng)
    groups, depth, filters = rng.integers(1, 4, 3).tolist()
    x = any_of(rng, dtype, 2, *size, groups * depth)
    w = any_of(rng, dtype if seed % 3 else np.int8, groups * filters, *kernel, depth)

    def oracle(*zeros):
        return conv_integer(x, w, *zeros, group=groups, **attributes)

    assert_layer(dlref.quantized_conv2d, x, w, len(w), oracle, rng, groups=groups, **keywords)


@each_dtype
@pytest.mark.parametrize("seed", range(15))
def test_depthwise_agrees_with_conv_integer(seed, dtype):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, attributes = random_window(rng)
    filters = 3 * (1 + seed % 2)
    x, w = any_of(rng, dtype, 2, *size, 3), any_of(rng, dtype, 1, *kernel, filters)

    def oracle(*zeros):
        return conv_integer(x, w.swapaxes(0, 3), *zeros, group=3, **attributes)

    assert_layer(dlref.quantized_depthwise_conv2d, x, w, filters, oracle, rng, **keywords)


@each_dtype
@pytest.mark.parametrize("channels", [1, 4, 3000])  # the last has sums beyond float32's 24 bits
def test_dense_agrees_with_conv_integer(channels, dtype):
    rng = np.random.default_rng(channels)
    x, w = any_of(rng, dtype, 2, 2, 3, channels), any_of(rng, dtype, 3, 2, 3, channels)

    def oracle(*zeros):
        return conv_integer(x, w, *zeros)[:, 0, 0]

    assert_layer(dlref.quantized_dense, x, w.reshape(3, -1), 3, oracle, rng)


@pytest.mark.parametrize(
    ("layer", "shape"),
    [
        (dlref.quantized_conv2d, (2, 1, 2, 1)),
        (dlref.quantized_depthwise_conv2d, (1, 1, 2, 2)),
        (dlref.quantized_dense, (2, 2)),
    ],
)
def test_a_weight_zero_point_for_each_filter_and_a_clamp(layer, shape):
    x, w = np.uint8([[[[1], [10]]]]), np.full(shape, 5, np.uint8)
    assert layer(x, w, weight_zero=[4, 2], **UNSCALED).ravel().tolist() == [11, 33]
    assert layer(x, w, weight_zero=[4, 2], clamp=(12, 30), **UNSCALED).ravel().tolist() == [12, 30]


@each_method
@pytest.mark.parametrize("layer", [dlref.quantized_conv2d, dlref.quantized_depthwise_conv2d])
def test_padding_is_the_zero_point(layer, method):
    x, w = np.int8([[[[10]]]]), np.full((1, 3, 3, 1), 2, np.int8)
    assert layer(x, w, input_zero=3, padding="same", method=method, **UNSCALED).item() == 14


@each_method
def test_the_accumulator_has_32_bits_and_no_more(method):
    x = np.int8([[127] * 3])
    assert dlref.quantized_dense(x, x, [-48387], method=method, **UNSCALED).item() == 0
    assert dlref.quantized_dense(x, x, [2**31 - 1 - 48387], method=method, **UNSCALED) == 127
    for w, bias in (x, 2**31 - 48387), (-x, 48386 - 2**31):
        with pytest.raises(OverflowError, match="accumulator reaches"):
            dlref.quantized_dense(x, w, [bias], method=method, **UNSCALED)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"x": np.ones((1, 2))}, TypeError, "x must be int8 or uint8"),
        ({"w": [[1, 2]]}, TypeError, "w must be int8 or uint8"),
        ({"bias": [0.5]}, TypeError, "bias must hold integers"),
        ({"bias": [2**31]}, OverflowError, "bias reaches"),
        ({"input_zero": 128}, ValueError, "input_zero for int8"),
        ({"weight_zero": [1, 2]}, ValueError, "weight_zero must have shape"),
        ({"output_zero": -129}, ValueError, "output_zero for int8"),
    ],
)
def test_layer_refusals(change, error, message):
    with pytest.raises(error, match=message):
        dlref.quantized_dense(
            **{"x": np.int8([[1, 2]]), "w": np.int8([[1, 2]])} | UNSCALED | change
        )


@each_dtype
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "ratios", [(0.5, 0.25), (0.3, 0.71), (1.9, 0.004), (0.999, 2.3e-7), (0, 1)]
)
def test_add_is_the_exact_sum_rounded_once(ratios, rule, dtype):
    rng = np.random.default_rng(0)
    a, b = any_of(rng, dtype, 30, 4), any_of(rng, dtype, 4)
    zero_a, zero_b, zero = (any_of(rng, dtype) for _ in range(3))
    multiplier, shift = dlref.quantize_multiplier(ratios)
    for_a, for_b = map(real, multiplier, shift)
    sums = [(int(p) - zero_a) * for_a + (int(q) - zero_b) * for_b for p, q in np.broadcast(a, b)]
    expected = np.array([clamped(ROUND[rule](total) + zero, dtype) for total in sums], dtype)
    options = {"input_zero": (zero_a, zero_b), "output_zero": zero, "rounding": rule}
    got = dlref.quantized_add(a, b, multiplier=multiplier, right_shift=shift, **options)
    assert_same(got, expected.reshape(a.shape))


def test_add_over_several_tiles_with_a_clamp():
    rng = np.random.default_rng(0)
    a, b = any_of(rng, np.int8, 7), any_of(rng, np.int8, 9000, 7)
    got = dlref.quantized_add(a, b, clamp=(0, 99), **UNSCALED)
    assert_same(got, np.int8((a.astype(int) + b).clip(0, 99)))


def test_add_at_the_limit_of_int64_and_beyond():
    top = np.uint8([255])
    assert dlref.quantized_add(top, top, multiplier=2**31 - 1, right_shift=[1, 23]) == 128
    with pytest.raises(ValueError, match="differ by at most 22"):
        dlref.quantized_add(top, top, multiplier=2**31 - 1, right_shift=[1, 24])
    with pytest.raises(ValueError, match="for a, for b"):
        dlref.quantized_add(top, top, multiplier=[1, 2, 3], right_shift=0)


def assert_pools_exactly(x, kernel, zero, rule, **keywords):
    # A mean of small integers is a simple fraction, which float64 pins down.
    means = dlref.avg_pool2d(x.astype(float) - zero, kernel, **keywords)
    exact = [ROUND[rule](Fraction(mean).limit_denominator(100)) + zero for mean in means.flat]
    for method in METHODS:
        options = {"zero_point": zero, "rounding": rule, "method": method}
        got = dlref.quantized_avg_pool2d(x, kernel, **options, **keywords)
        assert_same(got, np.array(exact, x.dtype).reshape(means.shape))


@each_dtype
@pytest.mark.parametrize("seed", range(40))
def test_average_pooling_is_the_exact_mean_rounded(seed, dtype):
    rng = np.random.default_rng(seed)
    size, kernel, keywords, _ = random_window(rng, pooling=True)
    keywords |= {"ceil_mode": seed % 2, "count_padding": seed // 2 % 2}
    x = any_of(rng, dtype, 2, *size, 2)
    assert_pools_exactly(x, kernel, any_of(rng, dtype), RULES[seed % 5], **keywords)


@pytest.mark.parametrize("size", [2, 4])
def test_average_pooling_drops_a_last_window_that_starts_in_the_padding(size):
    x = any_of(np.random.default_rng(0), np.int8, 1, size, size, 1)
    assert_pools_exactly(x, 2, 5, "half_even", padding=((0, 2), (0, 2)), ceil_mode=True)


def test_the_default_rounding_is_that_of_qlinearconv():
    rng, one = np.random.default_rng(0), np.float32(1)
    x, w = rng.integers(0, 99, (1, 6, 7, 3), np.uint8), rng.integers(0, 7, (4, 2, 3, 3), np.uint8)
    # A ratio of 1/8 is exact in ONNX Runtime's float32, and makes one output in eight a tie.
    operands = nchw(x), one, np.uint8(50), nchw(w), one, np.uint8(3), 8 * one, np.uint8(128)
    zeros = {"input_zero": 50, "weight_zero": 3, "output_zero": 128}
    got = dlref.quantized_conv2d(x, w, multiplier=2**30, right_shift=2, padding=1, **zeros)
    assert_same(got, nhwc(onnx_op("QLinearConv", *operands, pads=[1] * 4)))
