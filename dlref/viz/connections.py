"""Which input channels each output channel reads."""

from collections.abc import Mapping

import numpy as np

from dlref.core.checks import Array
from dlref.viz import palette
from dlref.viz.drawing import Drawing, flow, label, stack
from dlref.viz.panels import CELL_HEIGHT, PAGE_WIDTH, SMALL_FONT
from dlref.viz.picture import Picture

PITCH, NAMES, DROP = 32, 30, 96  # pixels: between channels, for "in" and "out", between the rows


def connections(title: str, layers: Mapping[str, Array]) -> Picture:
    """For each layer's (in, out) matrix, a wire wherever it is not zero.

    >>> connections("Two layers", {"full": np.ones((2, 2)), "depthwise": np.eye(2)})
    <Figure: Two layers. full: 4 connections; depthwise: 2 connections>
    """
    sheets = [stack([label(name, 12), _layer(links)], 8) for name, links in layers.items()]
    counts = "; ".join(f"{name}: {_count(links)}" for name, links in layers.items())
    page = stack([label(title), flow(sheets, PAGE_WIDTH, 44, 20)], 14)
    return page.picture(f"{title}. {counts}")


def _count(links: Array) -> str:
    return f"{np.count_nonzero(links)} connections"


def _layer(links: Array) -> Drawing:
    sheet, (inputs, outputs) = Drawing(), links.shape
    rows = [
        ("in", 0, [palette.channel(channel) for channel in range(inputs)]),
        ("out", DROP, [_tone(column) for column in links.T]),
    ]
    for name, top, tones in rows:
        middle = top + CELL_HEIGHT / 2
        sheet.text(0, middle, name, size=SMALL_FONT, colour=palette.MUTED)
        for channel, tone in enumerate(tones):
            left = NAMES + (channel + (max(inputs, outputs) - len(tones)) / 2) * PITCH
            sheet.box(left, top, CELL_HEIGHT, CELL_HEIGHT, palette.shades(tone).near)
            sheet.text(left + CELL_HEIGHT / 2, middle, str(channel), align="center")
            sheet.anchors[name, channel] = (
                left + CELL_HEIGHT / 2,
                top + CELL_HEIGHT * (name == "in"),
            )
    for in_c, out_c in np.argwhere(links).tolist():
        colour = palette.colour(palette.channel(in_c))
        sheet.wire(sheet.anchors["in", in_c], sheet.anchors["out", out_c], colour)
    sheet.text(NAMES, DROP + CELL_HEIGHT + 14, _count(links), size=SMALL_FONT, colour=palette.MUTED)
    return sheet


def _tone(column: Array) -> str:
    """An output that reads a single channel keeps that channel's colour."""
    sources = np.flatnonzero(column)
    if not len(sources):
        return "padding"
    return palette.channel(int(sources[0])) if len(sources) == 1 else "output"
