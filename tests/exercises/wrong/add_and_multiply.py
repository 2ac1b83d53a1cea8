import math

import numpy as np


def broadcast_strides(shape, result_shape):
    """Lines the axes up from the first."""
    shape = shape + (1,) * (len(result_shape) - len(shape))
    return [math.prod(shape[axis + 1 :]) * (size > 1) for axis, size in enumerate(shape)]


def saturating_add(a, b):
    """Clips a sum that has already wrapped."""
    return np.clip(a + b, 0, 255)
