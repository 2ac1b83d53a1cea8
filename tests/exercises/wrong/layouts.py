import numpy as np


def to_planar(buffer, height, width, channels):
    """Exchanges H and C, which gives C, W, H."""
    return np.reshape(buffer, (height, width, channels)).T.ravel().tolist()


def same_bytes(n, h, w, c):
    """Takes one short axis to be enough."""
    return 1 in (h, w, c)
