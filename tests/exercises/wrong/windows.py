def readers(position, size, kernel, stride, dilation):
    """Counts the gaps of a dilated window as read."""
    span = (kernel - 1) * dilation + 1
    return [o for o in range((size - span) // stride + 1) if 0 <= position - o * stride < span]


def smallest_input(outputs, layers):
    """Takes the layers in the wrong order."""
    for kernel, stride in layers:
        outputs = (outputs - 1) * stride + kernel
    return outputs
