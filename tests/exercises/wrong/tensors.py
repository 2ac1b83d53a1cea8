def index_at(offset, shape, itemsize):
    """Lets the first axis change fastest."""
    cell, index = offset // itemsize, []
    for size in shape:
        cell, position = divmod(cell, size)
        index.append(position)
    return tuple(index)


def pitch_and_size(height, width, channels, alignment):
    """Adds a gap to a row that is already aligned."""
    pitch = (width * channels // alignment + 1) * alignment
    return pitch, (height - 1) * pitch + width * channels
