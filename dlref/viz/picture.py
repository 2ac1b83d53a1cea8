"""The matplotlib Figure that every drawing in dlref returns."""

import base64
import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from dlref.viz.palette import FAINT, INK, MUTED, PAPER

PIXELS_PER_INCH = 96
POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH


class Picture(Figure):
    """A Figure that shows itself in a notebook, sharp and small, without pyplot's global state.

    Sizes are in screen pixels. The `description` is the figure's text form, which nbval compares
    and screen readers speak. A `photo` is stored as JPEG, and anything else as PNG.
    """

    def __init__(
        self, description: str, width: float, height: float, *, photo: bool = False, **options: Any
    ) -> None:
        size = width / PIXELS_PER_INCH, height / PIXELS_PER_INCH
        super().__init__(figsize=size, dpi=PIXELS_PER_INCH, facecolor=PAPER, **options)
        FigureCanvasAgg(self)
        self.description, self.photo = description, photo

    def image(self, zoom: float = 2) -> Image.Image:
        """The figure's pixels."""
        file = io.BytesIO()
        fast = {"compress_level": 0}
        self.savefig(file, format="png", dpi=PIXELS_PER_INCH * zoom, pil_kwargs=fast)
        return Image.open(file).convert("RGB")

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        file = io.BytesIO()
        if self.photo:
            self.image(1.5).save(file, "JPEG", quality=82)
        else:
            few_colours(self.image()).save(file, "PNG")
        kind = "image/jpeg" if self.photo else "image/png"
        data = {kind: base64.b64encode(file.getvalue()).decode(), "text/plain": repr(self)}
        width = round(self.get_figwidth() * PIXELS_PER_INCH)
        return data, {kind: {"width": width, "alt": self.description}}

    def __repr__(self) -> str:
        return f"<Figure: {self.description}>"


def few_colours(image: Image.Image) -> Image.Image:
    """The image with a palette, which makes a diagram's file a third of the size."""
    return image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def chart(
    title: str, width: float = 720, height: float = 300, panels: int = 1
) -> tuple[Picture, list[Axes]]:
    """A titled Picture with a row of axes in the course's style, ready to be drawn on."""
    picture = Picture(title, width, height, layout="constrained")
    headline(picture, title)
    row = list(picture.subplots(1, panels, squeeze=False)[0])
    for axes in row:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(MUTED)
        axes.tick_params(colors=MUTED, labelcolor=INK, labelsize=9)
        axes.grid(color=FAINT, linewidth=0.6)
        axes.set_axisbelow(True)
        for label in axes.xaxis.label, axes.yaxis.label:
            label.set(fontsize=9.5, color=INK)
    return picture, row


def headline(picture: Picture, title: str) -> None:
    """Put the title at the top left."""
    picture.suptitle(
        title, x=0.008, ha="left", size=10.5, weight="bold", color=INK, parse_math=False
    )
