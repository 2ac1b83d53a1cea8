from functools import partial

import numpy as np
import pytest

import dlref
from dlref import net

RNG = np.random.default_rng(5)


def floats(*shape):
    return RNG.standard_normal(shape, np.float32)


W, BIAS, DEPTHWISE, DENSE = floats(4, 3, 2, 3), floats(4), floats(1, 3, 3, 2), floats(5, 24)


def branching():
    network = net.Network()
    x = network.input("x", (None, 5, 6, 3))
    options = {"stride": (2, 3), "padding": "same", "activation": dlref.relu}
    left, right = network.layer(
        "halves", dlref.split, network.layer("conv", dlref.conv2d, x, W, BIAS, **options), [2, 2]
    )
    blurred = network.layer("depthwise", dlref.depthwise_conv2d, left, DEPTHWISE, padding="same")
    joined = network.layer("joined", dlref.concat, [right, blurred])
    network.output(network.layer("scores", dlref.dense, joined, w=DENSE), blurred)
    return network


def by_hand(x):
    y = np.maximum(dlref.conv2d(x, W, BIAS, stride=(2, 3), padding="same"), 0)
    blurred = dlref.depthwise_conv2d(y[..., :2], DEPTHWISE, padding="same")
    return np.concatenate([y[..., 2:], blurred], -1).reshape(len(x), 24) @ DENSE.T, blurred


@pytest.mark.parametrize("method", ["fast", "loops"])
@pytest.mark.parametrize("batch", [0, 1, 3])
def test_runs_as_the_same_calls_made_by_hand(method, batch):
    x = floats(batch, 5, 6, 3)
    for got, wanted in zip(branching().run(x, method=method), by_hand(x), strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-4, strict=True)


def test_the_table_is_true_of_the_values():
    network = branching()
    values = network.intermediates(floats(1, 5, 6, 3))
    assert list(values) == ["x", "conv", "halves.0", "halves.1", "depthwise", "joined", "scores"]
    for operand in network.operands:
        x = values[operand.name]
        assert (operand.shape, operand.dtype, operand.bytes) == (x.shape, x.dtype, x.nbytes)
    assert [o.role[:3] for o in network.operands] == ["inp", *["int"] * 3, "out", "int", "out"]
    assert [(layer.inputs, layer.outputs) for layer in network.layers][1:4] == [
        ((1,), (2, 3)),
        ((2,), (4,)),
        ((3, 4), (5,)),
    ]
    assert "| 6 | scores | 1×5 | float32 | NC | output | 20 |" in repr(network.table())


def test_counts_multiply_adds_and_weights():
    network = branching()
    assert [layer.multiply_adds for layer in network.layers] == [6 * 4 * 18, 0, 6 * 2 * 9, 0, 120]
    assert network.resized((7, 5, 6, 3)).multiply_adds == 7 * network.multiply_adds
    assert network.weight_bytes == 4 * (72 + 4 + 18 + 120)


def test_a_block_is_one_layer():
    stages = [
        dlref.ConvBN(floats(*shape), floats(size), floats(size))
        for shape, size in [((6, 1, 1, 3), 6), ((1, 3, 3, 6), 6), ((3, 1, 1, 6), 3)]
    ]
    network, x = net.Network(), floats(2, 4, 5, 3)
    block = partial(dlref.mobileface_block, shortcut=True)
    operand = network.input("x", x.shape)
    network.output(network.layer("b", block.func, operand, *stages, shortcut=True))
    assert network.multiply_adds == 40 * (18 + 54 + 18)
    np.testing.assert_array_equal(network.run(x), block(x, *stages))


def test_building_does_none_of_the_arithmetic():
    network = net.Network()
    x = network.input("x", (1, 1000, 1000, 1000))  # 4 GB, and days of work
    y = network.layer("huge", dlref.depthwise_conv2d, x, np.ones((1, 99, 99, 1000), np.float32))
    assert y.shape == (1, 902, 902, 1000)


def test_layouts_are_tracked():
    network = net.Network()
    x = network.input("x", (1, 3, 3, 3), layout="NCHW")
    with pytest.raises(ValueError, match=r"layer 'pool'.*'positive' is NCHW"):
        network.layer("pool", dlref.max_pool2d, network.layer("positive", dlref.relu, x), 2)
    assert network.layer("a", dlref.nchw_to_nhwc, x).layout == "NHWC"
    assert network.layer("b", dlref.convert_layout, x, "NCHW", "nhwc").layout == "NHWC"


def test_inputs_are_never_changed_or_aliased():
    network, x = net.Network(), np.float32([[-1, 2]])
    operand = network.input("x", x.shape)
    view = network.layer("view", np.transpose, operand)
    network.output(operand, view, network.layer("r", np.transpose, view, activation=dlref.relu))
    results = [*network.run(x), *network.intermediates(x).values()]
    assert x.tolist() == [[-1, 2]] and results[2].tolist() == [[0, 2]]
    assert not any(np.shares_memory(x, result) for result in results)


def test_a_layer_added_after_a_run_counts():
    network, x = branching(), floats(2, 5, 6, 3)
    network.run(x)
    network.output(network.layer("more", dlref.relu, network["x"]))
    np.testing.assert_array_equal(network.run(x)[2], np.maximum(x, 0))


BAD_LAYERS = [
    (lambda n, x: n.layer("c", dlref.conv2d, x, floats(4, 3, 3, 5)), "layer 'c'.*3 channels"),
    (lambda n, x: n.layer("c", dlref.max_pool2d, x, 9), "layer 'c'.*kernel spans"),
    (lambda n, x: n.layer("c", dlref.add, x, n["conv"]), "layer 'c'.*do not fit"),
    (lambda n, x: n.layer("c", dlref.relu, x, strides=2), "layer 'c'.*strides"),
    (lambda n, x: n.layer("c", dlref.relu, floats(3)), "layer 'c'.*reads no operand"),
    (lambda n, x: n.layer("c", x, dlref.relu), "layer 'c'.*function must follow"),
    (lambda n, x: n.layer("c", dlref.relu, x, out=x), "layer 'c'.*out="),
    (lambda n, x: n.layer("c", dlref.relu, x, activation="relu"), "layer 'c'.*activation"),
    (lambda n, x: n.layer("c", dlref.relu, branching()["x"]), "layer 'c'.*another network"),
    (lambda n, x: n.layer("c", lambda x: None, x), "layer 'c'.*must return an array"),
    (lambda n, x: n.layer("c", lambda x: [], x), "layer 'c'.*must return an array"),
    (lambda n, x: n.layer("c", dlref.pad, x, [(0, 10**9)] * 4), "layer 'c'.*limit is 4 GiB"),
    (lambda n, x: n.layer("conv", dlref.relu, x), "already has .* 'conv'"),
    (lambda n, x: n.layer("halves", dlref.relu, x), "already has .* 'halves'"),
    (lambda n, x: n.layer(dlref.relu, x), "function must follow"),
    (lambda n, x: n.input("y", (1, -1)), "shape must be at least 0"),
    (lambda n, x: n.input("y", (10**6,) * 2), "limit is 4 GiB"),
    (lambda n, x: n.output("conv"), "expected an operand"),
]


@pytest.mark.parametrize(("build", "message"), BAD_LAYERS)
def test_a_bad_layer_is_refused_by_name_and_leaves_no_trace(build, message):
    network = branching()
    before = repr(network)
    with pytest.raises((ValueError, TypeError), match=message):
        build(network, network["x"])
    assert repr(network) == before


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], r"inputs are \['x'\], but it was given 0"),
        ([floats(5, 6, 3)], r"must have shape \(any, 5, 6, 3\).*Add a batch axis"),
        ([floats(1, 3, 5, 6)], "if it is NCHW"),
        (["cat.png"], "x must hold integers or floats"),
    ],
)
def test_bad_inputs_are_refused(inputs, message):
    with pytest.raises((ValueError, TypeError), match=message):
        branching().run(*inputs)


def test_an_integer_input_is_never_rounded_or_wrapped():
    with pytest.raises(TypeError, match="image must hold integers"):
        net.classifier().run(np.full((1, 28, 28, 1), 0.5))
    with pytest.raises(OverflowError, match="image reaches 256"):
        net.classifier().run(np.full((1, 28, 28, 1), 256))


def test_a_size_that_a_later_layer_cannot_take_is_refused_before_any_runs():
    network = net.Network()
    x = network.input("x", (1, None, 4, 1), example=(1, 6, 4, 1))
    network.output(network.layer("last", dlref.dense, x, DENSE))
    with pytest.raises(ValueError, match=r"layer 'last'.*20 values"):
        network.run(floats(1, 5, 4, 1))


def test_only_a_long_run_shows_progress(capsys):
    network = net.classifier()
    network.run(np.zeros((8, 28, 28, 1), int))
    assert capsys.readouterr().err == ""
    long = network.resized((8, 28, 28, 1)).schedule("loops", None)
    assert next(long).name == "stem" and "0% layer 1 of 14: stem" in capsys.readouterr().err
    network.run(np.zeros((1, 28, 28, 1), int), progress=True)
    assert "100% 14 layers done" in capsys.readouterr().err


def test_shows_itself_as_a_picture_with_the_numbers_as_text():
    network = branching()
    network.layer("$<b>$", dlref.relu, network["x"])
    data, _ = network._repr_mimebundle_()
    assert data["image/png"] and "6 layers, 660 multiply-adds, 856 bytes" in data["text/plain"]
    assert "$<b>$" in [text.get_text() for text in network.plot().axes[0].texts]
    assert "<b>" not in repr(network.table())
    assert list(net.Network()._repr_mimebundle_()[0]) == ["text/plain"]
