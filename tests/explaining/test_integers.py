"""The working that `explain` writes for integer operations, redone line by line in fractions."""

import re
from fractions import Fraction

import numpy as np
import pytest

import dlref
from dlref import explain
from dlref.core.rounding import RULES
from dlref.ops.filters import BORDERS, DIVISIONS
from dlref.ops.requantization import ROUNDINGS
from tests.exact import ROUND, any_of

RNG = np.random.default_rng(0)
X, W = any_of(RNG, np.int8, 1, 3, 4, 2), any_of(RNG, np.int8, 2, 2, 3, 2)
IMAGE = any_of(RNG, np.uint8, 3, 4, 2)
# No taps cancel where a border repeats a pixel, which would hide that pixel from probing.
MATRIX = np.array([[3, -1, 2, 1, 4], [5, 7, 4, 3, 6], [-9, -11, -7, -8, -10]])
BIAS, TIES = np.int32([700, -1300]), np.arange(-11, 12)
WINDOW = {"stride": (1, 2), "padding": ((1, 0), (1, 2)), "dilation": (2, 1)}
LAYER = {"multiplier": [1518500250, 2**30], "right_shift": [7, 8], "output_zero": 5}
LAYER |= {"input_zero": 3, "weight_zero": [2, 7]}
PAIR = {"multiplier": [2**30, 3 * 2**29], "right_shift": [0, 2], "input_zero": (3, -4)}
POOL = {"zero_point": -7, "stride": 2, "padding": 1, "ceil_mode": True}
CALLS = [
    *[
        (dlref.filter2d, (IMAGE[..., 0], MATRIX), {"border": b, "border_value": 9})
        for b in BORDERS[:2]
    ],
    (dlref.filter2d, (IMAGE, MATRIX[:, :3]), {"border": "undefined"}),
    (dlref.filter2d, (IMAGE, MATRIX[:1]), {"scale": 1, "dtype": "int16"}),
    (dlref.filter2d, (IMAGE[..., 0], -MATRIX), {"scale": 16, "dtype": "int8"}),
    *[(dlref.filter2d, (np.uint8([[1, 2, 200]]), [[41]]), {"division": d}) for d in DIVISIONS],
    (dlref.quantize, (TIES / 4, 0.5, 124), {}),
    (dlref.quantize, (X / 7, [0.5, 0.03], [100, 3]), {"axis": 3, "dtype": "uint8"}),
    (dlref.dequantize, (X, [0.5, 0.125, 3], [-100, 0, 3]), {"axis": 1}),
    (dlref.to_fixed, (np.append(TIES / 32, [-9, 9]), 4), {}),
    (dlref.from_fixed, (X, 7), {}),
    *[
        (dlref.fixed_multiply, (X, np.int8([24, -3]), 4), {"overflow": o})
        for o in ("saturate", "wrap")
    ],
    *[(dlref.requantize, (TIES, 2**30, 1), {"rounding": r, "zero_point": -3}) for r in ROUNDINGS],
    (dlref.requantize, (np.int32(X), 3 * 2**29, [-1, 0]), {"rounding": "double"}),
    *[(dlref.quantized_conv2d, (X, W, BIAS), LAYER | WINDOW | {"rounding": r}) for r in ROUNDINGS],
    (dlref.quantized_conv2d, (IMAGE[None], W[:, :1, :1, :1]), LAYER | {"groups": 2}),
    (dlref.quantized_depthwise_conv2d, (X[..., :1], W[:1], BIAS), LAYER | WINDOW),
    (dlref.quantized_depthwise_conv2d, (X, W[:1]), LAYER | {"clamp": (5, 60)}),
    (dlref.quantized_dense, (X[:, :1], any_of(RNG, np.int8, 2, 8), BIAS), LAYER),
    *[(dlref.quantized_add, (X, X[0, 0]), PAIR | {"rounding": r}) for r in RULES],
    *[(dlref.quantized_avg_pool2d, (X, (2, 3)), POOL | {"rounding": r}) for r in RULES],
    (dlref.quantized_avg_pool2d, (X, 2), {"padding": 1, "count_padding": True}),
]
each_call = pytest.mark.parametrize(
    ("function", "args", "kwargs"), CALLS, ids=[call[0].__name__ for call in CALLS]
)
RULE_NAMED = {
    "to even": "half_even",
    "ties up": "half_up",
    "ties away": "half_away",
    "down": "floor",
    "toward zero": "toward_zero",
}


def value_of(text, names):
    """Arithmetic as a reader would do it: exactly, unless it says float32."""
    if match := re.fullmatch(r"(-?\d+) × float32\(1/(\d+)\)", text):
        return Fraction(str(np.float32(match[1]) * np.float32(1 / int(match[2]))))
    text = re.sub(r"low byte of (.*)", r"(\1 + 128) % 256 - 128", text)
    text = re.sub(r"\d+\.?\d*", r"Fraction('\g<0>')", text.replace("×", "*").replace("^", "**"))
    clamp = lambda value, low, high: min(max(value, low), high)  # noqa: E731
    return eval(text, {"Fraction": Fraction, "clamp": clamp} | names)


def follow(working):
    """The value that the working ends on. Each line must hold, and must use the one before."""
    names, last = {}, None
    for line in working.splitlines():
        if line.startswith(("reads", "meaning")):
            continue
        words, _, line = line.rpartition(": ")
        line, _, rounded = re.sub(", (saturated|counting padding)$", "", line).partition(" → ")
        sides = line.split(" = ")
        name = sides.pop(0) if re.fullmatch(r"acc|sum|mean|out.*", sides[0]) else ""
        only_rounds = rounded and len(sides) == 1
        value = last if only_rounds else value_of(sides[0], names)
        for side in sides:
            if side.endswith("…"):
                unit = Fraction(1, 10 ** len(side[:-1].partition(".")[2]))
                assert 0 < abs(value) - abs(Fraction(side[:-1])) < unit, working
                assert side.startswith("-") == (value < 0), working
            else:
                assert abs(value_of(side, names) - value) < 1e-12, working
        # Arm's first rounding starts again from the accumulator.
        if last is not None and value != last and words != "round, ties up":
            first = re.search(r"-?\d+|sum", sides[0])[0]
            assert value_of(first, names) == last, working
        if rounded:
            (rule,) = (rule for phrase, rule in RULE_NAMED.items() if phrase in words)
            value = ROUND[rule](value)
            assert value == int(rounded), working
        names[name] = last = value
    return last


@each_call
def test_the_working_leads_to_the_real_result(function, args, kwargs):
    scene, result = explain(function, *args, **kwargs), function(*args, **kwargs)
    for index, expected in np.ndenumerate(result):
        assert follow(scene.step(index).text) == expected.item()


@each_call
def test_tracing_and_probing_find_the_same_sources(function, args, kwargs):
    traced = explain(function, *args, **kwargs)
    probed = explain(lambda first: function(first, *args[1:], **kwargs), args[0])
    indexes = list(np.ndindex(function(*args, **kwargs).shape))
    assert [traced.sources(i) for i in indexes] == [probed.sources(i) for i in indexes]


@pytest.mark.parametrize("function", {call[0]: call for call in CALLS}, ids=lambda f: f.__name__)
def test_both_renderers_draw_it(function):
    _, args, kwargs = next(call for call in CALLS if call[0] is function)
    scene = explain(function, *args, **kwargs)
    assert "outline:2px" in scene._repr_html_()
    assert scene.title in [text.get_text() for text in scene.plot().axes[0].texts]


def test_one_output_all_the_way():
    x, w = np.int8([[[[13], [-7]]]]), np.int8([[[[4], [9], [-20]]]])
    keywords = {"input_zero": 3, "output_zero": 80, "padding": "same", "rounding": "double"}
    scene = explain(dlref.quantized_conv2d, x, w, [-1], multiplier=2**30, right_shift=1, **keywords)
    assert scene.step((0, 0, 0, 0)).text.splitlines() == [
        "acc = (3 - 3)×4 + (13 - 3)×9 + (-7 - 3)×-20 + -1",
        "acc = 0 + 90 + 200 + -1 = 289",
        "scale: 289 × 1073741824 / 2^32 = 72.25",
        "round, ties up: 289 × 1073741824 / 2^31 = 144.5 → 145",
        "round again, ties away: 145 / 2^1 = 72.5 → 73",
        "out[0, 0, 0, 0] = clamp(73 + 80, -128, 127) = 127, saturated",
        "reads bytes 0–1 of x",
    ]


def test_a_replicated_border_shows_the_pixels_that_it_repeats():
    image = explain(dlref.filter2d, IMAGE[..., 0], MATRIX).parts[0]
    padded = np.pad(IMAGE[..., 0], [(1, 1), (2, 2)], "edge")
    assert len(image.texts) == padded.size - image.values.size
    assert all(text == str(padded[y + 1, x + 2]) for (y, x), text in image.texts.items())


def test_separate_marks_the_cells_that_no_factors_can_give():
    matrix = np.outer([2, -4, 6], [3, 0, 1, 2])
    _, column, row, product = explain(dlref.separate, matrix).parts
    assert np.array_equal(np.outer(column.values, row.values), matrix)
    assert not product.tones
    matrix[2, 3] += 1
    scene = explain(dlref.separate, matrix)
    assert scene.parts[3].tones == {(2, 3): "wrong"}
    assert scene.steps[scene.selected].text == "product[2, 3] = 6×2 = 12, but the matrix has 13"
    assert "is None" in scene.title
    assert "rank 0" in repr(explain(dlref.separate, [[0, 0]]).plot())


@pytest.mark.parametrize("row", [[1, 2, 1], [-1, 0, 1], [-4, 1, -2], [0]])
def test_the_scale_and_the_range_of_a_matrix(row):
    scale = explain(dlref.matrix_scale, [row]).step(()).text
    assert follow(scale) == max(1, abs(sum(row)))
    scene = explain(dlref.accumulator_dtype, [row])
    ends = [follow(scene.step(end).text.splitlines()[0]) for end in (0, 1)]
    assert ends == [255 * sum(pick(tap, 0) for tap in row) for pick in (min, max)]


def test_the_multiplier_and_the_clamp():
    assert explain(dlref.quantize_multiplier, 0.1875).step(0).text.splitlines() == [
        "0.1875 = 0.75 × 2^-2",
        "right_shift = 2",
        "multiplier = round(0.75 × 2^31) = 1610612736",
    ]
    scene = explain(dlref.activation_clamp, "relu6", 0.05, -128)
    assert [follow(scene.step(end).text) for end in (0, 1)] == [-128, -8]
    assert "= 127, saturated" in explain(dlref.activation_clamp, "relu", 0.05).step(1).text


def test_a_multiplier_that_rounds_up_to_one_is_written_truly():
    lines = explain(dlref.quantize_multiplier, 1 - 2**-40).step(0).text.splitlines()
    assert lines[1:] == ["right_shift = -1", "multiplier = round(0.499999… × 2^31) = 1073741824"]


def test_an_absurd_shift_is_explained_at_once():
    text = explain(dlref.requantize, [-5], 2**30, 2**31 - 1, rounding="floor").step(0).text
    assert "round down: -0.000… → -1" in text
