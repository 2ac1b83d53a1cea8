"""im2col, one window at a time: each patch wired to the row that it becomes."""

from dlref.viz.drawing import Drawing, flow, label, stack
from dlref.viz.palette import MUTED, colour, shades
from dlref.viz.picture import Picture
from dlref.viz.plot import draw_part
from dlref.viz.scene import Grid, Scene
from dlref.viz.text import number

CELL = 24


def patches_to_rows(scene: Scene) -> Picture:
    """For `explain(im2col, x, ...)` on one image of one channel, with no padding."""
    x, out = (part for part in scene.parts if isinstance(part, Grid))
    _, height, width, _ = x.values.shape
    sheets = []
    for row, values in enumerate(out.values[0]):
        sheet, top = Drawing(), height * CELL + 26
        patch = [scene.step((0, row, column)).reads[0][1][1:3] for column in range(len(values))]
        for y in range(height):
            for column in range(width):
                fill = shades("input").lit if (y, column) in patch else shades("input").idle
                _cell(sheet, column * CELL, y * CELL, x.values[0, y, column, 0], fill)
        for column, value in enumerate(values):
            _cell(sheet, column * CELL, top, value, shades("output").near)
        middle = (sum(column for _, column in patch) / len(patch) + 0.5) * CELL
        end = len(values) * CELL / 2, top
        below_patch = (max(y for y, _ in patch) + 1) * CELL
        sheet.box(middle - 0.75, below_patch, 1.5, height * CELL - below_patch, colour("output"))
        sheet.wire((middle, height * CELL), end, colour("output"))
        sheet.text(end[0], top + CELL + 9, f"row {row}", size=11, colour=MUTED, align="center")
        sheets.append(sheet)
    windows = flow(sheets, 3 * (sheets[0].width + 30), 30, 20)
    heading = label(f"input x, {height}×{width}: each window, and the row that it becomes", 12)
    body = flow([stack([heading, windows], 10), draw_part(out)], float("inf"), 50, 0)
    return stack([label(scene.title), body], 12).picture(scene.title)


def _cell(sheet: Drawing, left: float, top: float, value: float, fill: str) -> None:
    sheet.box(left + 1, top + 1, CELL - 2, CELL - 2, fill)
    sheet.text(left + CELL / 2, top + CELL / 2, number(value), align="center")
