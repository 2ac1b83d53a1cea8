"""`diagnose`, on the outputs of kernels that were written without its catalogue."""

import time

import numpy as np
import pytest

import dlref
from dlref import verify
from dlref.verify import search, simulation
from dlref.verify.catalogue import KINDS, MISTAKES
from dlref.verify.device import OPERATIONS, Call, bind
from tests.course import ROOT
from tests.verify import wrong_kernels as wrong

RNG = np.random.default_rng(28)


def floats(*shape):
    return RNG.normal(size=shape).astype(np.float32)


def int8(*shape):
    return RNG.integers(-128, 128, shape).astype(np.int8)


def scaling(count, shift):
    multiplier = RNG.integers(2**30, 2**31, count).tolist()
    shifts = [shift + channel % 2 for channel in range(count)]
    return {"multiplier": multiplier, "right_shift": shifts, "input_zero": -21, "output_zero": 9}


def bias(count):
    return RNG.integers(-4000, 4000, count).astype(np.int32)


X, Q = floats(2, 8, 10, 3), int8(2, 8, 10, 3)
SAME = {"stride": 2, "padding": "same"}
ODD = {"stride": (2, 1), "dilation": (1, 2), "padding": ((3, 1), (1, 2))}
CEIL = {"stride": 2, "padding": ((1, 1), (1, 1)), "ceil_mode": True}
IMAGE = np.vstack([int8(4, 9), -(int8(6, 9) > 0).astype(np.int8), -np.ones((4, 9), np.int8)])
IMAGE = IMAGE.view(np.uint8)  # noise, then black and white specks, then plain white
MATRIX = [[4, -9, 35, 0, 17], [12, 31, -58, 21, -27], [25, 69, -13, 48, 9]]
# Each layer: its wrong twin, the operation, and the call.
LAYERS = {
    "conv": (wrong.conv, dlref.conv2d, (X, floats(4, 3, 3, 3), floats(4)), SAME),
    "odd conv": (wrong.conv, dlref.conv2d, (X, floats(4, 2, 3, 3), floats(4)), ODD),
    "dilated": (wrong.conv, dlref.conv2d, (X, floats(2, 3, 3, 3)), SAME | {"dilation": 2}),
    "uint8 conv": (wrong.conv, dlref.conv2d, (Q.view(np.uint8), floats(2, 3, 3, 3)), {}),
    "depthwise": (wrong.depthwise, dlref.depthwise_conv2d, (X, floats(1, 3, 3, 6)), SAME),
    "dense": (wrong.dense, dlref.dense, (X, floats(5, 240), floats(5)), {}),
    "qconv": (
        wrong.conv,
        dlref.quantized_conv2d,
        (Q, int8(4, 3, 3, 3), bias(4)),
        SAME | scaling(4, 7),
    ),
    "qdepthwise": (
        wrong.depthwise,
        dlref.quantized_depthwise_conv2d,
        (Q, int8(1, 3, 3, 3) // 16, bias(3) // 16),
        SAME | scaling(3, 2),
    ),
    "qdense": (wrong.dense, dlref.quantized_dense, (Q, int8(9, 240), bias(9)), scaling(9, 10)),
    "max": (wrong.max_pool, dlref.max_pool2d, (X - 1, (3, 3)), CEIL),
    "avg": (wrong.avg_pool, dlref.avg_pool2d, (X, (3, 3)), CEIL),
    "counted": (wrong.avg_pool, dlref.avg_pool2d, (X, (3, 3)), CEIL | {"count_padding": True}),
    "qavg": (wrong.avg_pool, dlref.quantized_avg_pool2d, (Q, (3, 3)), SAME | {"zero_point": 6}),
    "im2col": (wrong.im2col, dlref.im2col, (Q, (2, 3)), ODD | {"pad_value": -5}),
    "pad": (wrong.pad, dlref.pad, (X, [(0, 0), (1, 2), (3, 0), (0, 0)]), {"mode": "reflect"}),
    "filter": (wrong.filter2d, dlref.filter2d, (IMAGE, MATRIX), {"dtype": np.uint8}),
    "softmax": (wrong.softmax, dlref.softmax, (X[0] * 3 + 84,), {}),
}
# For each kind, the bugs of wrong_kernels.py that it covers, with the layers to plant them in.
BUGS = {
    "padding_side": {
        "spare cell first": "conv pad",
        "half kernel": "depthwise",
        "no leading pad": "im2col",
        "pad without dilation": "dilated",
    },
    "padding_value": {
        "edge": "conv pad",
        "mirror": "depthwise filter",
        "symmetric": "pad",
        "pads with 0": "max qconv im2col filter",
    },
    "weight_layout": {
        "reads oihw": "conv depthwise",
        "reads hwio": "conv",
        "fed oihw": "conv",
        "transposed": "dense",
    },
    "input_layout": {"reads nchw": "avg", "fed nchw": "dense", "chw": "im2col"},
    "output_layout": {"writes nchw": "depthwise"},
    "kernel_flip": {"flip": "conv filter"},
    "axes_swapped": {
        "kernel swapped": "odd conv",
        "strides swapped": "im2col",
        "dilations swapped": "im2col",
        "pads swapped": "odd conv",
    },
    "dilation": {"no dilation": "dilated", "dilation twice": "dilated"},
    "bias": {"no bias": "qdense", "bias twice": "conv"},
    "pool_divisor": {"other divisor": "avg counted", "counts overhang": "counted"},
    "ceil_mode": {"other ceil": "max"},
    "zero_point": {
        "no input zero": "qdense",
        "adds input zero": "qconv",
        "no output zero": "qdense",
    },
    "rounding": {
        "shift": "qdense",
        "cast": "qavg",
        "two roundings": "qdepthwise",
        "long shift": "qdense",
        "short shift": "qdense",
        "reciprocal": "filter",
    },
    "overflow": {"wraps": "qconv filter", "int16 sum": "qdense filter"},
    "signedness": {
        "unsigned input": "qavg",
        "signed input": "uint8 conv",
        "unsigned weights": "qdense",
    },
    "row_pitch": {"aligned rows": "max", "dirty rows": "depthwise", "aligned planes": "avg"},
    "softmax": {"wrong axis": "softmax", "no maximum": "softmax"},
}
KIND_OF = {bug: kind for kind, bugs in BUGS.items() for bug in bugs}
SINGLES = [
    (layer, bug)
    for bugs in BUGS.values()
    for bug, layers in bugs.items()
    for layer in ([layers] if layers in LAYERS else layers.split())
]
PAIRS = [
    ("conv", "spare cell first", "flip"),
    ("conv", "dirty rows", "no bias"),
    ("odd conv", "strides swapped", "writes nchw"),
    ("depthwise", "reads nchw", "reads oihw"),
    ("dense", "transposed", "bias twice"),
    ("qdepthwise", "pads with 0", "shift"),
    ("qconv", "unsigned weights", "wraps"),
    ("avg", "other ceil", "other divisor"),
    ("filter", "mirror", "reciprocal"),
    ("softmax", "wrong axis", "no maximum"),
]


def diagnosed(layer, *bugs, form="%f"):
    """The diagnosis of a flat output that went through printf."""
    kernel, function, args, kwargs = LAYERS[layer]
    values = kernel(set(bugs), *args, **kwargs)
    got = [value if isinstance(value, int) else float(form % value) for value in values]
    return verify.diagnose(got, function, *args, **kwargs)


def simplest(diagnosis):
    return [sorted(e.kinds) for e in diagnosis.explanations if len(e.kinds) == len(diagnosis.kinds)]


@pytest.mark.parametrize("form", ["%f", "%.4f", "%.9g"])
@pytest.mark.parametrize("layer", LAYERS)
def test_a_right_kernel_is_correct(layer, form):
    diagnosis = diagnosed(layer, form=form)
    assert diagnosis and diagnosis.correct and diagnosis.explanations == ()


@pytest.mark.parametrize(("layer", "bug"), SINGLES)
def test_one_mistake_is_named(layer, bug, no_pairs):
    diagnosis = diagnosed(layer, bug, form="%.4f")
    assert not diagnosis.correct
    assert diagnosis.kinds == (KIND_OF[bug],), diagnosis


@pytest.mark.parametrize(("layer", "first", "second"), PAIRS)
def test_two_mistakes_are_named(layer, first, second):
    assert sorted([KIND_OF[first], KIND_OF[second]]) in simplest(diagnosed(layer, first, second))


def row(values, dtype=None):
    return np.array(values, dtype).reshape(1, 1, -1, 1)


ALONG = {"stride": 1, "padding": (0, 1)}
BYTE = {"multiplier": 2**30, "right_shift": -1}
SMALL_CASES = [
    ("padding_side", dlref.conv2d, (row([1, 2, 3, 4]), row([1, 1, 1])), SAME, [6, 7], [3, 9]),
    ("padding_value", dlref.max_pool2d, (row([-1, -2]), (1, 2)), ALONG, [-1, -1, -2], [0, -1, 0]),
    (
        "weight_layout",
        dlref.conv2d,
        ([[[[1, 10], [100, 1000]]]], [[[[1, 3], [2, 4]]]]),
        {},
        [4231],
        [4321],
    ),
    ("input_layout", dlref.flatten, ([[[[1, 3], [2, 4]]]],), {}, [1, 3, 2, 4], [1, 2, 3, 4]),
    ("kernel_flip", dlref.conv2d, (row([1, 2, 3]), row([1, 0, -1])), {}, [-2], [2]),
    (
        "axes_swapped",
        dlref.im2col,
        (np.arange(1, 10).reshape(1, 3, 3, 1), 2),
        {"dilation": (1, 2)},
        [1, 3, 4, 6, 4, 6, 7, 9],
        [1, 2, 7, 8, 2, 3, 8, 9],
    ),
    (
        "dilation",
        dlref.conv2d,
        (row([1, 2, 3, 4, 5]), row([1, 1])),
        {"dilation": 2},
        [4, 6, 8],
        [6],
    ),
    ("pool_divisor", dlref.avg_pool2d, (row([2, 4]), (1, 2)), ALONG, [2, 3, 4], [1, 3, 2]),
    (
        "ceil_mode",
        dlref.max_pool2d,
        (row([1, 2, 3, 4]), (1, 3)),
        {"stride": 2, "ceil_mode": True},
        [3, 4],
        [3],
    ),
    (
        "zero_point",
        dlref.quantized_dense,
        (np.int8([[10]]), np.int8([[2]])),
        BYTE | {"input_zero": 3},
        [14],
        [26],
    ),
    ("rounding", dlref.requantize, ([1], 2**30, 1), {}, [0], [1]),
    ("overflow", dlref.dense, (np.int8([[127] * 3]), np.int8([[127] * 3])), {}, [48387], [-17149]),
    (
        "row_pitch",
        dlref.pad,
        ([[1, 2, 3], [4, 5, 6]], 0),
        {},
        [1, 2, 3, 4, 5, 6],
        [1, 2, 3, 0, 4, 5],
    ),
    ("softmax", dlref.softmax, ([1000.0, 999.0],), {}, [0.7311, 0.2689], [np.nan, np.nan]),
]


@pytest.mark.parametrize(("kind", "function", "args", "kwargs", "right", "got"), SMALL_CASES)
def test_a_case_that_fits_in_the_head(kind, function, args, kwargs, right, got, no_pairs):
    assert verify.diagnose(right, function, *args, **kwargs).correct
    assert [kind] in simplest(verify.diagnose(got, function, *args, **kwargs))


@pytest.mark.parametrize("layer", ["conv", "qconv", "dense", "max", "filter", "softmax"])
def test_noise_and_one_spoilt_cell_have_no_explanation(layer):
    _, function, args, kwargs = LAYERS[layer]
    right = function(*args, **kwargs).ravel()
    spoilt = right.copy()
    spoilt[right.argmax()] = right.min()
    for got in np.random.default_rng(1).permutation(right), spoilt:
        diagnosis = verify.diagnose(got, function, *args, **kwargs)
        assert not diagnosis and diagnosis.explanations == () and diagnosis.kinds == ()
        assert "nothing in the catalogue" in str(diagnosis)
        assert str(diagnosis.comparison) in str(diagnosis)


def test_one_per_cent_off_is_not_correct():
    _, function, args, kwargs = LAYERS["conv"]
    diagnosis = verify.diagnose(
        (1.01 * function(*args, **kwargs)).round(4), function, *args, **kwargs
    )
    assert not diagnosis.correct and diagnosis.explanations == ()


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_buffer_that_was_never_written_is_not_explained_away(value):
    _, function, args, kwargs = LAYERS["qconv"]
    diagnosis = verify.diagnose(np.full(160, value), function, *args, **kwargs)
    assert diagnosis.explanations == () and "Did the kernel write" in str(diagnosis)


def test_it_says_when_the_data_cannot_tell():
    """Flipping [[1, 2], [3, 4]] about its diagonal, or reading it channel first, is all one."""
    x, w = X[..., :2], np.float32([1, 2, 3, 4]).reshape(1, 1, 2, 2)
    diagnosis = verify.diagnose(wrong.conv({"reads oihw"}, x, w), dlref.conv2d, x, w)
    assert diagnosis.ambiguous and "cannot tell" in str(diagnosis)
    assert not diagnosed("conv", "flip").ambiguous


def test_pairs_that_fit_come_after_the_single_mistake():
    diagnosis = verify.diagnose([3, 9], dlref.conv2d, row([1, 2, 3, 4]), row([1, 1, 1]), **SAME)
    sizes = [len(explanation.kinds) for explanation in diagnosis.explanations]
    assert sizes == sorted(sizes) and set(sizes) == {1, 2}


def test_an_explanation_has_a_fix_and_a_notebook():
    diagnosis = diagnosed("dense", "transposed")
    first = diagnosis.explanations[0]
    assert first.notebooks == ("12_fully_connected.ipynb",)
    assert first.fix == "Index them as w[unit * inputs + feature]."
    assert first.fix in str(diagnosis) and first.fix in diagnosis._repr_html_()


def test_flat_data_hides_what_random_data_shows():
    def hidden(x, w):
        diagnosis = verify.diagnose(dlref.conv2d(x, w), dlref.conv2d, x, w)
        return {mistake.kind for mistake in diagnosis.hidden}

    w = floats(4, 3, 3, 3)
    assert {"kernel_flip", "input_layout"} <= hidden(X * 0 + 1, w * 0 + 1) - hidden(X, w)


@pytest.mark.parametrize(
    ("function", "args", "kwargs"),
    [
        (dlref.pad, (2.5, 1), {}),
        (dlref.requantize, (50, 2**30, 0), {}),
        (dlref.max_pool2d, (X[:, :4, :5], (2, 3)), {"stride": 1, "dilation": (1, 2)}),
    ],
)
def test_mistakes_that_leave_no_output_are_passed_over(function, args, kwargs):
    for got in [], [1234.5], np.full(np.size(function(*args, **kwargs)) + 1, 1234.5):
        assert verify.diagnose(got, function, *args, **kwargs).explanations == ()


def test_any_function_has_its_output_layout_checked():
    got = np.maximum(X, 0).transpose(0, 3, 1, 2)
    assert verify.diagnose(got, dlref.relu, X).kinds == ("output_layout",)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (([1], "conv2d", X), TypeError, "function must be an operation"),
        (([1], dlref.conv2d, X), TypeError, "conv2d: missing a required argument"),
        (("1 2 3", dlref.softmax, X), TypeError, "got must hold integers or floats"),
        (([1], dlref.softmax, X[:0]), ValueError, "nothing to check"),
    ],
)
def test_a_bad_call_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        verify.diagnose(*arguments)


def test_every_entry_has_a_kind_a_notebook_and_an_operation():
    devices = [Call(f, bind(f, args, kwargs)).run()[1] for f, args, kwargs in CALLS]
    assert {mistake.kind for mistake in MISTAKES} == KINDS.keys() >= BUGS.keys()
    assert {mistake for device in devices for mistake in search.relevant(device)} == {*MISTAKES}
    lessons = {mistake.notebook for mistake in MISTAKES}
    assert [name for name in lessons if not (ROOT / "notebooks" / name).exists()] == []


OTHER_CALLS = [
    (dlref.conv2d, (Q, int8(6, 2, 3, 1)), ODD | {"groups": 3}),
    (
        dlref.quantized_conv2d,
        (Q, int8(6, 2, 3, 1)),
        scaling(6, 7) | {"groups": 3, "weight_zero": range(6)},
    ),
    (dlref.quantized_add, (Q, Q[:1, :1, :1]), {**scaling(2, 0), "input_zero": (3, -4)}),
    (dlref.requantize, (bias((5, 4)), 2**30 + 7, 4), {"rounding": "double", "clamp": (-9, 99)}),
    (dlref.global_avg_pool, (X,), {}),
    (dlref.depthwise_im2col, (X, (2, 3)), ODD | {"depth_multiplier": 2, "bias_value": 1}),
    (dlref.im2col, (X, 3), CEIL | {"order": "chw", "bias_value": 1}),
    (dlref.flatten, (X,), {"order": "chw"}),
    (dlref.filter2d, (Q[0].view(np.uint8), MATRIX), {"border": "constant", "border_value": 9}),
    (dlref.filter2d, (IMAGE, MATRIX), {"border": "undefined", "division": "float_reciprocal"}),
]
CALLS = [layer[1:] for layer in LAYERS.values()] + OTHER_CALLS


def test_the_simulation_with_no_mistake_is_the_operation():
    assert {function for function, _, _ in CALLS} == OPERATIONS.keys()
    for function, args, kwargs in CALLS:
        expected, device = Call(function, bind(function, args, kwargs)).run()
        in_memory = expected.ravel()[simulation.addresses(device)]
        np.testing.assert_allclose(simulation.run(device), in_memory, rtol=1e-4, atol=1e-4)


def test_the_worst_case_on_a_real_layer_takes_under_two_seconds():
    """In processor time, so that a busy machine does not fail it."""
    call = int8(1, 32, 32, 16), int8(16, 3, 3, 16), bias(16)
    noise, kwargs, start = int8(32 * 32 * 16), scaling(16, 9), time.thread_time()
    diagnosis = verify.diagnose(noise, dlref.quantized_conv2d, *call, padding="same", **kwargs)
    assert time.thread_time() - start < 2 and diagnosis.explanations == ()
