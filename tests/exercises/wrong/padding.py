def reflect_index(position, size):
    """Bounces only once."""
    return -position if position < 0 else min(position, 2 * (size - 1) - position)


def padded_offset(offset, width, pads):
    """Forgets that the right pad lengthens every row."""
    (top, _), (left, _) = pads
    return (top + offset // width) * (left + width + left) + left + offset % width
