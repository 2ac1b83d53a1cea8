"""Small charts in a row, one for each stage or each function, so that none hides another."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.viz import palette
from dlref.viz.charts import DASHES
from dlref.viz.palette import INK, MUTED, SERIES
from dlref.viz.picture import Picture, chart
from dlref.viz.text import number

WIDTH, HEIGHT, BINS = 800, 280, 80


def histograms(title: str, tensors: Mapping[str, ArrayLike]) -> Picture:
    """For each (..., c) tensor, how the values of each channel are spread.

    All share one pair of scales. It leaves off each tensor's outer 0.5% of values at each end, so
    that a few cannot squash the rest.
    """
    picture, panels = _panels(title, tensors)
    ends = np.array([np.percentile(tensor, [0.5, 99.5]) for _, tensor in panels])
    edges = np.histogram_bin_edges(ends, BINS)
    for axes, tensor in panels:
        axes.sharey(panels[0][0])
        for channel, values in enumerate(tensor.reshape(-1, tensor.shape[-1]).T):
            shares = 100 * np.histogram(values, edges)[0] / len(values)
            colour = palette.colour(palette.channel(channel))
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.18)
            axes.stairs(shares, edges, color=colour, lw=1.3, label=f"channel {channel}")
        axes.set_xlabel("value")
    panels[0][0].set_ylabel("% of the channel's cells")
    _name_channels(picture)
    return picture


def functions(title: str, x: ArrayLike, results: Mapping[str, ArrayLike]) -> Picture:
    """Each result against `x`, on the same scales. A result of shape (len(x), c) has c curves."""
    x = checks.tensor(x, "x", ["points"])
    picture, panels = _panels(title, results, len(x))
    for axes, result in panels:
        axes.sharey(panels[0][0])
        axes.axhline(0, color=MUTED, lw=0.6)
        axes.axvline(0, color=MUTED, lw=0.6)
        axes.set_xlabel("x")
        axes.locator_params(steps=[1, 2, 3, 10], nbins=5)
        if result.ndim == 1:
            axes.plot(x, result, color=palette.ROLES["output"], lw=2.2)
            continue
        for channel, y in enumerate(result.T):
            colour, dash = palette.colour(palette.channel(channel)), DASHES[channel % len(DASHES)]
            axes.plot(x, y, dash, color=colour, lw=1.8, label=f"channel {channel}")
    panels[0][0].set_ylabel("out")
    _name_channels(picture)
    return picture


def stages(title: str, labels: Sequence[str], vectors: Mapping[str, ArrayLike]) -> Picture:
    """A bar for each label, at each stage of a calculation. The largest bar stands out."""
    picture, panels = _panels(title, vectors, len(labels))
    picture.set_layout_engine("constrained", wspace=0.12)
    for axes, values in panels:
        colours = [SERIES[1] if value == values.max() else SERIES[0] for value in values]
        drawn = axes.bar(list(labels), values, width=0.66, color=colours)
        axes.bar_label(drawn, [number(value) for value in values], padding=2, size=9, color=INK)
        axes.axhline(0, color=MUTED, lw=0.8)
        axes.use_sticky_edges = False
        axes.margins(y=0.14)
        axes.grid(visible=False)
        axes.set_yticks([])
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    return picture


def _panels(
    title: str, arrays: Mapping[str, ArrayLike], length: int | None = None
) -> tuple[Picture, list[tuple[Axes, Array]]]:
    """A titled pair of axes for each array, whose first axis must have `length` if one is given."""
    checks.labelled(arrays, "what is to be drawn")
    picture, row = chart(title, WIDTH, HEIGHT, len(arrays))
    panels = []
    for axes, (name, value) in zip(row, arrays.items(), strict=True):
        values = checks.array(value, name)
        if not (values.ndim and values.size and np.isfinite(values).all()):
            raise ValueError(f"{name} must be an array of finite values, with at least one")
        if length not in (None, len(values)):
            raise ValueError(f"{name} has shape {values.shape}, but the x axis has {length} points")
        axes.set_title(name, size=9.5, color=INK, parse_math=False)
        panels.append((axes, values))
    return picture, panels


def _name_channels(picture: Picture) -> None:
    """One legend under all the panels, where it covers no curve."""
    pairs = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in picture.axes)
    if lines := {name: line for pair in pairs for line, name in pair}:
        picture.legend(
            lines.values(), lines, loc="outside lower right", ncols=8, frameon=False, fontsize=9
        )
