def one_output(image, weights, top, left):
    """Forgets to move the window."""
    return (image[: len(weights), : weights.shape[1]] * weights).sum()


def bytes_read(width, top, left):
    """Takes the nine cells to be neighbours in memory."""
    return [top * width + left + step for step in range(9)]
