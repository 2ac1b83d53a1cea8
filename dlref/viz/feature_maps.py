"""The channels of several tensors as small images, one row for each tensor."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.viz.palette import INK, MUTED
from dlref.viz.picture import Picture, headline

LEFT, TOP, SIDE, GAP = 130, 54, 56, 6


def feature_maps(title: str, tensors: Mapping[str, ArrayLike], *, channels: int = 10) -> Picture:
    """The first channels of each tensor's first image. In each, the largest value is white."""
    checks.labelled(tensors, "tensors")
    channels = checks.integer(channels, "channels", 1, 32)
    width, height = LEFT + channels * (SIDE + GAP) + GAP, TOP + len(tensors) * (SIDE + GAP) + GAP
    picture = Picture(title, width, height)
    headline(picture, title)

    def write(x: float, y: float, text: str, colour: str, align: str) -> None:
        style = {"color": colour, "size": 9, "ha": align, "va": "center"}
        picture.text(x / width, 1 - y / height, text, style, parse_math=False)

    write(LEFT - 12, TOP - 12, "channel", MUTED, "right")
    for column in range(channels):
        write(LEFT + column * (SIDE + GAP) + SIDE / 2, TOP - 12, str(column), MUTED, "center")
    for row, (name, value) in enumerate(tensors.items()):
        x, top = checks.tensor(value, name, "nhwc")[0], TOP + row * (SIDE + GAP)
        write(LEFT - 12, top + SIDE / 2 - 8, name, INK, "right")
        write(LEFT - 12, top + SIDE / 2 + 8, "×".join(map(str, x.shape)), MUTED, "right")
        for column, plane in enumerate(np.moveaxis(x, 2, 0)[:channels]):
            left = LEFT + column * (SIDE + GAP)
            box = left / width, 1 - (top + SIDE) / height, SIDE / width, SIDE / height
            axes = picture.add_axes(box)
            axes.imshow(plane, "gray", vmin=min(plane.min(), 0), interpolation="nearest")
            axes.set_axis_off()
    return picture
