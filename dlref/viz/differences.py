"""Where the wrong cells of a large tensor lie, and how wrong they are."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from dlref.core.checks import Array
from dlref.viz.palette import INK, MUTED, ROLES, shades
from dlref.viz.panels import PAGE_WIDTH
from dlref.viz.picture import Picture, chart

RED = ROLES["wrong"]
MOST_BARS = 64
MOST_PIXELS = 200  # along one side of the map


def difference_map(title: str, wrong: Array, errors: Array) -> Picture:
    """Three views of the true cells of `wrong`: by pixel, by channel, and by their `errors`.

    The last axis is the channels. With fewer than three axes, the map shows the cells themselves.
    """
    picture, (by_pixel, by_channel, by_error) = chart(title, PAGE_WIDTH, 290, panels=3)
    picture.set_layout_engine("constrained", wspace=0.06)
    wrong = np.atleast_2d(wrong)
    _draw_pixels(by_pixel, wrong)
    _draw_counts(by_channel, np.nonzero(wrong)[-1], 0, wrong.shape[-1] - 1)
    by_channel.set(xlabel="channel", ylabel="wrong values")
    errors = np.clip(errors[np.isfinite(errors)], -1e300, 1e300)
    reach = np.abs(errors).max(initial=0)  # zero stays in the middle, so that a bias shows
    _draw_counts(by_error, errors, -reach, reach)
    by_error.set(xlabel="got − expected", ylabel="wrong values")
    where = "Wrong values in each pixel" if wrong.ndim > 2 else "The wrong cells"
    for axes, name in (by_pixel, where), (by_channel, "In each channel"), (by_error, "By how much"):
        axes.set_title(name, size=9.5, color=INK)
    return picture


def _draw_pixels(axes: Axes, wrong: Array) -> None:
    is_image = wrong.ndim > 2
    counts = wrong.sum(axis=(*range(wrong.ndim - 3), -1)) if is_image else wrong.astype(int)
    height, width = counts.shape
    for axis, size in enumerate(counts.shape):  # shrink by the maximum, so one wrong pixel shows
        starts = np.arange(0, size, math.ceil(size / MOST_PIXELS))
        counts = np.maximum.reduceat(counts, starts, axis=axis)
    reds = LinearSegmentedColormap.from_list("wrong", [shades("wrong").near, RED])
    shown = axes.imshow(
        counts,
        reds.with_extremes(under=shades("padding").idle),
        vmin=0.5,
        vmax=max(1, wrong.size // (height * width)),
        extent=(-0.5, width - 0.5, height - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    axes.grid(visible=False)
    axes.spines[:].set(visible=True, color=MUTED)
    axes.set(xlabel="w" if is_image else "channel", ylabel="h" if is_image else "row")
    for ruler in axes.xaxis, axes.yaxis:
        ruler.set_major_locator(_whole_ticks())
    if wrong.size > height * width:
        bar = axes.figure.colorbar(shown, ax=axes, ticks=_whole_ticks(), pad=0.03)
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(labelsize=9, colors=MUTED, labelcolor=INK)


def _draw_counts(axes: Axes, values: Array, low: float, high: float) -> None:
    """A histogram, with one bar to each whole number if there are few."""
    if high - low < MOST_BARS and np.all(values == np.rint(values)):
        edges = np.arange(low - 0.5, high + 1)
        axes.xaxis.set_major_locator(_whole_ticks())
    else:
        edges = np.linspace(low, high, MOST_BARS // 2 + 1)
    axes.hist(values, edges.tolist(), color=shades("wrong").near, rwidth=0.8)
    axes.yaxis.set_major_locator(_whole_ticks())
    axes.grid(axis="x", visible=False)


def _whole_ticks() -> MaxNLocator:
    return MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
