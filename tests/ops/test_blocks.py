import numpy as np
import pytest

import dlref
from dlref import ConvBN
from dlref.tracing import stages
from tests.oracles import METHODS, assert_close, floats, nchw, nhwc, onnx_op, random_window

each_method = pytest.mark.parametrize("method", METHODS)


def random_case(rng, seed):
    """(x, the depthwise kernel, dlref's keywords, ONNX's attributes). Odd seeds give bytes."""
    size, kernel, keywords, attributes = random_window(rng)
    del keywords["dilation"], attributes["dilations"]
    shape = (2, *size, rng.integers(1, 4))
    x = rng.integers(0, 256, shape, np.uint8) if seed % 2 else floats(rng, *shape)
    return x, kernel, keywords, attributes


def conv_bn(rng, *shape):
    channels = shape[0] if shape[0] > 1 else shape[3]
    return ConvBN(floats(rng, *shape), floats(rng, channels), floats(rng, channels))


def face_weights(rng, channels, wide, outputs, kernel=(3, 3)):
    shapes = (wide, 1, 1, channels), (1, *kernel, wide), (outputs, 1, 1, wide)
    return [conv_bn(rng, *shape) for shape in shapes]


def halves(stage, first):
    return stage._replace(weights=(stage.weights[:first], stage.weights[first:]))


def onnx_depthwise(y, w, attributes):
    return onnx_op("Conv", y, w.transpose(3, 0, 1, 2).copy(), group=y.shape[1], **attributes)


def onnx_prelu(y, alpha):
    if alpha is None:
        return onnx_op("LeakyRelu", y, alpha=0.2)
    return onnx_op("PRelu", y, alpha.reshape(-1, 1, 1))


def onnx_batch_norm(y, stage):
    mean, variance = np.zeros_like(stage.scale), np.ones_like(stage.scale)
    return onnx_op("BatchNormalization", y, *stage[1:], mean, variance, epsilon=0.0)


def onnx_mobileface(x, expand, depthwise, project, attributes):
    y = onnx_op("Conv", nchw(x).astype(np.float32), nchw(expand.weights))
    y = onnx_op("Relu", onnx_batch_norm(y, expand))
    y = onnx_op(
        "Relu", onnx_batch_norm(onnx_depthwise(y, depthwise.weights, attributes), depthwise)
    )
    return nhwc(onnx_batch_norm(onnx_op("Conv", y, nchw(project.weights)), project))


def assert_close_at_scale(got, expected):
    """Bytes make sums in the thousands, and their rounding noise grows with them."""
    assert_close(got, expected, 1e-5 * max(1, np.abs(expected).max() / 100))


@pytest.mark.parametrize("seed", range(32))  # every mix of bytes and the four optional arguments
def test_mobilenet_block_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x, kernel, keywords, attributes = random_case(rng, seed)
    wide = x.shape[3] if seed & 2 else 5
    expand = None if seed & 2 else floats(rng, wide, 1, 1, x.shape[3])
    expand_alpha = None if seed & 4 else floats(rng, wide)
    depthwise_alpha = None if seed & 8 else floats(rng, wide)
    bias = None if seed & 16 else floats(rng, 2)
    depthwise, project = floats(rng, 1, *kernel, wide), floats(rng, 2, 1, 1, wide)

    y = nchw(x).astype(np.float32)
    if expand is not None:
        y = onnx_prelu(onnx_op("Conv", y, nchw(expand)), expand_alpha)
    y = onnx_prelu(onnx_depthwise(y, depthwise, attributes), depthwise_alpha)
    expected = nhwc(onnx_op("Conv", y, nchw(project), bias))

    weights = expand, expand_alpha, depthwise, depthwise_alpha, project, bias
    for method in METHODS:
        got = dlref.mobilenet_block(x, *weights, method=method, **keywords)
        assert_close_at_scale(got, expected)


@pytest.mark.parametrize("seed", range(20))
def test_mobileface_block_agrees_with_onnx_runtime_whole_and_split(seed):
    rng = np.random.default_rng(seed)
    x, kernel, keywords, attributes = random_case(rng, seed)
    expand, depthwise, project = whole = face_weights(rng, x.shape[3], 5, 3, kernel)
    expected = onnx_mobileface(x, *whole, attributes)
    split = halves(expand, 1 + seed % 4), depthwise, halves(project, 1 + seed % 2)
    for method in METHODS:
        for weights in whole, split:
            got = dlref.mobileface_block(x, *weights, method=method, **keywords)
            assert_close_at_scale(got, expected)


@each_method
@pytest.mark.parametrize("dtype", [np.float32, np.uint8])
def test_the_shortcut_adds_the_input_after_the_last_batch_norm(dtype, method):
    rng = np.random.default_rng(0)
    x, weights = rng.integers(0, 256, (2, 3, 4, 2)).astype(dtype), face_weights(rng, 2, 5, 2)
    x.flags.writeable = False
    expected = onnx_mobileface(x, *weights, {"auto_pad": "SAME_UPPER"}) + x
    assert expected.min() < 0, "a ReLU after the sum would show"
    got = dlref.mobileface_block(x, *weights, shortcut=True, method=method)
    assert_close_at_scale(got, expected)


@each_method
def test_integer_blocks_are_exact_and_do_not_wrap(method):
    stage = ConvBN(np.int8([[[[127]]]]), np.int8([127]), np.int8([1]))
    got = dlref.mobileface_block(np.uint8([[[[255]]]]), *[stage] * 3, shortcut=True, method=method)
    assert got.dtype == np.int64
    assert got.item() == ((255 * 127**2 + 1) * 127**2 + 1) * 127**2 + 1 + 255


def test_every_stage_runs_by_the_method_asked_for(monkeypatch):
    def refuse(*arguments):
        raise AssertionError("a fast kernel ran")

    for kernel in "convolution.conv2d", "depthwise.depthwise_conv2d", "batch_norm.batch_norm":
        monkeypatch.setattr(f"dlref.ops.{kernel}_fast", refuse)
    x, weights = np.ones((1, 2, 3, 2)), face_weights(np.random.default_rng(0), 2, 3, 2)
    assert dlref.mobileface_block(x, *weights, method="loops").shape == x.shape
    with pytest.raises(AssertionError, match="fast kernel"):
        dlref.mobileface_block(x, *weights)


def test_parts_are_joined_in_order_before_one_batch_norm():
    expand, depthwise, project = face_weights(np.random.default_rng(0), 2, 6, 2)
    expand = expand._replace(weights=tuple(np.split(expand.weights, [1, 4])))
    ran = stages(dlref.mobileface_block, np.ones((1, 2, 3, 2)), expand, depthwise, project)
    assert [(stage.name, stage.result.shape[3]) for stage in ran[:5]] == [
        ("expand part 1", 1),
        ("expand part 2", 3),
        ("expand part 3", 2),
        ("expand join", 6),
        ("expand batch norm", 6),
    ]


@pytest.mark.parametrize(
    ("size", "outputs", "keywords", "shape"),
    [
        ((4, 6), 2, {"stride": 2}, "1, 2, 3, 2"),
        ((4, 6), 2, {"stride": (1, 2)}, "1, 4, 3, 2"),
        ((4, 6), 2, {"padding": "valid"}, "1, 2, 4, 2"),
        ((4, 6), 3, {}, "1, 4, 6, 3"),
        ((2, 2), 2, {"stride": 2}, "1, 1, 1, 2"),  # NumPy would broadcast this one
    ],
)
def test_a_shortcut_between_different_shapes_is_refused(size, outputs, keywords, shape):
    x, weights = np.ones((1, *size, 2)), face_weights(np.random.default_rng(0), 2, 4, outputs)
    with pytest.raises(ValueError, match=rf"shortcut.*\({shape}\).*stride 1"):
        dlref.mobileface_block(x, *weights, shortcut=True, **keywords)


@pytest.mark.parametrize(
    ("position", "shape", "message"),
    [
        (0, (4, 1, 1, 3), "^expand: "),
        (0, (4, 2, 1, 1), "^expand must be 1x1.*OIHW"),
        (0, (4, 3, 3, 2), "^expand must be 1x1"),
        (1, (3,), "^expand PReLU: .*alpha"),
        (2, (1, 3, 3, 3), "^depthwise: "),
        (3, (5,), "^depthwise PReLU: .*alpha"),
        (4, (2, 1, 1, 3), "^project: "),
        (5, (3,), "^project: .*bias"),
    ],
)
def test_a_mobilenet_error_names_its_stage(position, shape, message):
    shapes = [(4, 1, 1, 2), (4,), (1, 3, 3, 4), (4,), (2, 1, 1, 4), (2,)]
    shapes[position] = shape
    with pytest.raises(ValueError, match=message):
        dlref.mobilenet_block(np.ones((1, 4, 6, 2)), *map(np.ones, shapes))


def test_a_mobileface_error_names_its_stage():
    x = np.ones((1, 4, 6, 2))
    expand, depthwise, project = face_weights(np.random.default_rng(0), 2, 4, 2)
    with pytest.raises(TypeError, match="depthwise must be a ConvBN"):
        dlref.mobileface_block(x, expand, depthwise.weights, project)
    with pytest.raises(ValueError, match=r"^project batch norm: .*scale"):
        dlref.mobileface_block(x, expand, depthwise, project._replace(scale=expand.scale))
    by_input_channel = expand._replace(weights=tuple(np.split(expand.weights, 2, axis=3)))
    with pytest.raises(ValueError, match=r"^expand part 1: "):
        dlref.mobileface_block(x, by_input_channel, depthwise, project)
    as_list = expand._replace(weights=np.split(expand.weights, [1]))
    with pytest.raises(TypeError, match=r"parts of expand.*tuple"):
        dlref.mobileface_block(x, as_list, depthwise, project)
    with pytest.raises(TypeError, match="shortcut"):
        dlref.mobileface_block(x, expand, depthwise, project, shortcut="no")
