"""A graph that runs down the page, one row for each node, with a table beside it."""

from collections.abc import Sequence
from itertools import count

from dlref.viz.drawing import Drawing, label, stack
from dlref.viz.palette import INK, MUTED, shades
from dlref.viz.picture import Picture
from dlref.viz.rows import Node, shortened

ROW, LANE, DOT, GAP, SIZE, LONGEST = 24, 18, 10, 18, 12, 34
BAR_TONES, BAR_WIDTH = ("weights", "input"), 104


def graph(title: str, header: Sequence[str], nodes: Sequence[Node]) -> Picture:
    """Each node's texts in columns, and each of its amounts on a bar."""
    sheet, top = Drawing(), 1.5 * ROW
    wires = _wires(nodes)
    sheet.place(wires, 0, top)
    left = wires.width + GAP
    for column, name in enumerate(header[: len(nodes[0].texts)]):
        widths = [sheet.text(left, ROW / 2, name, size=SIZE, colour=MUTED, mono=False)]
        for row, node in enumerate(nodes):
            text = shortened(node.texts[column], LONGEST)
            y = top + row * ROW
            widths.append(sheet.text(left, y, text, size=SIZE, bold=column == 0, mono=False))
        left += max(widths) + GAP
    for column, name in enumerate(header[len(nodes[0].texts) :]):
        right, most = left + BAR_WIDTH, max(node.amounts[column] for node in nodes)
        sheet.text(right - 3, ROW / 2, name, size=SIZE, colour=MUTED, align="right", mono=False)
        for row, node in enumerate(nodes):
            if amount := node.amounts[column]:
                y, length = top + row * ROW, BAR_WIDTH * amount / most
                sheet.box(right - length, y - 9, length, 18, shades(BAR_TONES[column]).near)
                sheet.text(right - 3, y, f"{amount:,}", size=SIZE, align="right")
        left = right + GAP / 2
    return stack([label(title), sheet], 6).picture(title)


def lanes(nodes: Sequence[Node]) -> dict[int, int]:
    """Give each wire the leftmost lane that is free from its writer to its last reader."""
    last_read = {wire: row for row, node in enumerate(nodes) for wire in node.reads}
    lane_of: dict[int, int] = {}
    open_wires: set[int] = set()
    for row, node in enumerate(nodes):
        open_wires = {wire for wire in open_wires if last_read.get(wire, -1) > row}
        for wire in node.writes:
            taken = {lane_of[other] for other in open_wires}
            lane_of[wire] = next(lane for lane in count() if lane not in taken)
            open_wires.add(wire)
    return lane_of


def _wires(nodes: Sequence[Node]) -> Drawing:
    sheet = Drawing()
    written_at: dict[int, int] = {}
    x_of = {wire: DOT / 2 + lane * LANE for wire, lane in lanes(nodes).items()}
    for row, node in enumerate(nodes):
        xs, y = [x_of[wire] for wire in node.writes], row * ROW
        for wire in node.reads:  # straight down its own lane, and across in the last row
            bend = x_of[wire], y - ROW + DOT / 2
            sheet.wire((x_of[wire], written_at[wire] + DOT / 2), bend, MUTED)
            sheet.wire(bend, (xs[0], y - DOT / 2), MUTED)
        written_at |= dict.fromkeys(node.writes, y)
        fill = shades(node.tone).lit
        sheet.box(xs[0] - DOT / 2, y - DOT / 2, xs[-1] - xs[0] + DOT, DOT, fill, INK, line=1)
    return sheet
