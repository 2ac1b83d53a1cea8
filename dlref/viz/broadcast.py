"""A small operand as broadcasting sees it: stretched to the result's shape, with no copy made."""

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.tracing.addresses import addresses
from dlref.viz.scene import Grid


def stretched(name: str, operand: Array, shape: Shape) -> Grid:
    """The operand at this shape. A cell is dashed if it only repeats an earlier cell's address.

    >>> stretched("b", np.array([5, 7]), (2, 2)).tones
    {(0, 0): 'weights', (0, 1): 'weights', (1, 0): 'padding', (1, 1): 'padding'}
    """
    view = np.broadcast_to(operand, shape)
    _, firsts = np.unique(addresses(view), return_index=True)
    tones = {at: "weights" if n in firsts else "padding" for n, at in enumerate(np.ndindex(shape))}
    return Grid(name, view, "neutral", tones=tones)
