"""A sheet of boxes, text and wires in pixel coordinates, which becomes a matplotlib figure."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.collections import PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from dlref.viz.palette import INK
from dlref.viz.panels import FONT, text_width
from dlref.viz.picture import POINTS_PER_PIXEL, Picture

Point = tuple[float, float]
MARGIN = 10


@dataclass
class Drawing:
    """Grows to hold whatever is put on it. y runs down the page.

    `anchors` remembers named points, such as the centre of a cell, through any `place`.
    """

    width: float = 0
    height: float = 0
    anchors: dict[Any, Point] = field(default_factory=dict)
    _boxes: list[tuple[float, float, dict[str, Any]]] = field(default_factory=list)
    _texts: list[tuple[float, float, dict[str, Any]]] = field(default_factory=list)
    _wires: list[tuple[float, float, dict[str, Any]]] = field(default_factory=list)

    def reserve(self, right: float, bottom: float) -> None:
        """Make the sheet at least this large."""
        self.width, self.height = max(self.width, right), max(self.height, bottom)

    def box(
        self,
        x: float,
        y: float,
        width: float,
        height: float,
        fill: str = "none",
        edge: str = "none",
        *,
        line: float = 0.7,
        dashed: bool = False,
    ) -> None:
        """A rectangle with its top left corner at (x, y)."""
        style = {"fc": fill, "ec": edge, "lw": line, "ls": (0, (3, 2)) if dashed else "-"}
        self._boxes.append((x, y, {"width": width, "height": height, **style}))
        self.reserve(x + width, y + height)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        *,
        size: int = FONT,
        colour: str = INK,
        align: str = "left",
        bold: bool = False,
        mono: bool = True,
    ) -> float:
        """One line of text, centred on the height `y`. Returns its width."""
        font = FontProperties(
            family=["DejaVu Sans Mono" if mono else "DejaVu Sans"],
            weight="bold" if bold else "normal",
            size=size * POINTS_PER_PIXEL,
        )
        width: float = text_width(len(text), size)
        if not mono:
            width = (
                text_to_path.get_text_width_height_descent(text, font, False)[0] / POINTS_PER_PIXEL
            )
        style = {"s": text, "fontproperties": font, "color": colour, "ha": align}
        self._texts.append((x, y + 0.36 * size, style))
        self.reserve(x + width * {"left": 1, "center": 0.5, "right": 0}[align], y + 0.7 * size)
        return width

    def wire(self, start: Point, end: Point, colour: str, *, dashed: bool = False) -> None:
        """A curve that leaves and arrives vertically."""
        reach = end[0] - start[0], end[1] - start[1]
        self._wires.append((*start, {"reach": reach, "colour": colour, "dashed": dashed}))

    def place(self, other: "Drawing", left: float, top: float) -> None:
        """Copy another drawing onto this one."""
        pairs = (
            (self._boxes, other._boxes),
            (self._texts, other._texts),
            (self._wires, other._wires),
        )
        for mine, theirs in pairs:
            mine += [(x + left, y + top, style) for x, y, style in theirs]
        for name, (x, y) in other.anchors.items():
            self.anchors.setdefault(name, (x + left, y + top))
        self.reserve(left + other.width, top + other.height)

    def picture(self, description: str) -> Picture:
        """The finished figure."""
        picture = Picture(description, self.width + 2 * MARGIN, self.height + 2 * MARGIN)
        axes = picture.add_axes((0, 0, 1, 1))
        axes.set(xlim=(-MARGIN, self.width + MARGIN), ylim=(self.height + MARGIN, -MARGIN))
        axes.set_axis_off()
        boxes = [Rectangle((x, y), **style) for x, y, style in self._boxes]
        axes.add_collection(PatchCollection(boxes, match_original=True), autolim=False)
        for x, y, style in self._wires:
            (across, down), colour = style["reach"], style["colour"]
            bend = [(x, y), (x, y + down / 2), (x + across, y + down / 2), (x + across, y + down)]
            curve = Path(bend, [Path.MOVETO, *[Path.CURVE4] * 3])
            dash = (0, (3, 1.5)) if style["dashed"] else "-"
            axes.add_artist(PathPatch(curve, fc="none", ec=colour, lw=1.1, ls=dash, alpha=0.85))
        for x, y, style in self._texts:
            axes.text(x, y, va="baseline", parse_math=False, **style)
        return picture


def flow(drawings: Sequence[Drawing], width: float, across: float, down: float) -> Drawing:
    """Set drawings like words on a page of this width, with these gaps between them."""
    page, x, y = Drawing(), 0.0, 0.0
    for drawing in drawings:
        if x and x + drawing.width > width:
            x, y = 0, page.height + down
        page.place(drawing, x, y)
        x += drawing.width + across
    return page


def stack(drawings: Sequence[Drawing], gap: float) -> Drawing:
    """Set drawings one under another."""
    return flow([drawing for drawing in drawings if drawing.height], 0, 1, gap)


def label(text: str, size: int = 14) -> Drawing:
    """A title on a sheet of its own."""
    sheet = Drawing()
    if text:
        sheet.text(0, size * 0.6, text, size=size, bold=True, mono=False)
    return sheet
