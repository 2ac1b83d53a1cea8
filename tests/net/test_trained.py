"""The shipped classifier, in float and in int8."""

from functools import partial
from importlib.resources import files

import numpy as np
import pytest

import dlref
from dlref import net
from tools.accuracy import accuracies
from tools.fashion import DEBIAN_FOLDER

IMAGES, LABELS = dlref.data.fashion()
SAMPLES = dlref.data.fashion("train")[0]


def test_gives_the_logits_that_pytorch_gave():
    recorded = np.load(files("dlref.data") / "fashion.npz")["pytorch_logits"]
    np.testing.assert_allclose(net.classifier().run(IMAGES), recorded, atol=2e-4)


def test_is_small_and_has_a_residual_block():
    assert len((files("dlref.data") / "classifier.npz").read_bytes()) < 100_000
    values, weights = net.classifier().intermediates(IMAGES[:3]), dlref.data.classifier_weights()[0]
    stages = [weights[f"b_{stage}"] for stage in ("expand", "depthwise", "project")]
    block = dlref.mobileface_block(values["a_project"], *stages, shortcut=True)
    np.testing.assert_allclose(values["b_sum"], block, atol=1e-4)


@pytest.mark.skipif(not DEBIAN_FOLDER.exists(), reason="dataset-fashion-mnist is not installed")
def test_accuracy_on_the_whole_test_set():
    scores = accuracies(DEBIAN_FOLDER)
    assert scores["float32"] >= 0.88 and scores["int8"] >= scores["float32"] - 0.01


def test_the_quantised_network_is_integers_throughout():
    floats = net.classifier()
    integers = net.quantize(floats, SAMPLES)
    assert [operand.dtype.name for operand in integers.operands] == ["uint8"] + ["int8"] * 15
    for layer in integers.layers:
        given = [*layer.args[1:], *layer.kwargs.values()]
        assert not any(np.asarray(value).dtype.kind == "f" for value in given)
    assert np.mean(integers.run(IMAGES).argmax(1) == floats.run(IMAGES).argmax(1)) > 0.96
    np.testing.assert_array_equal(net.plan(integers).run(IMAGES[:1]), integers.run(IMAGES[:1]))


@pytest.mark.parametrize("per_channel", [True, False])
@pytest.mark.parametrize("seed", range(4))
def test_every_quantised_operand_stands_for_its_float(seed, per_channel):
    rng, network = np.random.default_rng(seed), net.Network()
    w, bias = rng.standard_normal((4, 3, 2, 3)), rng.standard_normal(4)
    w[1], w[2] = 0, w[2] * 1e-12  # a dead filter, and one that is nearly dead
    x = network.layer("nhwc", dlref.nchw_to_nhwc, network.input("x", (None, 3, 8, 9)))
    relu2 = partial(dlref.relu_clip, limit=8)
    y = network.layer("conv", dlref.conv2d, x, w, bias, padding="same", activation=relu2)
    z = network.layer("dw", dlref.depthwise_conv2d, y, rng.standard_normal((1, 1, 1, 4)))
    y = network.layer("sum", dlref.add, y, z)
    y = network.layer("mean", dlref.avg_pool2d, y, 3, stride=1, padding=1, count_padding=True)
    y = network.layer("max", dlref.max_pool2d, network.layer("relu", dlref.relu, y), 2)
    network.output(network.layer("out", dlref.dense, y, w=rng.standard_normal((5, 64))))
    samples = rng.standard_normal((20, 3, 8, 9)) + 0.5
    integers = net.quantize(network, samples, per_channel=per_channel)
    got = integers.intermediates(samples)
    for name, wanted in list(network.intermediates(samples).items())[1:]:
        real = dlref.dequantize(got[name], integers[name].scale, integers[name].zero_point)
        assert np.abs(real - wanted).mean() < 2.5 * integers[name].scale, name


def test_what_cannot_be_quantised_is_named():
    network = net.classifier()
    with pytest.raises(ValueError, match="'image' is empty"):
        net.quantize(network, SAMPLES[:0])
    network.layer("chances", dlref.softmax, network["logits"])
    network.layer("shifted", dlref.add, network["logits"], 1.0)
    with pytest.raises(ValueError, match="no integer form: 'chances', 'shifted'"):
        net.quantize(network, SAMPLES)
