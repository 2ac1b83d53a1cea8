def divisor(start, kernel, size, pad, count_padding):
    """Counts the overhang along with the padding."""
    return kernel if count_padding else min(start + kernel, size) - max(start, 0)


def overall_mean(means, size, tile):
    """Gives the small tiles at the edge a full vote."""
    return means.mean()
