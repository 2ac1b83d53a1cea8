"""A chain of tensors as solid blocks, all drawn to one scale."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from dlref.core.checks import Array
from dlref.viz.palette import INK, MUTED, colour, shades
from dlref.viz.panels import PAGE_WIDTH
from dlref.viz.picture import Picture, headline

SLANT = 0.35  # an image's width runs into the page, and is foreshortened by this much
ARROW, NARROWEST, TALLEST, CAPTIONS, HEADROOM = 84, 84, 170, 62, 52  # pixels


def volumes(
    title: str, tensors: Sequence[tuple[str, Array]], steps: Sequence[str], *, shortcut: str = ""
) -> Picture:
    """Named NHWC tensors, with channels running across the page and a step between each pair.

    `shortcut` labels an arrow from the first tensor to the last step.
    """
    if len(steps) != len(tensors) - 1 or any(x.ndim != 4 or not x.size for _, x in tensors):
        raise ValueError("volumes takes NHWC tensors, and one step between each pair of them")
    extents = [
        (x.shape[3] + SLANT * x.shape[2], x.shape[1] + SLANT * x.shape[2]) for _, x in tensors
    ]
    zoom = TALLEST / max(down for _, down in extents)

    def width() -> float:
        return sum(max(across * zoom, NARROWEST / 2) for across, _ in extents) + ARROW * len(steps)

    page = max(PAGE_WIDTH, len(tensors) * NARROWEST // 2 + len(steps) * ARROW + 2 * NARROWEST)
    while width() > page - NARROWEST:
        zoom *= 0.98
    tallest = max(NARROWEST, *(down * zoom for _, down in extents))
    height = CAPTIONS + tallest + HEADROOM + 34 * bool(shortcut)
    picture = Picture(title, page, height)
    headline(picture, title)
    axes = picture.add_axes((0, 0, 1, 1))
    axes.set(xlim=(0, page), ylim=(-CAPTIONS, height - CAPTIONS))
    axes.set_axis_off()

    left, middle, centres = (page - width()) / 2, tallest / 2, []
    for number, ((name, x), (across, down)) in enumerate(zip(tensors, extents, strict=True)):
        slot = max(across * zoom, NARROWEST / 2)
        centres.append(left + slot / 2)
        role = "input" if number == 0 else "output" if number == len(steps) else "intermediate"
        corner = centres[-1] - across * zoom / 2, middle - down * zoom / 2
        _block(axes, corner, [size * zoom for size in x.shape[1:]], role)
        _write(axes, centres[-1], -18, name, weight="bold", size=9.5)
        _write(axes, centres[-1], -34, "×".join(map(str, x.shape[1:])))
        _write(axes, centres[-1], -49, f"{x[0].nbytes:,} bytes", color=MUTED)
        left += slot + ARROW
        if number < len(steps):
            _arrow(axes, (left - ARROW + 8, middle), (left - 8, middle))
            _write(axes, left - ARROW / 2, middle + 7, steps[number], va="bottom")
    if shortcut:
        join, top = left - slot - 1.5 * ARROW, tallest + 18
        start = middle + extents[0][1] * zoom / 2 + 5
        axes.plot([centres[0], centres[0], join], [start, top, top], color=colour("input"), lw=1.6)
        _arrow(axes, (join, top), (join, middle + 26), colour("input"))
        _write(axes, (centres[0] + join) / 2, top + 5, shortcut, va="bottom")
    return picture


def _block(axes: Axes, corner: tuple[float, float], size: Sequence[float], role: str) -> None:
    (left, bottom), (height, width, channels), fill = corner, size, shades(role)
    right, top, back = left + channels, bottom + height, SLANT * width
    faces = {
        fill.near: [(left, bottom), (right, bottom), (right, top), (left, top)],
        fill.idle: [
            (left, top),
            (right, top),
            (right + back, top + back),
            (left + back, top + back),
        ],
        fill.lit: [
            (right, bottom),
            (right + back, bottom + back),
            (right + back, top + back),
            (right, top),
        ],
    }
    for shade, corners in faces.items():
        axes.add_patch(Polygon(corners, fc=shade, ec=INK, lw=0.6, joinstyle="round"))


def _arrow(
    axes: Axes, start: tuple[float, float], end: tuple[float, float], ink: str = INK
) -> None:
    style = {"arrowstyle": "-|>", "color": ink, "lw": 1.4, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)


def _write(axes: Axes, x: float, y: float, text: str, **style: object) -> None:
    style = {"ha": "center", "va": "center", "size": 8.5, "color": INK} | style
    axes.text(x, y, text, parse_math=False, **style)  # type: ignore[arg-type]
