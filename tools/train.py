"""Train the course's Fashion-MNIST classifier with PyTorch: python -m tools.train FOLDER.

Writes classifier.npz and fashion.npz into a new folder. Copy them to dlref/data to ship them.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

import dlref
from dlref.core.checks import Array
from tools.fashion import add_folder_option, read_split

EPOCHS, BATCH, PEAK_RATE, SEED = 6, 128, 0.02, 0
SHIPPED_TEST_IMAGES, CALIBRATION_IMAGES = 300, 100


def conv_bn(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> Any:
    """A convolution with no padding of its own, and its batch norm."""
    conv = nn.Conv2d(inputs, outputs, kernel, stride, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


def build() -> Any:
    """The layers that have weights, under the names that dlref.net.classifier reads."""
    layers = {"stem": conv_bn(1, 16, kernel=3, stride=2)}
    blocks = {"a": (16, 48, 24, 2), "b": (24, 72, 24, 1), "c": (24, 72, 40, 2)}
    for name, (inputs, wide, outputs, stride) in blocks.items():
        layers[f"{name}_expand"] = conv_bn(inputs, wide)
        layers[f"{name}_depthwise"] = conv_bn(wide, wide, kernel=3, stride=stride, groups=wide)
        layers[f"{name}_project"] = conv_bn(wide, outputs)
    layers |= {"head": conv_bn(40, 96), "logits": nn.Linear(96, 10)}
    return nn.ModuleDict(layers).to(memory_format=torch.channels_last)


def same(layer: Any, x: Any) -> Any:
    """Run a 3x3 layer on a square input with SAME padding, which PyTorch refuses at stride 2."""
    size, stride = x.shape[-1], layer[0].stride[0]
    total = 3 - (size % stride or stride)
    return layer(functional.pad(x, [total // 2, total - total // 2] * 2))


def forward(model: Any, images: Array) -> Any:
    """The logits of a batch of NHWC bytes."""
    x = same(model["stem"], torch.from_numpy(images).permute(0, 3, 1, 2) / 255).relu()
    for name in "abc":
        y = model[f"{name}_expand"](x).relu()
        y = same(model[f"{name}_depthwise"], y).relu()
        y = model[f"{name}_project"](y)
        x = x + y if x.shape == y.shape else y
    return model["logits"](model["head"](x).relu().mean((2, 3)))


def train(model: Any, images: Array, labels: Array, forward: Any = forward) -> None:
    """AdamW, with a learning rate that rises and falls once."""
    rng, steps = np.random.default_rng(SEED), len(images) // BATCH
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, EPOCHS * steps)
    for epoch in range(1, EPOCHS + 1):
        total = 0.0
        for batch in rng.permutation(len(images))[: steps * BATCH].reshape(steps, BATCH):
            targets = torch.from_numpy(labels[batch]).long()
            loss = functional.cross_entropy(forward(model, images[batch]), targets)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch} of {EPOCHS}: loss {total / steps:.3f}", flush=True)
    model.eval().requires_grad_(False)


def export(model: Any) -> dict[str, Any]:
    """Weights in dlref's layouts, and each batch norm as a scale and an offset."""
    *convolutions, (_, dense) = model.items()
    arrays = {"logits.weights": dense.weight.numpy(), "logits.bias": dense.bias.numpy()}
    for name, (conv, norm) in convolutions:
        layout = "IHWO" if conv.groups > 1 else "OHWI"
        arrays[f"{name}.weights"] = dlref.convert_layout(conv.weight.numpy(), "OIHW", layout)
        statistics = norm.weight, norm.bias, norm.running_mean, norm.running_var
        folded = dlref.fold_batch_norm(*(each.numpy() for each in statistics), epsilon=norm.eps)
        arrays[f"{name}.scale"], arrays[f"{name}.offset"] = folded
    return arrays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write; it must not exist yet")
    add_folder_option(parser)
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} already exists")
    images, labels = read_split(options.data, "train")
    test_images, test_labels = read_split(options.data, "t10k")
    options.folder.mkdir(parents=True)

    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    model = build()
    train(model, images, labels)
    logits = np.concatenate([forward(model, part).numpy() for part in np.split(test_images, 50)])
    print(f"test accuracy in PyTorch: {np.mean(logits.argmax(1) == test_labels):.2%}")

    np.savez_compressed(options.folder / "classifier.npz", **export(model))
    np.savez_compressed(
        options.folder / "fashion.npz",
        test_images=test_images[:SHIPPED_TEST_IMAGES],
        test_labels=test_labels[:SHIPPED_TEST_IMAGES],
        train_images=images[:CALIBRATION_IMAGES],
        train_labels=labels[:CALIBRATION_IMAGES],
        pytorch_logits=logits[:SHIPPED_TEST_IMAGES],  # an outside oracle for the tests
    )


if __name__ == "__main__":
    main()
