def source_of(row, column, width, kernel, stride):
    """Divides the row by the input's width, where the output's is needed."""
    out_y, out_x = divmod(row, width)
    channel, tap = divmod(column, kernel[0] * kernel[1])
    return out_y * stride[0] + tap // kernel[1], out_x * stride[1] + tap % kernel[1], channel


def band_rows(first, count, height, kernel, stride, pad):
    """Runs on into the padding."""
    return first * stride - pad, (first + count - 1) * stride - pad + kernel
