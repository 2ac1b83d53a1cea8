import numpy as np

from dlref import net
from tools.models import mobilenet_v2


def test_mobilenet_v2_packs_close_to_its_bound():
    network = net.from_onnx(mobilenet_v2())
    plan, x = net.plan(network), np.random.default_rng(0).random((1, 3, 224, 224), np.float32)
    assert plan.arena_bytes <= 1.05 * plan.lower_bound
    np.testing.assert_allclose(plan.run(x), network.run(x), atol=1e-4)
