import numpy as np


def receptive_field(layers):
    """Scales each layer's growth by its own stride, not by those before it."""
    return 1 + sum((kernel - 1) * stride for kernel, stride in layers)


def collapse(expand, depthwise, project):
    """Sums the depthwise filters on their own, as if every filter saw every wide channel."""
    mixed = project[:, 0, 0] @ expand[:, 0, 0]
    return np.einsum("oi,yx->oyxi", mixed, depthwise[0].sum(axis=-1))
