"""The data that the notebooks use. CREDITS.md, beside this file, says where it comes from."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from dlref.core import checks
from dlref.core.checks import Array
from dlref.ops.blocks import ConvBN

PHOTOS = ("cat", "coffee", "camera")
FASHION_CLASSES = (
    "T-shirt/top", "Trouser", "Pullover", "Dress", "Coat",
    "Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot",
)  # fmt: skip


def photo(name: str) -> Array:
    """A photograph as a uint8 batch of one: "cat" and "coffee" are RGB, and "camera" is grey.

    >>> photo("cat").shape, photo("camera").shape
    ((1, 200, 300, 3), (1, 240, 320, 1))
    """
    with files(__name__).joinpath(checks.choice(name, "name", PHOTOS) + ".png").open("rb") as file:
        return np.atleast_3d(np.array(Image.open(file)))[None].copy()


def fashion(split: str = "test") -> tuple[Array, Array]:
    """Fashion-MNIST's first 300 "test" or 100 "train" images, as uint8, and their labels.

    >>> images, labels = fashion()
    >>> images.shape, FASHION_CLASSES[labels[0]]
    ((300, 28, 28, 1), 'Ankle boot')
    """
    split, arrays = checks.choice(split, "split", ("test", "train")), _arrays("fashion.npz")
    return arrays[f"{split}_images"], arrays[f"{split}_labels"]


def classifier_weights() -> tuple[dict[str, ConvBN], tuple[Array, Array]]:
    """The trained classifier's convolutions by name, and its dense layer's (weights, bias).

    >>> convolutions, (weights, bias) = classifier_weights()
    >>> convolutions["stem"].weights.shape, weights.shape
    ((16, 3, 3, 1), (10, 96))
    """
    arrays = _arrays("classifier.npz")
    names = [key.removesuffix(".scale") for key in arrays if key.endswith(".scale")]
    convolutions = {
        name: ConvBN(*(arrays[f"{name}.{part}"] for part in ConvBN._fields)) for name in names
    }
    return convolutions, (arrays["logits.weights"], arrays["logits.bias"])


def onnx_file() -> Path:
    """A small Fashion-MNIST classifier that PyTorch exported: NCHW pixels from 0 to 1, to logits.

    >>> onnx_file().name
    'fashion_cnn.onnx'
    """
    return Path(__file__).with_name("fashion_cnn.onnx")


def firmware() -> tuple[str, str]:
    """The C source of a depthwise kernel with two mistakes in it, and the log that it printed.

    >>> source, log = firmware()
    >>> "int8_t" in source, "self-test" in log
    (True, True)
    """
    source, log = (files(__name__).joinpath(f"depthwise.{kind}") for kind in ("c", "log"))
    return source.read_text("ascii"), log.read_text("ascii")


def _arrays(name: str) -> dict[str, Array]:
    with files(__name__).joinpath(name).open("rb") as file, np.load(file) as archive:
        return dict(archive)
