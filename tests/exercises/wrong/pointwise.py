import numpy as np


def pointwise_nchw(x, w, stride):
    """Uses the stride for the output's size, but not for the input's position."""
    height, width = x[0, 0, :: stride[0], :: stride[1]].shape
    return np.einsum("oc,nchw->nohw", w, x[:, :, :height, :width])


def merge(w1, b1, w2, b2):
    """Adds the first bias without passing it through the second layer."""
    return w2 @ w1, b1 + b2
