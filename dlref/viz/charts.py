"""Curves and bars in the course's style. Each function returns a matplotlib Figure."""

from collections.abc import Mapping, Sequence

from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.viz.palette import INK, SERIES
from dlref.viz.picture import Picture, chart
from dlref.viz.text import number

DASHES = ("-", "--", "-.", ":")


def curves(
    title: str,
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    *,
    xlabel: str,
    ylabel: str,
    log: bool = False,
    names: Sequence[str] = (),
) -> Picture:
    """Named lines over one x axis. Points are marked if they are few, or have `names`."""
    picture, (axes,) = chart(title)
    x = checks.tensor(x, "x", ["points"])
    checks.labelled(lines, "lines")
    is_marked = len(x) <= 12 or bool(names)
    for count, (label, y) in enumerate(lines.items()):
        if (y := checks.array(y, label)).shape != x.shape:
            raise ValueError(f"{label} has shape {y.shape}, but x has shape {x.shape}")
        style = {"color": SERIES[count % len(SERIES)], "linestyle": DASHES[count % len(DASHES)]}
        axes.plot(x, y, label=label, marker="o" * is_marked, ms=4, **style)  # type: ignore[arg-type]
    if names:
        axes.set_xticks(x, names, rotation=35, ha="right", parse_math=False)
    elif is_marked:
        axes.set_xticks(x)
    axes.set(xlabel=xlabel, ylabel=ylabel, yscale="log" if log else "linear")
    axes.legend(frameon=False, fontsize=9, loc="center left", bbox_to_anchor=(1, 0.5))
    return picture


def bars(title: str, values: Mapping[str, float], *, unit: str, lit: Sequence[str] = ()) -> Picture:
    """Horizontal bars with their values written beside them. Those named in `lit` stand out."""
    checks.labelled(values, "values")
    values = {label: checks.number(value, label) for label, value in values.items()}
    picture, (axes,) = chart(title, height=84 + 26 * len(values))
    colours = [SERIES[1] if label in lit else SERIES[0] for label in values]
    drawn = axes.barh(list(values), list(values.values()), height=0.62, color=colours)
    texts = [f"{value:,.0f}" if value >= 1000 else number(value) for value in values.values()]
    axes.bar_label(drawn, texts, padding=4, size=9, color=INK)
    axes.invert_yaxis()
    axes.margins(x=0.14)
    axes.xaxis.set_major_formatter("{x:,g}" if max(values.values()) < 1e5 else "{x:,.0f}")
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="y", visible=False)
    axes.set_xlabel(unit)
    return picture
