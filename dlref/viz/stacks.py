"""Bars made of named parts laid end to end, such as the tensors that are alive together."""

from collections.abc import Mapping

from dlref.viz.palette import INK, shades
from dlref.viz.picture import Picture, chart


def stacks(title: str, bars: Mapping[str, Mapping[str, int]], *, unit: str) -> Picture:
    """One bar for each label, with its total. A part named "x" is an input, and "out" an output.

    >>> stacks("Alive", {"add": {"x": 4, "out": 4}}, unit="bytes")
    <Figure: Alive. add: 8>
    """
    picture, (axes,) = chart(title, height=84 + 32 * len(bars))
    totals = {label: sum(parts.values()) for label, parts in bars.items()}
    for row, (label, parts) in enumerate(bars.items()):
        left = 0
        for name, size in parts.items():
            fill = shades({"x": "input", "out": "output"}.get(name, "intermediate")).near
            drawn = axes.barh(row, size, 0.72, left, color=fill, edgecolor=INK, linewidth=0.5)
            axes.bar_label(drawn, [name], label_type="center", size=8.5, color=INK)
            left += size
        axes.text(left, row, f" {totals[label]:,}", va="center", size=9, color=INK)
    axes.set(xlabel=unit, xlim=(0, 1.14 * max(totals.values())), ylim=(len(bars) - 0.5, -0.5))
    axes.set_yticks(range(len(bars)), list(bars))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(visible=False)
    picture.description += ". " + "; ".join(f"{label}: {n:,}" for label, n in totals.items())
    return picture
