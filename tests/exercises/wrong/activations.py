def can_pool_first(alpha):
    """Takes a slope above 1 for a problem."""
    return (alpha >= 0) & (alpha <= 1)


def in_place(layers, results):
    """Forgets that the caller reads the results."""
    return [
        all(inputs[0] not in later for _, later in layers[count + 1 :])
        for count, (_, inputs) in enumerate(layers)
    ]
