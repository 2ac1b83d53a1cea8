"""Blocks packed into one buffer: time runs across, and addresses run up."""

from collections.abc import Sequence

from matplotlib.patches import Rectangle

from dlref.viz.palette import INK, MUTED, colour, shades
from dlref.viz.picture import Picture, chart
from dlref.viz.rows import Block, shortened

WIDTH, HEIGHT, MOST_NAMED, LETTER, LINE = 780, 360, 20, 6.8, 11


def arena(title: str, steps: Sequence[str], blocks: Sequence[Block], bound: int) -> Picture:
    """A block is named where its name fits. A dashed line marks the lower bound."""
    picture, (axes,) = chart(title, WIDTH, HEIGHT)
    count, top = max(len(steps), 1), 1.1 * max(bound, *(block.span.stop for block in blocks), 1)
    step_pixels, byte_pixels = (WIDTH - 100) / count, (HEIGHT - 110) / top
    for name, first, last, span, tone in blocks:
        length, is_wrong = last - first + 1, tone == "wrong"
        edge, corner = colour(tone) if is_wrong else INK, (first - 0.5, span.start)
        fill = colour(tone) + "55" if is_wrong else shades(tone).near  # a clash shows through
        axes.add_patch(Rectangle(corner, length, len(span), fc=fill, ec=edge, lw=0.6))
        across, up = length * step_pixels, len(span) * byte_pixels
        upright = across < LETTER * len(name)
        if min(across, up) >= LINE and (not upright or up >= LETTER * len(name)):
            middle = first if is_wrong else (first + last) / 2, span.start + len(span) / 2
            size = 8.5 if min(across, up) >= LINE + 4 else 7
            style = {"ha": "center", "va": "center", "size": size, "rotation": 90 * upright}
            axes.text(*middle, name, style, color=INK, parse_math=False)
    axes.axhline(bound, color=MUTED, linestyle="--", linewidth=1)
    axes.text(count - 0.5, bound, "lower bound", ha="right", va="bottom", size=9, color=MUTED)
    axes.set(xlim=(-0.5, count - 0.5), ylim=(0, top), ylabel="offset in the arena, in bytes")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(visible=False)
    axes.set_xlabel("the layer that is running")
    if len(steps) <= MOST_NAMED:
        names = [shortened(step, 16) for step in steps]
        tilt = 35 if any(LETTER * len(name) > step_pixels for name in names) else 0
        side = "right" if tilt else "center"
        axes.set_xticks(range(len(steps)), names, rotation=tilt, ha=side, parse_math=False)
    return picture
