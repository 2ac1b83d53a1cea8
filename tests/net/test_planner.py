import numpy as np
import pytest

import dlref
from dlref import net
from dlref.net.display import nodes
from dlref.viz.graph import lanes


def random_graph(seed):
    """A dozen layers, each reading any earlier operands."""
    rng, network = np.random.default_rng(seed), net.Network()
    network.input("x", (1, 3, 5, 3))
    for name in map(str, range(12)):
        a, b = rng.choice(network.operands, 2)
        kind, channels = rng.integers(5), a.shape[3]
        if kind == 0:
            network.layer(name, dlref.concat, [a, b])
        elif kind == 1 and channels > 1:
            network.layer(name, dlref.split, a, [1, channels - 1])
        elif kind == 2 and a.shape == b.shape:
            network.layer(name, dlref.add, a, b)
        elif kind == 3:
            network.layer(name, np.flip, a, 2)  # a view of its input
        else:
            w = rng.standard_normal((rng.integers(1, 7), 3, 1, channels))
            w = w.astype(rng.choice(["float32", "float64"]))
            network.layer(name, dlref.conv2d, a, w, padding="same")
    read = {index for layer in network.layers for index in layer.inputs}
    network.output(*(o for o in network.operands if o.index not in read or rng.random() < 0.1))
    return network, rng.standard_normal((1, 3, 5, 3), np.float32)


def same(got, wanted):
    return all(np.allclose(a, b, rtol=1e-4, atol=1e-4) for a, b in zip(got, wanted, strict=True))


@pytest.mark.parametrize("seed", range(40))
def test_a_run_in_the_arena_gives_the_same_result(seed):
    network, x = random_graph(seed)
    alignment = (1, 16, 64)[seed % 3]
    plan = net.plan(network, alignment=alignment)
    assert same(plan.run(x), network.run(x))
    assert plan.clashes() == [] and all(offset % alignment == 0 for offset in plan.offsets)
    assert plan.lower_bound <= plan.arena_bytes < plan.no_reuse_bytes + 16 * alignment


@pytest.mark.parametrize("seed", range(20))
def test_a_result_put_on_its_own_input_is_corrupted(seed):
    network, x = random_graph(seed)
    plan, layer = net.plan(network), network.layers[-1]
    read, written = (network.operands[index] for index in (layer.inputs[0], layer.outputs[0]))
    wrong = plan.moved(written.name, plan.offsets[read.index])
    assert (read.name, written.name) in wrong.clashes()
    assert not same(wrong.run(x), network.run(x))


def test_reusing_the_bytes_of_a_shortcut_changes_the_answer():
    network, image = net.classifier(), dlref.data.fashion()[0][:1]
    plan = net.plan(network)
    np.testing.assert_allclose(plan.run(image), network.run(image), atol=1e-4)
    wrong = plan.moved("b_project", plan.offsets[network["a_project"].index])
    assert wrong.clashes() == [("a_project", "b_project")]
    assert np.abs(wrong.run(image) - network.run(image)).max() > 1
    assert [len(p.plot().axes[0].patches) for p in (plan, wrong)] == [15, 15]


def test_the_three_totals():
    network = net.Network()
    x = network.input("x", (1, 4, 6, 1), np.uint8)
    small = network.layer("small", dlref.max_pool2d, x, 2)
    network.output(network.layer("tiny", dlref.max_pool2d, small, 2))
    plan = net.plan(network)
    assert plan.lifetimes == ((0, 0), (0, 1), (1, 1)) and plan.offsets == (0, 32, 0)
    assert repr(plan) == "Arena 38 bytes; lower bound 30; without reuse 31"


@pytest.mark.parametrize("seed", range(10))
def test_no_wire_of_the_graph_runs_through_another(seed):
    network, _ = random_graph(seed)
    rows = nodes(network.operands, network.layers)
    lane = lanes(rows)
    written = {wire: row for row, node in enumerate(rows) for wire in node.writes}
    for row, node in enumerate(rows):
        for wire in node.reads:
            between = [other for other in written if written[wire] < written[other] < row]
            assert lane[wire] not in [lane[other] for other in between]


def test_refusals():
    network = net.classifier()
    plan = net.plan(network)
    with pytest.raises(ValueError, match="power of two, not 12"):
        net.plan(network, alignment=12)
    with pytest.raises(ValueError, match="no output yet"):
        net.plan(net.Network())
    with pytest.raises(ValueError, match=r"plan network\.resized"):
        plan.run(np.zeros((2, 28, 28, 1), int))
    with pytest.raises(ValueError, match="limit is 4 GiB"):
        plan.moved("stem", 2**40).run(np.zeros((1, 28, 28, 1), int))
    network.output(network["stem"])
    with pytest.raises(ValueError, match="plan it again"):
        plan.run(np.zeros((1, 28, 28, 1), int))
