"""Models exported by each of PyTorch's two exporters. These run only where PyTorch is installed."""

import numpy as np
import onnx
import pytest

from dlref import net
from tests.net.onnx_models import assert_agrees, conversions
from tests.oracles import floats
from tools.models import STAGES

torch = pytest.importorskip("torch", reason="PyTorch is in no default install")
nn, functional = torch.nn, torch.nn.functional


class Module(nn.Module):
    """A function of x and some layers."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def conv(inputs, outputs, kernel=1, stride=1, groups=1, activation=nn.ReLU6):
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs, momentum=1), activation())


def mobilenet_v2():
    layers, channels = [conv(3, 32, 3, 2)], 32
    for expansion, outputs, count, first in STAGES:
        for stride in [first] + [1] * (count - 1):
            wide = channels * expansion
            block = nn.Sequential(*[conv(channels, wide)] * (expansion > 1))
            block.extend(
                [conv(wide, wide, 3, stride, wide), conv(wide, outputs, 1, 1, 1, nn.Identity)]
            )
            layers.append(Module(lambda x, f: x + f(x), block) if channels == outputs else block)
            channels = outputs
    head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(), nn.Linear(1280, 1000)
    return nn.Sequential(*layers, conv(channels, 1280), *head), (3, 224, 224), 1


def squeeze_and_excite():
    def forward(x, stem, gate, dense):
        x = stem(x)
        x = x * functional.hardsigmoid(gate(x.mean((2, 3), keepdim=True)))
        return dense(functional.silu(x).mean((2, 3))).softmax(-1)

    stem = conv(3, 16, 5, 2, activation=nn.Hardswish)
    return Module(forward, stem, nn.Conv2d(16, 16, 1), nn.Linear(16, 5)), (3, 32, 40), 1


def channel_shuffle():
    def forward(x, stem, branch, last):
        kept, changed = stem(x).chunk(2, 1)
        x = torch.cat([kept, branch(changed)], 1)
        n, c, h, w = x.size()
        return last(x.view(n, 2, c // 2, h, w).transpose(1, 2).reshape(n, -1, h, w))

    return Module(forward, conv(3, 12, 3), conv(6, 6, 3, 1, 6), conv(12, 8)), (3, 16, 20), 3


def pools_and_flatten():
    def forward(x, first, prelu, dense):
        x = prelu(first(functional.pad((x - 0.5) / 0.25, (1, 2, 0, 1), mode="reflect")))
        x = functional.avg_pool2d(functional.max_pool2d(x, 3, 2, ceil_mode=True), 3, 2, 1)
        return dense(functional.leaky_relu(x).view(x.size(0), -1))

    layers = nn.Conv2d(3, 6, 3, dilation=2), nn.PReLU(6), nn.Linear(6 * 4 * 5, 7)
    return Module(forward, *layers), (3, 18, 22), 1


def detector_head():
    def forward(x, stem, boxes):
        x = torch.cat([x[..., row::2, column::2] for row in (0, 1) for column in (0, 1)], 1)
        x = stem(functional.pad(x, (0, 1, 0, 1)))
        return boxes(x.permute(0, 2, 3, 1)).reshape(x.shape[0], -1, 4), x.flatten(2).sigmoid()

    return Module(forward, conv(12, 8, 3, 2), nn.Linear(8, 12)), (3, 16, 24), 2


def audio():
    first = nn.BatchNorm1d(4), nn.Conv1d(4, 8, 5, padding="same"), nn.ReLU(), nn.MaxPool1d(2)
    second = nn.Conv1d(8, 8, 3, groups=8), nn.AvgPool1d(2), nn.AdaptiveAvgPool1d(1)
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Linear(8, 3)), (4, 40), 1


MODELS = mobilenet_v2, squeeze_and_excite, channel_shuffle, pools_and_flatten, detector_head, audio


@pytest.mark.parametrize("dynamo", [False, True])
@pytest.mark.parametrize("build", MODELS)
def test_an_exported_model_agrees_with_onnx_runtime(build, dynamo, tmp_path):
    torch.manual_seed(0)
    (model, shape, converted), path = build(), str(tmp_path / "model.onnx")
    model(example := torch.randn(2, *shape))  # gives the batch norms real statistics
    batch = {"dynamic_shapes": [{0: "n"}]} if dynamo else {"dynamic_axes": {"x": {0: "n"}}}
    torch.onnx.export(model.eval(), (example,), path, input_names=["x"], dynamo=dynamo, **batch)
    network = net.from_onnx(path)
    for count in 1, 3:
        assert_agrees(network, onnx.load(path), floats(np.random.default_rng(0), count, *shape))
    assert len(conversions(network)) == converted
