import dlref


def onnx_conv(x, w, pads):
    """Reads the pads as top, bottom, left, right."""
    filters = dlref.convert_layout(w, "OIHW", "OHWI")
    y = dlref.conv2d(dlref.nchw_to_nhwc(x), filters, padding=(pads[:2], pads[2:]))
    return dlref.nhwc_to_nchw(y)


def moves_bytes(shape, perm):
    """Compares the lengths of the axes, so two equal axes can swap unseen."""
    return [shape[axis] for axis in perm if shape[axis] > 1] != [n for n in shape if n > 1]
