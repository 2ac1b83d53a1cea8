"""A grey grid in which a few cells stand out."""

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.viz.scene import Grid


def marked(name: str, values: ArrayLike, where: ArrayLike, tone: str = "wrong") -> Grid:
    """The values, with the cells that are true in `where` coloured.

    >>> marked("out", [5, 0, 7], [False, True, False]).tones
    {(1,): 'wrong'}
    """
    values, where = checks.array(values, name), checks.array(where, "where")
    if where.shape != values.shape:
        raise ValueError(f"where has shape {where.shape}, but {name} has shape {values.shape}")
    return Grid(name, values, "neutral", tones={at: tone for at, on in np.ndenumerate(where) if on})
