import numpy as np

import dlref


def log_softmax(x):
    """Takes the logarithm of a probability that has underflowed to zero."""
    return np.log(dlref.softmax(x))


def absorb(largest, total, score):
    """Leaves the old total measured against the old maximum."""
    largest = max(largest, score)
    return largest, total + np.exp(score - largest)
