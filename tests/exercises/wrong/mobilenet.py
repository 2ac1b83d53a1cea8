import numpy as np


def block_cost(shape, wide, out, stride):
    """Counts the expansion after the stride."""
    height, width, channels = shape
    return -(-height // stride) * -(-width // stride) * wide * (channels + 9 + out)


def collapse(expand, depthwise, project):
    """Sums the depthwise filters on their own, as if every filter saw every wide channel."""
    mixed = project[:, 0, 0] @ expand[:, 0, 0]
    return np.einsum("oi,yx->oyxi", mixed, depthwise[0].sum(axis=-1))
