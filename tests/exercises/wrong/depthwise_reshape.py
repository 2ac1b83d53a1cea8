def multiply_out(patches, rows, out_h, out_w):
    """Reads the planes as if they were NHWC already."""
    return (patches @ rows[:, :, None]).reshape(len(patches), out_h, out_w, -1)


def two_bytes(bias):
    """Rounds down, so that the remainder runs from 0 to 126."""
    return divmod(bias, 127)
