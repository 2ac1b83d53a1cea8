import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def correlate(image, weights, stride):
    """Flips the filter."""
    windows = sliding_window_view(image, weights.shape)[:: stride[0], :: stride[1]]
    return (windows * weights[::-1, ::-1]).sum(axis=(2, 3))


def ungroup(w, groups):
    """Deals the filters to the groups in turn."""
    full = np.zeros((*w.shape[:3], groups, w.shape[3]), w.dtype)
    for out_c in range(len(w)):
        full[out_c, :, :, out_c % groups] = w[out_c]
    return full.reshape(*w.shape[:3], -1)
