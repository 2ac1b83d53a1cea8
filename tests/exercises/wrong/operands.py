def may_overwrite(reads, outputs, step):
    """Forgets that the caller reads the outputs."""
    return not any(reads[step][0] in later for later in reads[step + 1 :])


def peak_bytes(sizes, reads, outputs):
    """Counts only what the running layer touches, and so misses a waiting shortcut."""
    return max(sum(sizes[i] for i in {*read, k + 1}) for k, read in enumerate(reads))
