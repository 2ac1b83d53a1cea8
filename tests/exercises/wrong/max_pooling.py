import numpy as np


def max_pool_row(row, kernel, stride, pad):
    """Pads with zeros."""
    padded = np.pad(row, pad)
    return [padded[at : at + kernel].max() for at in range(0, len(padded) - kernel + 1, stride)]


def merge_pools(first, second):
    """Misses the gaps that a long first stride leaves."""
    return first[0] + (second[0] - 1) * first[1], first[1] * second[1]
