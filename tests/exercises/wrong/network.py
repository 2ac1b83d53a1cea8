import numpy as np


def fold_pixels(w, bias, mean, std):
    """Subtracts the mean before the weights are divided."""
    return w / std, bias - (w * mean).sum(axis=(1, 2, 3))


def dead_filters(w):
    """Truncates, where quantisation rounds."""
    return int((np.trunc(w * 127 / np.abs(w).max()) == 0).all(axis=(0, 1, 2)).sum())
