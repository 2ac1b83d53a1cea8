import numpy as np


def reorder_columns(w, shape):
    """Converts in the opposite direction."""
    return w.reshape(len(w), *shape).transpose(0, 3, 1, 2).reshape(w.shape)


def as_matrix(weights, height, width):
    """Leaves no gap between the rows of the filter."""
    kernel_h, kernel_w = weights.shape
    starts = [y * width + x for y, x in np.ndindex(height - kernel_h + 1, width - kernel_w + 1)]
    matrix = np.zeros((len(starts), height * width), int)
    for row, start in zip(matrix, starts, strict=True):
        row[start : start + weights.size] = weights.ravel()
    return matrix
