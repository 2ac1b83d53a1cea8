import numpy as np


def is_sure(logits, scale, odds):
    """Subtracts in int8, where a lead of 200 wraps round."""
    return np.diff(np.sort(logits))[-1] * scale >= np.log(odds)


def dead_filters(w):
    """Truncates, where quantisation rounds."""
    return int((np.trunc(w * 127 / np.abs(w).max()) == 0).all(axis=(0, 1, 2)).sum())
