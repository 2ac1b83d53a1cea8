"""Train notebook 27's model with PyTorch, and export it: python -m tools.export FILE.onnx.

It needs torch and onnxscript. Copy the new file to dlref/data/fashion_cnn.onnx to ship it.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from dlref.core.checks import Array
from tools.fashion import add_folder_option, read_split
from tools.train import SEED, train


class FashionCNN(nn.Module):  # type: ignore[misc]
    """Three convolutions, one with a shortcut, and a dense layer on a flattened 16x3x3 map."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second, self.third = (
            nn.Sequential(nn.Conv2d(a, b, 3, padding=1, bias=False), nn.BatchNorm2d(b))
            for a, b in [(1, 8), (8, 16), (16, 16)]
        )
        self.pool, self.dense = nn.MaxPool2d(2), nn.Linear(16 * 3 * 3, 10)

    def forward(self, image: Any) -> Any:
        x = self.pool(self.first(image).relu())
        x = self.pool(self.second(x).relu())
        x = self.pool((x + self.third(x)).relu())
        return self.dense(x.flatten(1))


def as_input(images: Array) -> Any:
    """From NHWC bytes to NCHW floats between 0 and 1."""
    return torch.from_numpy(images).permute(0, 3, 1, 2) / 255


def export(model: Any, path: Path) -> None:
    """Write one file that takes any batch size."""
    program = torch.onnx.export(
        model,
        (torch.zeros(2, 1, 28, 28),),
        input_names=["image"],
        output_names=["logits"],
        dynamic_shapes=[{0: "batch"}],
        opset_version=18,
    )
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the paths of the exporting machine
    program.save(path, external_data=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="where to write; it must not exist yet")
    add_folder_option(parser)
    options = parser.parse_args()
    if options.file.exists():
        parser.error(f"{options.file} already exists")
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    model = FashionCNN()
    train(model, *read_split(options.data, "train"), lambda model, x: model(as_input(x)))
    images, labels = read_split(options.data, "t10k")
    answers = model(as_input(images)).numpy().argmax(1)
    print(f"test accuracy in PyTorch: {np.mean(answers == labels):.2%}")
    export(model, options.file)


if __name__ == "__main__":
    main()
