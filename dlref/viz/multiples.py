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

WIDTH, HEIGHT, BINS = 800, 260, 60


def histograms(title: str, tensors: Mapping[str, ArrayLike]) -> Picture:
    """For each (..., c) tensor, how the values of each channel are spread.

    The outer 0.5% of the values at each end are left off, so that a few cannot squash the rest.
    """
    picture, panels = _panels(title, tensors)
    for axes, tensor in panels:
        edges = np.linspace(*np.percentile(tensor, [0.5, 99.5]), BINS + 1)
        for channel, values in enumerate(tensor.reshape(-1, tensor.shape[-1]).T):
            shares = 100 * np.histogram(values, edges)[0] / len(values)
            colour = palette.colour(palette.channel(channel))
            axes.stairs(shares, edges, fill=True, color=colour, alpha=0.18)
            axes.stairs(shares, edges, color=colour, lw=1.3, label=f"channel {channel}")
        axes.set_xlabel("value")
    first = panels[0][0]
    first.set_ylabel("% of the channel's cells")
    entries = first.get_legend_handles_labels()
    picture.legend(*entries, loc="outside lower center", ncols=8, frameon=False, fontsize=9)
    return picture


def functions(title: str, x: ArrayLike, results: Mapping[str, ArrayLike]) -> Picture:
    """Each result against `x`, on the same scales. A result of shape (len(x), c) has c curves."""
    x = checks.array(x, "x")
    picture, panels = _panels(title, results)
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
        axes.legend(frameon=False, fontsize=8, loc="upper left")
    panels[0][0].set_ylabel("out")
    return picture


def stages(title: str, labels: Sequence[str], vectors: Mapping[str, ArrayLike]) -> Picture:
    """A bar for each label, at each stage of a calculation. The largest bar stands out."""
    picture, panels = _panels(title, vectors)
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
    title: str, arrays: Mapping[str, ArrayLike]
) -> tuple[Picture, list[tuple[Axes, Array]]]:
    picture, row = chart(title, WIDTH, HEIGHT, len(arrays))
    panels = []
    for axes, (name, value) in zip(row, arrays.items(), strict=True):
        axes.set_title(name, size=9.5, color=INK, parse_math=False)
        panels.append((axes, checks.array(value, name)))
    return picture, panels
