"""A layer's arithmetic beside its memory traffic."""

from collections.abc import Mapping

from dlref.viz.palette import INK, SERIES
from dlref.viz.picture import Picture, chart
from dlref.viz.text import number


def workload(title: str, layers: Mapping[str, tuple[int, int]]) -> Picture:
    """Bars of each layer's (multiply-adds, bytes moved), and of the first divided by the second."""
    picture, panels = chart(title, 820, 84 + 30 * len(layers), panels=3)
    columns = {
        "millions of multiply-adds": [work / 1e6 for work, _ in layers.values()],
        "megabytes moved": [moved / 1e6 for _, moved in layers.values()],
        "multiply-adds for each byte": [work / moved for work, moved in layers.values()],
    }
    for axes, colour, (unit, values) in zip(panels, SERIES, columns.items(), strict=False):
        drawn = axes.barh(list(layers), values, height=0.62, color=colour)
        axes.bar_label(drawn, [number(value) for value in values], padding=4, size=9, color=INK)
        axes.set(xlabel=unit, xlim=(0, max(values) * 1.28))
        axes.invert_yaxis()
        axes.grid(axis="y", visible=False)
        axes.tick_params(labelleft=axes is panels[0])
    return picture
