def peak_cells(shape, wide, stride, shortcut):
    """Frees the input after the expansion, even when the shortcut still needs it."""
    height, width, channels = shape
    pixels, pixels_after = height * width, -(-height // stride) * -(-width // stride)
    return max(pixels * (channels + wide), (pixels + pixels_after) * wide)


def fewest_slices(shape, wide, budget):
    """Rounds the count down, so that the largest slice does not fit."""
    height, width, channels = shape
    room = budget // (2 * height * width) - channels
    return max(wide // room, 1) if room > 0 else None
