"""The course's trained network: a small MobileNet that tells ten kinds of clothing apart."""

import numpy as np

import dlref
from dlref.data import classifier_weights
from dlref.net.network import Network
from dlref.net.parts import Operand

BLOCK_STRIDES = {"a": 2, "b": 1, "c": 2}


def classifier() -> Network:
    """From (n, 28, 28, 1) uint8 images to (n, 10) float32 logits, in the order of FASHION_CLASSES.

    Its three blocks are `mobileface_block`s, with each batch norm fused into its convolution.

    >>> images, labels = dlref.data.fashion()
    >>> classifier().run(images[:4]).argmax(axis=1).tolist(), labels[:4].tolist()
    ([9, 2, 1, 1], [9, 2, 1, 1])
    """
    convolutions, dense = classifier_weights()
    network = Network()

    def conv(name: str, x: Operand, stride: int = 1) -> Operand:
        weights, scale, offset = convolutions[name]
        is_depthwise, is_linear = name.endswith("depthwise"), name.endswith("project")
        if name == "stem":  # it was trained on pixels divided by 255
            scale = np.divide(scale, 255)
        result: Operand = network.layer(
            name,
            dlref.depthwise_conv2d if is_depthwise else dlref.conv2d,
            x,
            *dlref.fuse_batch_norm(np.asarray(weights), None, scale, offset),
            stride=stride,
            padding="same",
            activation=None if is_linear else dlref.relu,
        )
        return result

    x = conv("stem", network.input("image", (None, 28, 28, 1), np.uint8), stride=2)
    for block, stride in BLOCK_STRIDES.items():
        y = conv(f"{block}_expand", x)
        y = conv(f"{block}_depthwise", y, stride)
        y = conv(f"{block}_project", y)
        x = network.layer(f"{block}_sum", dlref.add, x, y) if x.shape == y.shape else y
    x = network.layer("pool", dlref.global_avg_pool, conv("head", x))
    network.output(network.layer("logits", dlref.dense, x, *dense))
    return network
