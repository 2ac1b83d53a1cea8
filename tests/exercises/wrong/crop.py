import numpy as np


def crop_runs(shape, top, left, height, width):
    """Never merges rows that touch."""
    _, image_width, channels = shape
    return [(((top + y) * image_width + left) * channels, width * channels) for y in range(height)]


def crop_anywhere(image, top, left, height, width):
    """Moves a box that starts outside to the edge."""
    out = np.zeros((height, width), image.dtype)
    inside = image[max(top, 0) :, max(left, 0) :][:height, :width]
    out[: inside.shape[0], : inside.shape[1]] = inside
    return out
