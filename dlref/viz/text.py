"""How numbers and cells are written in figures."""

from typing import Any

import numpy as np

from dlref.tracing.symbolic import Key
from dlref.viz.scene import Line


def number(value: Any) -> str:
    """A whole number in full, and any other to three significant digits.

    >>> [number(value) for value in (3.0, np.int8(-7), 0.73106, 1234.56, -0.0, np.nan)]
    ['3', '-7', '0.731', '1235', '0', 'nan']
    """
    if not isinstance(value, float | np.floating):
        return str(int(value))
    value = float(value)
    if abs(value) < 1e15 and (value.is_integer() or abs(value) >= 100):
        return str(round(value))
    return f"{value:.3g}"


def cell_name(key: Key) -> str:
    """A cell as it is written in Python: x[0, 1, 2]."""
    name, index = key
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def plain(text: str) -> Line:
    """A line with no coloured pieces."""
    return ((text, ""),)
