def from_pytorch(buffer, kernel_h, kernel_w):
    """Reshapes where it should transpose."""
    return buffer.reshape(1, kernel_h, kernel_w, -1)


def as_one_layer(depthwise, pointwise):
    """Scales each filter by the sum of its pointwise weights, not channel by channel."""
    return depthwise * pointwise.sum(axis=3, keepdims=True)
