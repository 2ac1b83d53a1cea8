def filter_order(channels, multiplier):
    """The inverse, which is the same only when the two numbers are equal."""
    return [j % multiplier * channels + j // multiplier for j in range(channels * multiplier)]


def as_one_layer(depthwise, pointwise):
    """Scales each filter by the sum of its pointwise weights, not channel by channel."""
    return depthwise * pointwise.sum(axis=3, keepdims=True)
