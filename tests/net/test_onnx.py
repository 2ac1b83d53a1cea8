"""What an imported network looks like, which sizes it takes, and what is refused."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper

import dlref
from dlref import net
from dlref.net.onnx_import import schemas
from dlref.net.onnx_import.operators import OPERATORS
from tests.net.onnx_models import Model, assert_agrees, conversions, operations, runtime
from tests.oracles import assert_close, floats, nchw, nhwc


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def after_conv(rng, shape=None, opset=18):
    """A model, and the (2, 4, 5, 7) result of its first convolution."""
    m = Model(opset)
    return m, m.Conv(m.input(floats(rng, 2, 3, 6, 8), shape), floats(rng, 4, 3, 2, 2))


def refusal(model, **options):
    with pytest.raises(ValueError, match="dlref cannot import this model") as caught:
        net.from_onnx(model, **options)
    return str(caught.value)


# Layouts and names


def test_nothing_is_converted_between_convolutions(rng):
    m, x = after_conv(rng)
    x = m.BatchNormalization(x, *abs(floats(rng, 4, 4)))
    x = m.Add(m.PRelu(x, floats(rng, 4, 1, 1)), floats(rng, 5, 1))
    x = m.Concat(*m.Split(x, np.int64([1, 3]), axis=1, results=2)[::-1], axis=-3)
    x = m.Pad(m.Slice(x, *np.int64([[1], [4], [2]])), np.int64([0, 0, 1, 0, 0, 0, 0, 2]))
    gate = m.Gemm(m.ReduceMean(x, np.int64([2, 3]), keepdims=0), floats(rng, 4, 4))
    x = m.Mul(m.Reshape(gate, np.int64([2, 4, 1, 1])), m.Softmax(x, axis=1))
    m.Flatten(m.GlobalAveragePool(m.Conv(x, floats(rng, 3, 4, 1, 1))))
    network = m.check()
    assert conversions(network) == ["nchw_to_nhwc"]
    kernels = "batch_norm prelu add split concat crop pad global_avg_pool dense softmax multiply"
    assert set(kernels.split()) <= set(operations(network))
    assert network.layers[-1].kwargs == {"order": "hwc"}


def test_transposes_at_the_edges_of_an_nhwc_model_cost_nothing(rng):
    m = Model()
    x = m.Mul(m.input(floats(rng, 2, 6, 8, 3)), floats(rng, 3))
    x = m.Conv(m.Transpose(x, perm=[0, 3, 1, 2]), floats(rng, 4, 3, 2, 2))
    m.Softmax(m.Transpose(x, perm=[0, 2, 3, 1]))
    network = m.check()
    assert operations(network) == ["multiply", "conv2d", "softmax"]
    assert {operand.layout for operand in network.operands} == {"NHWC"}
    assert m.check(m.Identity("softmax4"))["identity5"].role == "output"


def test_an_input_read_twice_is_converted_once(rng):
    m = Model()
    x = m.input(floats(rng, 1, 3, 4, 5))
    m.Add(x, m.Conv(x, floats(rng, 3, 3, 1, 1)))
    assert operations(m.check()) == ["nchw_to_nhwc", "conv2d", "add", "nhwc_to_nchw"]


def test_intermediates_have_the_names_and_values_of_the_models_tensors(rng):
    m, x = after_conv(rng)
    first, second = m.Split(m.Relu(x), num_outputs=2, axis=1, results=2)
    names = [x, "relu1", first, second, m.Add(first, second)]
    values = net.from_onnx(m.proto(), fuse=False).intermediates(*m.feeds)
    assert list(values) == ["in0", "in0.nhwc", *names, "add3.nchw"]
    for name, expected in zip(names, runtime(m.proto(*names), *m.feeds), strict=True):
        assert_close(values[name], nhwc(expected))


def test_a_name_of_ours_never_takes_one_of_the_models(rng):
    m, x = after_conv(rng)
    m.nodes.append(helper.make_node("Sigmoid", [x], ["in0.nhwc"]))
    assert m.check()["in0.nhwc"].shape == (2, 5, 7, 4)


def test_an_activation_is_fused_only_if_nothing_else_reads_its_input(rng):
    m, x = after_conv(rng)
    y = m.Clip(x, np.float32(-1), np.float32(1))
    assert "clip" not in operations(m.check(y))
    assert "clip" in operations(m.check(y, fuse=False))
    assert "clip" in operations(m.check(y, x))
    assert "clip" not in operations(m.check(m.Relu(y)))
    m, x = after_conv(rng)
    assert "relu" in operations(m.check(m.Add(m.Relu(m.Identity(x)), x)))


def test_the_method_reaches_the_kernels(rng, monkeypatch):
    m = Model()
    m.MatMul(m.Conv(m.input(floats(rng, 1, 2, 6)), floats(rng, 3, 2, 2)), floats(rng, 5, 2))
    network = m.check()
    assert network.multiply_adds == 5 * 12 + 3 * 10
    monkeypatch.setattr(np, "matmul", None)  # every fast kernel here needs it
    assert_agrees(network, m.proto(), *m.feeds, method="loops")


@pytest.mark.parametrize("dtype", [np.float16, np.float64])
def test_other_floats_keep_their_type(rng, dtype):
    m = Model()
    x = m.Gemm(m.input(floats(rng, 2, 3).astype(dtype)), floats(rng, 3, 4).astype(dtype), alpha=0.5)
    m.check(m.Softmax(m.Sigmoid(m.Clip(x, dtype(0), dtype(6)))))


def test_bytes_in_a_constant_out_and_an_input_passed_through(rng):
    m = Model()
    x = m.input(rng.integers(0, 256, (1, 3, 4, 5), np.uint8))
    scaled = m.Div(m.Cast(x, to=TensorProto.FLOAT), np.float32(255))
    m.check(scaled, m.Shape(x), m.Identity(x), m.Add(x, x), m.Div(np.int64([-7, 7]), np.int64(2)))


# Sizes


def test_shape_arithmetic_follows_the_batch_size(rng):
    m, x = after_conv(rng, ["batch", 3, 6, 8])
    batch = m.Unsqueeze(m.Gather(m.Shape(x), np.int64(0)), np.int64([0]))
    rows = m.Mul(batch, np.int64([2]))
    m.Gemm(m.Reshape(x, m.Concat(rows, np.int64([70]), axis=0)), floats(rng, 70, 3))
    network = net.from_onnx(m.proto())
    assert network.input_shapes == [(1, 3, 6, 8)]
    for batch in 3, 1, 2:
        assert_agrees(network, m.proto(), floats(rng, batch, 3, 6, 8))
    assert network.run(floats(rng, 0, 3, 6, 8)).shape == (0, 3)


def test_a_symbolic_height_and_width_take_any_size(rng):
    m, _ = after_conv(rng, [1, 3, "height", "width"])
    network = net.from_onnx(m.proto())
    assert network.input_shapes == [(1, 3, 224, 224)]
    assert_agrees(network, m.proto(), floats(rng, 1, 3, 9, 4))
    with pytest.raises(ValueError, match=r"must have shape \(1, 3, any, any\)"):
        network.run(floats(rng, 2, 3, 9, 4))


def test_a_model_that_needs_another_size_says_how_to_give_it(rng):
    m, x = after_conv(rng, ["n", 3, "height", "width"])
    m.Gemm(m.Flatten(x), floats(rng, 140, 3))
    assert "shapes={'in0': (1, 3, 224, 224)}" in refusal(m.proto())
    m.check(shapes={"in0": (1, 3, 6, 8)})
    with pytest.raises(ValueError, match=r"shapes names \['x'\], but the model's inputs are"):
        net.from_onnx(m.proto(), shapes={"x": (1, 3, 6, 8)})
    m.inputs[0].type.tensor_type.ClearField("shape")
    with pytest.raises(ValueError, match="'in0' has no shape; pass shapes="):
        net.from_onnx(m.proto())
    m.check(shapes={"in0": (1, 3, 6, 8)})


def test_layers_added_after_the_import_survive_another_batch_size(rng):
    m, x = after_conv(rng, ["batch", 3, 6, 8])
    network = net.from_onnx(m.proto())
    network.output(network.layer("sum", dlref.add, network[x], network.input("b", (4,))))
    y, total = network.run(*m.feeds, [1, 2, 3, 4])
    assert_close(total, nhwc(y) + np.float32([1, 2, 3, 4]))


def test_only_an_operand_of_this_network_takes_an_unused_name(rng):
    m, x = after_conv(rng)
    network = net.from_onnx(m.proto())
    with pytest.raises(ValueError, match="named 'in0'"):
        network.rename(network[x], "in0")
    with pytest.raises(ValueError, match="another network"):
        network.rename(net.from_onnx(m.proto())[x], "y")


# Refusals


def test_every_unsupported_node_is_listed_even_after_another(rng):
    m, x = after_conv(rng)
    _, indices = m.MaxPool(m.Tanh(x), kernel_shape=[1, 1], results=2)
    cube = m.Unsqueeze(m.Cast(indices, to=TensorProto.FLOAT), np.int64([2]))
    m.Erf(m.Relu(m.Conv(m.Conv(cube, floats(rng, 4, 4, 1, 1, 1)), floats(rng, 4, 4, 1, 1, 1))))
    lines = refusal(m.proto()).splitlines()[1:]
    listed = ["'tanh1' (Tanh)", "'maxpool2' (MaxPool)", "'conv5' (Conv)", "'conv6' (Conv)"]
    assert [line.split(":")[0] for line in lines] == [f"  node {n}" for n in listed] + [
        "  node 'erf8' (Erf)"
    ]


ONES, ONE = np.ones((4, 4, 1, 1), np.float32), np.float32(1)
REFUSED = {
    "no attribute 'colour'": lambda m, x: m.Relu(x, colour=1),
    "domain 'com.example'": lambda m, x: m.Relu(x, domain="com.example"),
    "'value_string' is not supported": lambda m, x: m.Constant(value_string="a"),
    "BFLOAT16 is not supported": lambda m, x: m.Cast(x, to=TensorProto.BFLOAT16),
    "STRING is not supported": lambda m, x: m.Add(x, np.array(["a"], object)),
    "weights must be a constant": lambda m, x: m.Conv(x, m.input(ONES)),
    "every input must be a constant": lambda m, x: m.Floor(x),
    "both pads and auto_pad": lambda m, x: m.Conv(x, ONES, pads=[1] * 4, auto_pad="VALID"),
    "no auto_pad='SAME'": lambda m, x: m.Conv(x, ONES, auto_pad="SAME"),
    "but the weights read 8": lambda m, x: m.Conv(x, ONES, group=2),
    "kernel_shape": lambda m, x: m.Conv(x, ONES, kernel_shape=[2, 2]),
    "stride": lambda m, x: m.Conv(x, ONES, strides=[1, 1, 1]),
    "float64": lambda m, x: m.Add(x, np.float64(1)),
    "training mode": lambda m, x: m.Dropout(x, ONE / 2, np.True_),
    "export the model for inference": lambda m, x: m.BatchNormalization(
        x, *ONES[:, :, 0, 0], training_mode=1, results=3
    ),
    "give pads in its place": lambda m, x: m.MaxPool(
        x, kernel_shape=[2, 2], strides=[2, 2], auto_pad="VALID", ceil_mode=1
    ),
    "scales for blocks": lambda m, x: m.QuantizeLinear(x, ONE, block_size=2),
    "not 'symmetric'": lambda m, x: m.Pad(x, np.ones(8, np.int64), mode="symmetric"),
    "the limit is 4 GiB": lambda m, x: m.ConstantOfShape(np.int64([2**20, 2**20])),
    "which no earlier node makes": lambda m, x: m.Relu("nothing"),
    "divides an integer by zero": lambda m, x: m.Div(m.Shape(x), np.int64(0)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_node_and_the_cause(rng, cause):
    m, x = after_conv(rng, opset=21)
    REFUSED[cause](m, x)
    _, line = refusal(m.proto()).splitlines()
    assert line.startswith(f"  node {m.nodes[-1].name!r} ({m.nodes[-1].op_type}): ")
    assert cause in line


def test_opsets_whose_meaning_is_not_known_are_refused(rng, monkeypatch):
    for opset, advice in (6, "version_converter"), (999, "upgrade onnx"):
        with pytest.raises(ValueError, match=advice):
            net.from_onnx(after_conv(rng, opset=opset)[0].proto())
    monkeypatch.setattr(schemas, "NEWEST_OPSET", 21)
    assert "definition in opset 22" in refusal(after_conv(rng, opset=22)[0].proto())


# Files


def test_the_shipped_model_agrees_with_onnx_runtime_and_can_be_quantised():
    network, (images, labels) = net.from_onnx(str(dlref.data.onnx_file())), dlref.data.fashion()
    x = nchw(images) / np.float32(255)
    assert_agrees(network, onnx.load(dlref.data.onnx_file()), x)
    assert np.mean(net.quantize(network, x).run(x).argmax(1) == labels) > 0.87


def test_a_cut_off_empty_or_foreign_file_is_named(tmp_path):
    whole, path = dlref.data.onnx_file().read_bytes(), tmp_path / "model.onnx"
    cuts = [whole[:end] for end in (*range(40), *range(40, len(whole) - 4, 499))]
    for content in (*cuts, b"not a model\n", b'{"graph": {}}', b"PK\3\4" + bytes(50)):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=r"model\.onnx is not a whole ONNX model"):
            net.from_onnx(path)
    with pytest.raises(FileNotFoundError, match=r"absent\.onnx"):
        net.from_onnx(tmp_path / "absent.onnx")
    with pytest.raises(TypeError, match=r"a path or an onnx\.ModelProto, not bytes"):
        net.from_onnx(whole)


def test_external_data_must_be_whole_and_in_the_models_folder(rng, tmp_path):
    m, _ = after_conv(rng)
    (folder := tmp_path / "model").mkdir()
    path, weights = folder / "model.onnx", folder / "weights"
    onnx.save(m.proto(), path, save_as_external_data=True, location="weights", size_threshold=0)
    assert_agrees(net.from_onnx(path), m.proto(), *m.feeds)
    bare = onnx.load(path, load_external_data=False)
    assert "pass the model's path" in refusal(bare)

    (tmp_path / "weights").write_bytes(data := weights.read_bytes())
    weights.write_bytes(data[:-8])
    with pytest.raises(ValueError, match=r"must be whole|does not fill"):
        net.from_onnx(path)
    weights.unlink()
    for location in "weights", "../weights", str(tmp_path / "weights"):
        bare.graph.initializer[0].external_data[0].value = location
        path.write_bytes(bare.SerializeToString())
        with pytest.raises(ValueError, match="in the model's folder"):
            net.from_onnx(path)


def test_the_model_is_left_as_it_was(rng):
    model = after_conv(rng)[0].proto()
    before = model.SerializeToString()
    net.from_onnx(model)
    assert model.SerializeToString() == before


def test_onnx_loads_on_first_use_and_its_absence_names_the_extra():
    script = "import sys; from dlref import net; assert 'onnx' not in sys.modules\n"
    script += "sys.modules['onnx'] = None; net.from_onnx('model.onnx')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "dlref's 'onnx' extra" in done.stderr.splitlines()[-1]


def test_the_manual_lists_every_operator_and_its_example_runs():
    page = Path(__file__).parents[2] / "docs" / "onnx.md"
    table = page.read_text("utf-8").split("## Operators")[1].split("## ")[0]
    assert set(re.findall(r"`(\w+)`(?=,| \|)", table)) == OPERATORS.keys()
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert attempted and not failed
