"""Every window of a max pool at once, each with its winner marked."""

from collections.abc import Mapping

from dlref.core import checks
from dlref.viz import palette
from dlref.viz.drawing import Drawing, flow, label, stack
from dlref.viz.palette import INK, MUTED, PAPER
from dlref.viz.panels import PAGE_WIDTH, SMALL_FONT
from dlref.viz.picture import Picture
from dlref.viz.scene import Grid, Scene
from dlref.viz.text import number

CELL, LEFT, TOP = 32, 16, 34  # pixels
Cell = tuple[int, int]  # a row and a column


def winners(scenes: Mapping[str, Scene]) -> Picture:
    """Titled Scenes of `max_pool2d` on one channel. They read best if no windows overlap."""
    checks.labelled(scenes, "scenes")
    figures = [stack([label(title), _pool(scene)], 12) for title, scene in scenes.items()]
    return flow(figures, PAGE_WIDTH, 40, 24).picture("; ".join(scenes))


def fills(scene: Scene) -> dict[Cell, str]:
    """The colour of each input cell that some window reads: strong if it wins, otherwise pale."""
    pale, strong = palette.shades("input").idle, palette.shades("output").lit
    read = {(at[1], at[2]): pale for step in scene.steps for _, at in step.reads}
    # A window with one real cell holds no contest, so its step marks nothing.
    won = (at for step in scene.steps for _, at in step.marks or step.reads)
    return read | {(at[1], at[2]): strong for at in won}


def _pool(scene: Scene) -> Drawing:
    grids = [part for part in scene.parts if isinstance(part, Grid)]
    if len(grids) != 2 or any(not step.marks and len(step.reads) != 1 for step in scene.steps):
        raise ValueError(f"winners draws what explain gives for max_pool2d, not {scene.title}")
    x, out = grids
    if x.values.ndim != 4 or x.values.shape[::3] != (1, 1):
        raise ValueError(f"winners draws one channel of one image, not shape {x.values.shape}")
    before = _plane(x, fills(scene))
    for step in scene.steps:
        _, rows, columns, _ = zip(*(at for _, at in (*step.reads, *step.near)), strict=True)
        left, top = before.anchors[min(rows), min(columns)]
        right, bottom = before.anchors[max(rows), max(columns)]
        size = right - left + CELL, bottom - top + CELL
        before.box(left, top, *size, edge=INK, line=1.3)
    cells = [(step.cell[1][1], step.cell[1][2]) for step in scene.steps]
    after = _plane(out, dict.fromkeys(cells, palette.shades("output").lit))
    return flow([before, after], PAGE_WIDTH, 18, 0)


def _plane(grid: Grid, colours: Mapping[Cell, str]) -> Drawing:
    """A named grid of cells. Those with no colour are greyed, and its margins are dashed."""
    sheet, plane = Drawing(), grid.values[0, :, :, 0]
    (above, below), (before, after) = grid.margins
    height, width = plane.shape
    indent = sheet.text(0, 7, grid.name, bold=True, mono=False) + 8
    sheet.text(indent, 8, f"↓h={height} →w={width}", size=SMALL_FONT, colour=MUTED)
    for row in range(-above, height + below):
        for column in range(-before, width + after):
            x, y = LEFT + (before + column) * CELL, TOP + (above + row) * CELL
            sheet.anchors[row, column] = x, y
            area, centre = (x + 2, y + 2, CELL - 4, CELL - 4), (x + CELL / 2, y + CELL / 2)
            if 0 <= row < height and 0 <= column < width:
                ink = INK if (row, column) in colours else palette.ROLES["neutral"]
                sheet.box(*area, colours.get((row, column), PAPER))
                sheet.text(*centre, number(plane[row, column]), colour=ink, align="center")
            else:
                sheet.box(*area, palette.shades("padding").idle, MUTED, dashed=True)
    for row in range(height):
        middle = sheet.anchors[row, -before][1] + CELL / 2
        sheet.text(LEFT - 5, middle, str(row), size=SMALL_FONT, colour=MUTED, align="right")
    for column in range(width):
        middle = sheet.anchors[-above, column][0] + CELL / 2
        sheet.text(middle, TOP - 8, str(column), size=SMALL_FONT, colour=MUTED, align="center")
    return sheet
