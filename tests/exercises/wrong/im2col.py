def source_of(row, column, width, kernel, stride):
    """Divides the row by the input's width, where the output's is needed."""
    out_y, out_x = divmod(row, width)
    channel, tap = divmod(column, kernel[0] * kernel[1])
    return out_y * stride[0] + tap // kernel[1], out_x * stride[1] + tap % kernel[1], channel


def chw_to_hwc(matrix, kernel_h, kernel_w):
    """Converts in the other direction."""
    filters = matrix.reshape(kernel_h, kernel_w, -1, matrix.shape[1])
    return filters.transpose(2, 0, 1, 3).reshape(matrix.shape)
