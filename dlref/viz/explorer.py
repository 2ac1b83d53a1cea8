"""Draw a Scene as HTML tables that a small script brings to life.

JupyterLab strips scripts, style sheets and SVG from a notebook that has not been run yet. So every
style is inline, and the tables already show one output selected. The script does no arithmetic: it
only looks up what Python worked out.
"""

import json
from functools import cache
from html import escape
from importlib.resources import files
from typing import Any

from dlref.tracing.symbolic import Key
from dlref.viz import palette, panels
from dlref.viz.palette import FAINT, INK, MUTED, PAPER
from dlref.viz.panels import CELL_HEIGHT, FONT, SMALL_FONT, Cell, Panel, Plane
from dlref.viz.scene import Line, Scene, Step

MONO = "font-family:DejaVu Sans Mono,Menlo,Consolas,monospace"
CARD = (
    f"background:{PAPER};color:{INK};border:1px solid {FAINT};border-radius:8px;"
    "padding:12px 14px;font-size:13px;line-height:1.4;text-align:left;overflow:auto;"
    "font-family:system-ui,sans-serif"
)
OUTLINE = f"2px solid {INK}"
LINE_HEIGHT, LINE_CHARACTERS = 22, 96


def to_html(scene: Scene) -> str:
    """A self-contained fragment, with no ids, so that any number can share a page."""
    shown = scene.variants or {"": scene}
    views, data = zip(*map(_view, shown.values()), strict=True)
    body = "".join(
        f"<details{' open' * (count == 0)}><summary>{escape(label)}</summary>{view}</details>"
        if scene.variants
        else view
        for count, (label, view) in enumerate(zip(shown, views, strict=True))
    )
    if any(each.steps for each in shown.values()):
        hint = "Run this cell to explore the figure."
        body += f"<div class='dlref-hint' style='color:{MUTED};font-size:12px'>{hint}</div>"
    # "<" is escaped so that no name in the data can end the script element.
    payload = json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c")
    script = f"<script>({_script()})(document.currentScript.parentNode,{payload})</script>"
    if not scene.variants and not scene.steps:
        script = ""
    return f"<div class='dlref tex2jax_ignore mathjax_ignore' style='{CARD}'>{body}{script}</div>"


@cache
def _script() -> str:
    source = files("dlref.viz").joinpath("explorer.js").read_text(encoding="utf-8")
    lines = (line.strip() for line in source.splitlines())
    return " ".join(line for line in lines if line and not line.startswith("//"))


def _view(scene: Scene) -> tuple[str, dict[str, Any]]:
    """One Scene's HTML, and the data that the script needs for it."""
    step = None if scene.selected is None else scene.steps[scene.selected]
    drawn = [panels.panel(part) for part in scene.parts]
    drawn.sort(key=lambda panel: panel.is_memory)
    html = [_panel(panel, step) for panel in drawn]
    if scene.steps:
        html.insert(sum(not panel.is_memory for panel in drawn), _arithmetic(scene, step))
    title = (
        f"<div style='font-size:14px;font-weight:600;margin:0 0 8px'>{escape(scene.title)}</div>"
    )
    cells = [c for p in drawn for r in p.planes for plane in r for row in plane.rows for c in row]
    return f"<div class='dlref-view'>{title}{''.join(html)}</div>", _data(scene, cells)


def _data(scene: Scene, cells: list[Cell]) -> dict[str, Any]:
    keys: dict[Key | None, int] = {}
    tones: dict[str, int] = {}

    def numbers(some: tuple[Key, ...]) -> list[int]:
        return [keys.setdefault(key, len(keys)) for key in some]

    def spans(line: Line) -> list[Any]:
        return [[text, tones.setdefault(tone, len(tones))] if tone else text for text, tone in line]

    contexts: dict[tuple[Key, ...], int] = {}  # many steps share their `near` cells
    return {
        "keys": [keys.setdefault(cell.key, len(keys)) for cell in cells],
        "tones": [tones.setdefault(cell.tone, len(tones)) for cell in cells],
        "steps": [
            [
                *numbers((step.cell,)),
                numbers(step.reads),
                contexts.setdefault(step.near, len(contexts)),
                numbers(step.marks),
                [spans(line) for line in step.lines],
            ]
            for step in scene.steps
        ],
        "contexts": [numbers(near) for near in contexts],
        "shades": [palette.shades(tone) for tone in tones],
        "selected": scene.selected,
    }


def _panel(panel: Panel, step: Step | None) -> str:
    lit = panels.lighting(step)
    rows = "".join(f"<div>{''.join(_plane(p, *lit) for p in row)}</div>" for row in panel.planes)
    display = "block" if panel.is_memory else "inline-block"
    caption = escape(panel.caption).replace("\n", "<br>")
    return (
        f"<div style='display:{display};vertical-align:top;margin:0 14px 8px 0;line-height:1.2'>"
        f"<b>{escape(panel.heading)}</b>{' ' if panel.is_memory else '<br>'}"
        f"<span style='{MONO};font-size:{SMALL_FONT}px;color:{MUTED};white-space:pre'>{caption}"
        f"</span>{rows}</div>"
    )


def _plane(plane: Plane, shade: dict[Key, str], outlined: set[Key]) -> str:
    small = f"font-size:{SMALL_FONT}px;color:{MUTED}"
    label = f"padding:0;text-align:center;font-weight:400;{small}"
    corner = f"<th style='padding:0;width:{plane.label_width}px'></th>" * bool(plane.row_labels)
    top = "".join(f"<th style='{label}'>{text}</th>" for text in plane.column_labels)
    rows = [f"<tr style='background:{PAPER}'>{corner}{top}</tr>"]
    for count, row in enumerate(plane.rows):
        side = f"<th style='{label}'>{plane.row_labels[count]}</th>" if plane.row_labels else ""
        cells = "".join(_cell(cell, shade, outlined) for cell in row)
        rows.append(f"<tr style='background:{PAPER};height:{CELL_HEIGHT - 2}px'>{side}{cells}</tr>")
    mark = f"<span style='color:{palette.colour(plane.tone)}'>■</span> " if plane.tone else ""
    name = mark + escape(plane.title)
    title = f"<div style='{small};margin:2px 0 0 {plane.label_width}px'>{name}</div>"
    width = plane.label_width + plane.cell_width * len(plane.column_labels) + 4
    return (
        f"<div style='display:inline-block;vertical-align:top;margin:0 4px 0 0;{MONO}'>"
        f"{title if plane.title else ''}<table style='border-collapse:separate;border-spacing:2px;"
        f"table-layout:fixed;width:{width}px;margin:0;font-size:{FONT}px;color:{INK}'>"
        f"{''.join(rows)}</table></div>"
    )


def _cell(cell: Cell, shade: dict[Key, str], outlined: set[Key]) -> str:
    shades, state = palette.shades(cell.tone), shade.get(cell.key or ("", ()), "idle")
    style = f"padding:0;text-align:center;background:{getattr(shades, state)}"
    if state == "lit":
        style += f";color:{shades.lit_ink};font-weight:700"
    if cell.tone == "padding":
        style += f";border:1px dashed {MUTED}"
    if cell.stripe:
        style += f";border-bottom:3px solid {palette.colour(cell.stripe)}"
    if cell.key in outlined:
        style += f";outline:{OUTLINE}"
    return f"<td title='{escape(cell.tooltip)}' style='{style}'>{escape(cell.text)}</td>"


def _arithmetic(scene: Scene, step: Step | None) -> str:
    # As tall as the longest step needs, so that nothing moves under the pointer.
    height = LINE_HEIGHT * max(
        sum(len(line) // LINE_CHARACTERS + 1 for line in each.text.split("\n"))
        for each in scene.steps
    )
    lines = "".join(f"<div>{_line(line)}</div>" for line in (step.lines if step else ()))
    return (
        f"<div class='dlref-lines' style='{MONO};font-size:{FONT}px;line-height:{LINE_HEIGHT}px;"
        f"min-height:{height}px;background:#f5f7f9;border-radius:6px;padding:6px 10px;"
        f"margin:0 0 8px;box-sizing:content-box;white-space:pre-wrap'>{lines}</div>"
    )


def _line(line: Line) -> str:
    return "".join(
        f"<span style='background:{palette.shades(tone).near};padding:0 2px'>{escape(text)}</span>"
        if tone
        else escape(text)
        for text, tone in line
    )
