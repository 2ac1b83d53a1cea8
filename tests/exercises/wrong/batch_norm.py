def fuse_forwards(w, bias, scale, offset):
    """Passes the offset through the weights after they have been scaled."""
    return w * scale, bias + (w * scale * offset).sum(axis=(1, 2, 3))


def find_epsilon(gamma, variance, scale):
    """Trusts the first channel, where a large variance may have swallowed epsilon."""
    return (gamma[0] / scale[0]) ** 2 - variance[0]
