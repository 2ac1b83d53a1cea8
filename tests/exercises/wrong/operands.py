def collisions(sizes, lives, offsets):
    """Lets a layer's result start where its input ends, although it needs both at once."""
    return [
        (i, j)
        for i in range(len(sizes))
        for j in range(i + 1, len(sizes))
        if lives[j][0] < lives[i][1] and offsets[i] - sizes[j] < offsets[j] < offsets[i] + sizes[i]
    ]


def peak_bytes(sizes, reads, outputs):
    """Counts only what the running layer touches, and so misses a waiting shortcut."""
    return max(sum(sizes[i] for i in {*read, k + 1}) for k, read in enumerate(reads))
