def unsharp(blur, amount):
    """Forgets that the image itself must be multiplied by the scale."""
    matrix = -amount * blur
    matrix[len(blur) // 2, blur.shape[1] // 2] += 1 + amount
    return matrix


def reciprocal(scale):
    """Rounds to nearest, which falls short half of the time."""
    return round(2**32 / scale)
