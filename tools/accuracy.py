"""Score the shipped classifier on all of Fashion-MNIST's test set: python -m tools.accuracy."""

import argparse
from pathlib import Path

import numpy as np

from dlref import data, net
from tools.fashion import add_folder_option, read_split


def accuracies(folder: Path) -> dict[str, float]:
    """The share of the 10,000 images that each form of the network gets right."""
    images, labels = read_split(folder, "t10k")
    floats, samples = net.classifier(), data.fashion("train")[0]
    networks = {
        "float32": floats,
        "int8": net.quantize(floats, samples),
        "int8, one weight scale for each layer": net.quantize(floats, samples, per_channel=False),
    }
    scores = {}
    for name, network in networks.items():
        logits = np.concatenate([network.run(batch) for batch in np.split(images, 100)])
        scores[name] = float(np.mean(logits.argmax(axis=1) == labels))
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_option(parser)
    for label, score in accuracies(parser.parse_args().data).items():
        print(f"{score:.2%}  {label}")
