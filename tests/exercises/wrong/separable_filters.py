import numpy as np

import dlref


def is_separable(matrix):
    """Takes the corner as its pivot, even when that is 0."""
    return np.array_equal(matrix * matrix[0, 0], np.outer(matrix[:, 0], matrix[0]))


def constant_border_sums(image, column, row, value):
    """Gives the second pass the same border as the first."""
    across = dlref.filter2d(image, row[None], scale=1, border="constant", border_value=value)
    padded = np.pad(across.astype(int), [(len(column) // 2,) * 2, (0, 0)], constant_values=value)
    return sum(tap * padded[y : y + len(image)] for y, tap in enumerate(column))
