def most_fraction_bits(x):
    """Takes the range to be the same on both sides of zero."""
    return max(p for p in range(8) if abs(x).max() < 2 ** (7 - p))


def shift_half_even(value, bits):
    """Sends every tie up."""
    return (value + (1 << bits - 1)) >> bits
