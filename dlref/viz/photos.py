"""Photographs and feature maps, side by side."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.viz.palette import INK, MUTED
from dlref.viz.panels import PAGE_WIDTH
from dlref.viz.picture import Picture
from dlref.viz.text import number

MARGIN, GAP, TITLE, LABEL, BAR, TALLEST = 10, 14, 30, 36, 32, 400  # pixels


def images(
    title: str,
    pictures: Mapping[str, ArrayLike],
    *,
    columns: int | None = None,
    limits: tuple[float, float] | None = None,
    to_scale: bool = False,
    width: int = PAGE_WIDTH,
) -> Picture:
    """Labelled images: each (h, w), (h, w, 1) or (h, w, 3), alone or as a batch of one.

    uint8 is shown as it is. Other single channels get a colour bar: grey, or blue to red around
    zero if a value is negative. Each bar covers 99% of its image's values, unless `limits` gives
    one range for them all. `to_scale` draws a pixel at the same size in every image.
    """
    checks.labelled(pictures, "pictures")
    arrays = {label: checks.array(value, label) for label, value in pictures.items()}
    planes = {label: _plane(array, label) for label, array in arrays.items()}
    columns = checks.integer(columns or (len(planes) if len(planes) <= 5 else 4), "columns", 1)
    slot = (width - 2 * MARGIN + GAP) / columns - GAP
    zooms = {label: min(slot / p.shape[1], TALLEST / len(p)) for label, p in planes.items()}
    if to_scale:
        zooms = dict.fromkeys(zooms, min(zooms.values()))
    barred = [k for k, p in planes.items() if p.ndim == 2 and p.dtype != np.uint8]
    tallest = max(len(plane) * zooms[label] for label, plane in planes.items())
    row_height = LABEL + tallest + BAR * bool(barred) + GAP
    height = TITLE + math.ceil(len(planes) / columns) * row_height
    picture = Picture(title, width, height, photo=True)

    def area(left: float, top: float, across: float, down: float) -> Axes:
        box = left / width, 1 - (top + down) / height, across / width, down / height
        return picture.add_axes(box)

    def write(x: float, y: float, text: str, **style: object) -> None:
        picture.text(x / width, 1 - y / height, text, parse_math=False, **style)  # type: ignore[arg-type]

    write(MARGIN, 20, title, size=10.5, weight="bold", color=INK)
    for count, (label, plane) in enumerate(planes.items()):
        centre = MARGIN + count % columns * (slot + GAP) + slot / 2
        top = TITLE + count // columns * row_height + LABEL
        write(centre, top - 19, label, ha="center", size=9.5, color=INK)
        caption = f"{arrays[label].shape} {arrays[label].dtype}"
        write(centre, top - 6, caption, ha="center", size=7.5, color=MUTED, family="monospace")
        across, down = plane.shape[1] * zooms[label], len(plane) * zooms[label]
        axes = area(centre - across / 2, top + (tallest - down) / 2, across, down)
        low, high = (0, 255) if plane.dtype == np.uint8 else limits or _limits(plane)
        if plane.ndim == 3 and plane.dtype != np.uint8:
            plane = np.clip((plane.astype(float) - low) / (high - low), 0, 1)
        shown = axes.imshow(plane, "RdBu_r" if low < 0 else "gray", vmin=low, vmax=high)
        shown.set_interpolation("nearest" if zooms[label] >= 2 else "antialiased")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(color=MUTED, linewidth=0.5)
        if label in barred:
            strip = area(centre - slot * 0.35, top + tallest + 7, slot * 0.7, 7)
            bar = picture.colorbar(shown, cax=strip, orientation="horizontal")
            ticks = [low, 0, high] if low < 0 < high else [low, high]
            bar.set_ticks(ticks, labels=[number(float(tick)) for tick in ticks], size=8, color=INK)
            strip.tick_params(length=2, pad=2)
    return picture


def _plane(array: Array, label: str) -> Array:
    is_batch = array.ndim == 4 or (array.ndim == 3 and array.shape[2] > 3)
    plane = array[0] if is_batch and len(array) == 1 else array
    plane = plane[..., 0] if plane.ndim == 3 and plane.shape[2] == 1 else plane
    if plane.size == 0 or plane.ndim < 2 or plane.shape[2:] not in ((), (3,)):
        raise ValueError(f"{label} must be one image with 1 or 3 channels, not {array.shape}")
    return plane


def _limits(plane: Array) -> tuple[float, float]:
    """A range that a few extreme values cannot wash out."""
    finite = np.append(plane[np.isfinite(plane)], 0).astype(float)
    sizes = np.abs(finite)
    reach = float(np.percentile(sizes, 99, method="higher") or sizes.max() or 1)
    return -reach if finite.min() < 0 else 0, reach
