"""Where windows stand along one row, and a chart of where two padding rules disagree."""

from collections.abc import Mapping, Sequence

from dlref.core.window import Window
from dlref.viz.drawing import Drawing, flow, label, stack
from dlref.viz.palette import FAINT, INK, MUTED, colour, shades
from dlref.viz.panels import PAGE_WIDTH, SMALL_FONT
from dlref.viz.picture import Picture

CELL, BAR, LEFT = 30, 20, 44


def sliding(windows: Mapping[str, Window]) -> Picture:
    """Each Window's width axis: the row of cells, and under it a bar for every window."""
    indent = max(window.pads[1][0] for window in windows.values())  # so that position 0 lines up
    rows = [stack([label(name), _row(window, indent)], 8) for name, window in windows.items()]
    widest = max(row.width for row in rows)
    for row in rows:
        row.reserve(widest, 0)
    per_line = 2 if len(rows) == 4 else len(rows)
    page = flow(rows, min(PAGE_WIDTH + 60, per_line * (widest + 36)), 36, 22)
    counts = (f"{name}: {window.output[1]} windows" for name, window in windows.items())
    return page.picture(", ".join(counts))


def _row(window: Window, indent: int) -> Drawing:
    size, (before, after) = window.size[1], window.pads[1]
    starts = [window.reach(1, slice(out, out + 1))[0] for out in range(window.output[1])]
    taps = [range(start, start + window.span[1], window.dilation[1]) for start in starts]
    read, sheet = set().union(*taps), Drawing()

    def left(position: int) -> int:
        return LEFT + (position + indent) * CELL

    def tap_box(position: int, top: int, height: int, fill: str) -> None:
        is_padding = position < 0 or size <= position < size + after
        edge = MUTED if is_padding else FAINT if position >= size else "none"
        inside = shades("padding").idle if is_padding else "none" if position >= size else fill
        sheet.box(left(position) + 1, top, CELL - 2, height, inside, edge, dashed=is_padding)

    sheet.text(0, 14, "input", size=SMALL_FONT, colour=MUTED)
    for position in range(-before, size + after):
        tap_box(position, 0, CELL - 2, shades("input").near if position in read else FAINT)
        sheet.text(left(position) + CELL / 2, 14, str(position), align="center")
    for out, positions in enumerate(taps):
        top = CELL + 6 + out * (BAR + 4)
        sheet.text(0, top + BAR / 2, f"out {out}", size=SMALL_FONT, colour=MUTED)
        for position in positions[:-1]:  # a thread across the gaps of a dilated window
            gap = (positions.step - 1) * CELL + 2
            sheet.box(left(position + 1) - 1, top + BAR / 2 - 1, gap, 2, colour("output"))
        for position in positions:
            tap_box(position, top, BAR, shades("output").near)
            text = str(position) if position < size + after else ""
            sheet.text(left(position) + CELL / 2, top + BAR / 2, text, size=11, align="center")
    unread = [str(position) for position in range(size) if position not in read]
    note = f"pads ({before}, {after})" + f"; never read: {', '.join(unread)}" * bool(unread)
    sheet.text(LEFT, sheet.height + 12, note, size=SMALL_FONT, colour=MUTED)
    return sheet


def agreement(title: str, sizes: Sequence[int], shifts: Mapping[str, Sequence[int]]) -> Picture:
    """A row for each layer and a column for each input size, with every shift but 0 marked."""
    sheet, left, width = Drawing(), 150, 36
    sheet.text(left - 10, 6, "input size", size=SMALL_FONT, colour=MUTED, align="right")
    for column, size in enumerate(sizes):
        x = left + (column + 0.5) * width
        sheet.text(x, 6, str(size), size=SMALL_FONT, colour=MUTED, align="center")
    for row, (name, values) in enumerate(shifts.items()):
        top = 16 + row * 26
        sheet.text(left - 10, top + 12, name, align="right")
        for column, shift in enumerate(values):
            fill = shades("wrong").near if shift else shades("neutral").idle
            sheet.box(left + column * width + 1, top, width - 2, 24, fill)
            x, ink = left + (column + 0.5) * width, INK if shift else MUTED
            sheet.text(x, top + 12, str(shift), colour=ink, align="center", bold=bool(shift))
    wrong = sum(map(bool, (shift for values in shifts.values() for shift in values)))
    return stack([label(title), sheet], 12).picture(f"{title}: {wrong} disagree")
