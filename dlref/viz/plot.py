"""Draw a Scene with matplotlib."""

import re

from dlref.core import checks
from dlref.tracing.symbolic import Key
from dlref.viz import palette, panels
from dlref.viz.drawing import Drawing, flow, label, stack
from dlref.viz.palette import INK, MUTED
from dlref.viz.panels import CELL_HEIGHT, CHARACTER, FONT, PAGE_WIDTH, SMALL_FONT, Panel, Plane
from dlref.viz.picture import Picture
from dlref.viz.scene import Grid, Line, Memory, Scene, Step

WIRE_ROOM = 54
LINE_HEIGHT = 20


def plot(scene: Scene, wires: str | None, arithmetic: bool) -> Picture:
    """The work behind `Scene.plot`."""
    wires = None if wires is None else checks.choice(wires, "wires", ("all", "selected"))
    if not scene.variants:
        return _scene(scene, scene.title, wires, arithmetic).picture(scene.title)
    each = [_scene(variant, name, wires, arithmetic) for name, variant in scene.variants.items()]
    # The default title only lists the labels, which are drawn anyway.
    title = "" if scene.title == ", ".join(scene.variants) else scene.title
    return stack([label(title, 15), flow(each, PAGE_WIDTH + 40, 36, 26)], 14).picture(scene.title)


def _scene(scene: Scene, title: str, wires: str | None, arithmetic: bool) -> Drawing:
    step = None if scene.selected is None or wires == "all" else scene.steps[scene.selected]
    drawn = [panels.panel(part) for part in scene.parts]
    if wires:
        body = _wired(scene, drawn, step)
    else:
        sheets = {
            kind: [_panel(panel, step) for panel in drawn if panel.is_memory == kind]
            for kind in (False, True)
        }
        body = stack([flow(sheets[False], PAGE_WIDTH, 24, 14), *sheets[True]], 14)
    lines = step.lines if step and arithmetic else ()
    return stack([label(title), body, _arithmetic(lines, max(body.width + 40, 380))], 12)


def _wired(scene: Scene, drawn: list[Panel], step: Step | None) -> Drawing:
    """Panels one under another, named at the side, so that the wires cross no text."""
    names = [_heading(panel, inline=False) for panel in drawn]
    left = max((name.width for name in names), default=0) + 14
    sheets = [_planes(panel, step, labels_below=count > 0) for count, panel in enumerate(drawn)]
    body, widest = Drawing(), max((sheet.width for sheet in sheets), default=0)
    # Strips of memory start together, so that an upright wire means a byte that stays where it is.
    centred = not all(panel.is_memory for panel in drawn)
    for name, sheet in zip(names, sheets, strict=True):
        top = body.height + WIRE_ROOM * bool(body.height)
        body.place(sheet, left + centred * (widest - sheet.width) / 2, top)
        body.place(name, 0, top)
    tones = {
        cell.key: cell.stripe or cell.tone
        for panel in drawn
        for row in panel.planes
        for plane in row
        for cells in plane.rows
        for cell in cells
    }
    for each in scene.steps:
        if each.cell in tones and (step is None or each.cell in (step.cell, *step.near)):
            for key in filter(tones.__contains__, each.reads):
                (x0, y0), (x1, y1) = body.anchors[key], body.anchors[each.cell]
                edge = (CELL_HEIGHT / 2 - 1) * (1 if y1 > y0 else -1)
                is_new = tones[each.cell] == "padding"
                colour = INK if is_new else palette.colour(tones[key])
                body.wire((x0, y0 + edge), (x1, y1 - edge), colour, dashed=is_new)
    return body


def draw_part(part: Grid | Memory) -> Drawing:
    """One grid or strip of memory, with nothing lit, for a figure of another kind to include."""
    return _panel(panels.panel(part), None)


def _panel(panel: Panel, step: Step | None) -> Drawing:
    return stack([_heading(panel, inline=panel.is_memory), _planes(panel, step)], 4)


def _heading(panel: Panel, inline: bool) -> Drawing:
    sheet = Drawing()
    width = sheet.text(0, 7, panel.heading, bold=True, mono=False)
    caption = panel.caption if inline or not panel.is_memory else panel.caption.replace(", ", "\n")
    for count, line in enumerate(caption.split("\n")):
        x, y = (width + 10, 8) if inline else (0, 23 + 13 * count)
        sheet.text(x, y, line, size=SMALL_FONT, colour=MUTED)
    return sheet


def _planes(panel: Panel, step: Step | None, labels_below: bool = False) -> Drawing:
    shade, outlined = panels.lighting(step)
    rows = [[_plane(plane, shade, outlined, labels_below) for plane in row] for row in panel.planes]
    return stack([flow(row, float("inf"), panels.PLANE_GAP, 0) for row in rows], 6)


def _plane(plane: Plane, shade: dict[Key, str], outlined: set[Key], labels_below: bool) -> Drawing:
    sheet, left, width = Drawing(), plane.label_width, plane.cell_width
    header = 14 + 14 * bool(plane.title)
    top = 0 if labels_below else header
    bottom = top + CELL_HEIGHT * len(plane.rows)
    title_y, label_y = (bottom + 21, bottom + 7) if labels_below else (6, top - 6)
    if plane.tone:
        sheet.box(left + 1, title_y - 3.5, 7, 7, palette.colour(plane.tone))
    if plane.title:
        sheet.text(
            left + 12 * bool(plane.tone), title_y, plane.title, size=SMALL_FONT, colour=MUTED
        )
    for column, text in enumerate(plane.column_labels):
        x = left + (column + 0.5) * width
        sheet.text(x, label_y, text, size=SMALL_FONT, colour=MUTED, align="center")
    for row, text in enumerate(plane.row_labels):
        y = top + (row + 0.5) * CELL_HEIGHT
        sheet.text(left - 4, y, text, size=SMALL_FONT, colour=MUTED, align="right")
    outlines = []
    for row, cells in enumerate(plane.rows):
        for column, cell in enumerate(cells):
            x, y = left + column * width, top + row * CELL_HEIGHT
            shades, state = palette.shades(cell.tone), shade.get(cell.key or ("", ()), "idle")
            area, dashed = (x + 1, y + 1, width - 2, CELL_HEIGHT - 2), cell.tone == "padding"
            sheet.box(*area, getattr(shades, state), MUTED if dashed else "none", dashed=dashed)
            if cell.stripe:
                sheet.box(x + 1, y + CELL_HEIGHT - 4, width - 2, 3, palette.colour(cell.stripe))
            if cell.key in outlined:
                outlines.append(area)
            centre = sheet.anchors[cell.key] = x + width / 2, y + CELL_HEIGHT / 2
            ink = shades.lit_ink if state == "lit" else INK
            sheet.text(*centre, cell.text, colour=ink, align="center", bold=state == "lit")
    for area in outlines:
        sheet.box(*area, edge=INK, line=1.6)
    return sheet


def _arithmetic(lines: tuple[Line, ...], width: float) -> Drawing:
    """Monospaced text with its coloured pieces, wrapped at spaces."""
    rows = []
    for line in lines:
        words, x, before = [Drawing()], 0.0, ""
        for text, tone in line:
            for piece in [text] if tone else filter(None, re.split("( )", text)):
                may_wrap, before = piece == " " and before != "=", piece  # "=" keeps its result
                if may_wrap:
                    words, x = [*words, Drawing()], 0
                    continue
                length = len(piece) * FONT * CHARACTER + 4 * bool(tone)
                if tone:
                    words[-1].box(x, 1, length, LINE_HEIGHT - 3, palette.shades(tone).near)
                words[-1].text(x + length / 2, LINE_HEIGHT / 2 - 0.5, piece, align="center")
                x += length
                words[-1].reserve(x, LINE_HEIGHT)
        rows.append(flow(words, width, FONT * CHARACTER, 0))
    return stack(rows, 1)
