def corner_error(w, bottom, right, input_zero):
    """Counts the taps in the corner twice."""
    return -input_zero * (w[len(w) - bottom :].sum() + w[:, w.shape[1] - right :].sum())


def shows_the_side(size, kernel, stride):
    """Holds only for an odd kernel at stride 2."""
    return stride > 1 and size % 2 == 0
