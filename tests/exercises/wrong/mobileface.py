import dlref


def peak_cells(shape, wide, stride, shortcut):
    """Frees the input after the expansion, even when the shortcut still needs it."""
    height, width, channels = shape
    pixels, pixels_after = height * width, -(-height // stride) * -(-width // stride)
    return max(pixels * (channels + wide), (pixels + pixels_after) * wide)


def share(x, expand, depthwise, project, start, stop):
    """Slices the weights, but takes the first channels of each batch norm."""
    count = stop - start
    y = dlref.conv2d(x, expand.weights[start:stop])
    y = dlref.relu(dlref.batch_norm(y, expand.scale[:count], expand.offset[:count]))
    y = dlref.depthwise_conv2d(y, depthwise.weights[..., start:stop], padding="same")
    y = dlref.relu(dlref.batch_norm(y, depthwise.scale[:count], depthwise.offset[:count]))
    return dlref.conv2d(y, project[..., start:stop])
