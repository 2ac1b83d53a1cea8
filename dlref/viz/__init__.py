"""Figures. A `Scene` is plain data, drawn as an HTML explorer or with matplotlib."""

import importlib
from typing import TYPE_CHECKING, Any

from dlref.viz.buffer import cache_lines, memory
from dlref.viz.listing import source, table
from dlref.viz.scene import Grid, Memory, Scene, Step, grids, variants

if TYPE_CHECKING:
    from dlref.viz.charts import bars, curves
    from dlref.viz.photos import images

__all__ = [
    "Grid",
    "Memory",
    "Scene",
    "Step",
    "bars",
    "cache_lines",
    "curves",
    "grids",
    "images",
    "memory",
    "source",
    "table",
    "variants",
]


def __getattr__(name: str) -> Any:
    """The charts need matplotlib, which is slow to import, so they load on first use."""
    if name in __all__:
        module = "dlref.viz.photos" if name == "images" else "dlref.viz.charts"
        return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'dlref.viz' has no attribute {name!r}")
