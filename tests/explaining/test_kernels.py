"""The symbolic trace against two independent witnesses: probing, and the written arithmetic."""

import math

import numpy as np
import pytest

import dlref
from dlref import explain

RNG = np.random.default_rng(0)


def ints(*shape):
    return (2 * RNG.permutation(math.prod(shape)) - 5).reshape(shape).astype(np.int16)


X = ints(2, 3, 4, 2)
WINDOW = {"stride": (1, 2), "padding": ((1, 0), (1, 2)), "dilation": (2, 1)}
CALLS = [
    (dlref.conv2d, (X, ints(2, 2, 3, 2), ints(2)), WINDOW),
    (dlref.conv2d, (X, ints(4, 1, 2, 1)), {"groups": 2}),
    (dlref.depthwise_conv2d, (X, ints(1, 2, 2, 4), ints(4)), WINDOW),
    (dlref.im2col, (X, (2, 3)), WINDOW | {"order": "chw", "bias_value": 1, "pad_value": 9}),
    (dlref.col2im, (ints(1, 6, 4), (1, 3, 4, 1), 2), {}),
    (dlref.col2im, (ints(1, 2, 4), (1, 3, 4, 1), 2), {"stride": 2}),
    (dlref.depthwise_im2col, (X, 2), {"depth_multiplier": 2, "padding": "same", "bias_value": 1}),
    (dlref.weights_matrix, (ints(3, 1, 2, 2), ints(3)), {"order": "chw"}),
    (dlref.depthwise_weights_matrix, (ints(1, 2, 3, 2), ints(2)), {}),
    (dlref.dense, (X, ints(3, 24), ints(3)), {}),
    (dlref.max_pool2d, (X, (2, 3)), {"stride": 2, "padding": 1, "ceil_mode": True}),
    (dlref.avg_pool2d, (X, (2, 3)), {"stride": 2, "padding": 1, "count_padding": True}),
    (dlref.global_avg_pool, (X,), {}),
    (dlref.batch_norm, (X, ints(2), ints(2)), {}),
    (dlref.add_bias, (X, ints(2)), {}),
    (dlref.prelu, (X, np.array([0.5, 0.25])), {}),
    (dlref.softmax, (X % 4,), {"axis": 2}),
    (dlref.crop, (X,), {"top": 1, "left": 2, "height": 2, "width": 1}),
    (dlref.concat, ([X, ints(2, 3, 4, 1)],), {}),
    (dlref.split, (X, [1, 3]), {"axis": 2}),
    (dlref.convert_layout, (X, "OIHW", "HWIO"), {}),
    (dlref.nhwc_to_nchw, (X,), {}),
    (dlref.nchw_to_nhwc, (X,), {}),
    (dlref.flatten, (X,), {"order": "chw"}),
    (dlref.from_buffer, (ints(8), (2, 3)), {"dtype": "int16", "row_pitch": 8}),
    *[(dlref.pad, (ints(2, 3), [(1, 0), (4, 2)]), {"mode": m}) for m in dlref.ops.padding.MODES],
]
each_call = pytest.mark.parametrize(
    ("function", "args", "kwargs"), CALLS, ids=[call[0].__name__ for call in CALLS]
)


def output_indexes(result):
    if isinstance(result, list):
        return [(n, *index) for n, piece in enumerate(result) for index in np.ndindex(piece.shape)]
    return list(np.ndindex(result.shape))


@each_call
def test_tracing_and_probing_find_the_same_sources(function, args, kwargs):
    traced = explain(function, *args, **kwargs)
    probed = explain(lambda first: function(first, *args[1:], **kwargs), args[0])
    indexes = output_indexes(function(*args, **kwargs))
    assert [traced.sources(i) for i in indexes] == [probed.sources(i) for i in indexes]
    assert any(traced.sources(index) for index in indexes)


@each_call
def test_the_written_arithmetic_gives_the_real_result(function, args, kwargs):
    scene, result = explain(function, *args, **kwargs), function(*args, **kwargs)
    names = {part.name: part.values for part in scene.parts if hasattr(part, "values")}
    names |= {"arrays": args[0], "exp": math.exp}
    for index in output_indexes(result):
        formula = scene.step(index).text.split("\n")[0].split(" = ")[1].split(", from")[0]
        formula = formula.split(", in the")[0].split(", since")[0].replace("×", "*")
        expected = result[index[0]][index[1:]] if isinstance(result, list) else result[index]
        assert eval(formula, names) == pytest.approx(expected)


@each_call
def test_both_renderers_draw_it(function, args, kwargs):
    scene = explain(function, *args, **kwargs)
    assert "outline:2px" in scene._repr_html_()
    assert scene.title in [text.get_text() for text in scene.plot().axes[0].texts]


def test_addresses_follow_the_callers_strides():
    x = np.arange(24, dtype=np.int16).reshape(1, 2, 3, 4).transpose(0, 2, 3, 1)  # NCHW bytes
    scene = explain(dlref.conv2d, x, np.ones((1, 1, 1, 2), int))
    assert "reads bytes 10–11, 34–35 of x" in scene.step((0, 1, 1, 0)).text


def test_a_maximum_marks_its_winner():
    x = np.array([[1, 7], [3, 2]]).reshape(1, 2, 2, 1)
    assert explain(dlref.max_pool2d, x, 2).step((0, 0, 0, 0)).marks == (("x", (0, 0, 1, 0)),)


def test_no_argument_is_changed_and_later_changes_do_not_show():
    x = np.array([[1.0, 2.0]])
    scene = explain(dlref.batch_norm, x, [2, 2], [1, 1], out=x)
    assert x.tolist() == [[1, 2]]
    x[0, 0] = 55
    assert "55" not in [text.get_text() for text in scene.plot().axes[0].texts]


@pytest.mark.parametrize(
    ("function", "args"),
    [
        (dlref.conv2d, (np.ones((1, 224, 224, 3)), np.ones((8, 3, 3, 3)))),
        (dlref.pad, (np.ones((2, 2)), 5000)),
        (dlref.relu, ([1.0] * 5000,)),
        (np.negative, (np.ones((100, 100)),)),
    ],
)
def test_too_large_says_what_would_fit(function, args):
    with pytest.raises(ValueError, match=r"too large to draw.*would fit"):
        explain(function, *args)


def test_bad_arguments_get_the_operations_own_error():
    with pytest.raises(ValueError, match="OIHW"):
        explain(dlref.conv2d, np.ones((1, 4, 5, 2)), np.ones((1, 2, 3, 3)))
    with pytest.raises(TypeError, match=r"explain\(conv2d, x, w\)"):
        explain(np.ones(3))


def test_counted_padding_holds_zeros_and_the_overhang_nothing():
    options = {"stride": 2, "padding": (0, 1), "ceil_mode": True, "count_padding": True}
    scene = dlref.explain(dlref.avg_pool2d, ints(1, 1, 4, 1), (1, 3), **options)
    assert scene.parts[0].margins[1] == (1, 2)
    assert scene.parts[0].texts == {(0, 0, -1, 0): "0", (0, 0, 4, 0): "0"}
