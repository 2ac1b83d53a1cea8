def fold_zero_point(w, bias, input_zero):
    """Has the sign the wrong way round."""
    return bias + input_zero * w.sum(axis=(1, 2, 3))


def arm_scale(acc, multiplier, right_shift):
    """Sends the second tie up too, where Arm sends it away from zero."""
    high = (acc * multiplier + 2**30) >> 31
    return (high + (1 << right_shift >> 1)) >> right_shift
