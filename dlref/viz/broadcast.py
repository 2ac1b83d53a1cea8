"""A small operand as broadcasting sees it: stretched to the result's shape, with no copy made."""

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.tracing.addresses import addresses
from dlref.viz.scene import Grid


def stretched(name: str, operand: Array, shape: Shape) -> Grid:
    """The operand at this shape. A cell is dashed if it only repeats an earlier cell's address.

    >>> sorted(stretched("b", np.array([5, 7]), (2, 2)).tones)
    [(1, 0), (1, 1)]
    """
    view = np.broadcast_to(operand, shape)
    _, firsts = np.unique(addresses(view), return_index=True)
    repeats = (index for count, index in enumerate(np.ndindex(shape)) if count not in firsts)
    return Grid(name, view, "intermediate", tones=dict.fromkeys(repeats, "padding"))
