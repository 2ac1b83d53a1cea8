"""Cut a Scene's parts into flat tables of cells, sized in pixels, for both renderers to draw."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlref.tracing.symbolic import Index, Key
from dlref.viz.scene import MAX_CELLS, Grid, Memory, Step
from dlref.viz.text import cell_name, number

PAGE_WIDTH = 840
CELL_HEIGHT = 26
FONT, SMALL_FONT = 12, 10
CHARACTER = 0.602  # the width of a monospaced character, as a share of the font size
PLANE_GAP = 8
MAX_GAP_CELLS = 8  # a longer gap in memory is drawn as one "…"


class Cell(NamedTuple):
    key: Key | None  # None for a gap in memory
    text: str
    tone: str
    stripe: str = ""  # the tone of a bar under the cell, which shows its channel

    @property
    def tooltip(self) -> str:
        if self.key is None:
            return "not part of this array"
        return cell_name(self.key) + (f" = {self.text}" if self.text else "")


class Plane(NamedTuple):
    title: str
    tone: str  # of a mark beside the title, which shows the plane's channel
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    cell_width: int

    @property
    def label_width(self) -> int:
        longest = max(map(len, self.row_labels), default=0)
        return text_width(longest, SMALL_FONT) + 5 if longest else 0

    @property
    def width(self) -> int:
        title = text_width(len(self.title) + 2 * bool(self.tone), SMALL_FONT)
        return self.label_width + max(self.cell_width * len(self.column_labels), title)


class Panel(NamedTuple):
    heading: str
    caption: str
    planes: Sequence[Sequence[Plane]]  # in rows
    is_memory: bool = False


def text_width(characters: int, font: int) -> int:
    """The pixels that monospaced text takes."""
    return round(characters * font * CHARACTER + 0.5)


def lighting(step: Step | None) -> tuple[dict[Key, str], set[Key]]:
    """Which shade each cell has while this step is selected, and which cells are outlined."""
    if step is None:
        return {}, set()
    shade = dict.fromkeys(step.near, "near") | dict.fromkeys((*step.reads, step.cell), "lit")
    return shade, {step.cell, *step.marks}


def panel(part: Grid | Memory) -> Panel:
    """The tables for one part of a Scene."""
    return _grid_panel(part) if isinstance(part, Grid) else _memory_panel(part)


def _cell(grid: Grid, index: Index) -> Cell:
    if not all(0 <= i < size for i, size in zip(index, grid.values.shape, strict=True)):
        return Cell((grid.name, index), grid.texts.get(index, grid.fill), "padding")
    text = grid.texts[index] if index in grid.texts else number(grid.values[index])
    return Cell((grid.name, index), text, grid.tones.get(index, grid.role))


def _page_axes(grid: Grid) -> tuple[int | None, int | None]:
    """The axes that run down and across the page."""
    shape = grid.values.shape
    for down, across in ("h", "w"), ("kh", "kw"):
        if down in grid.axes and across in grid.axes:
            spatial = grid.axes.index(down), grid.axes.index(across)
            if shape[spatial[0]] * shape[spatial[1]] > 1 or np.any(grid.margins):
                return spatial
            # Planes of one cell each read better as a single matrix or row.
            long_axes = [axis for axis, size in enumerate(shape) if size > 1]
            if not long_axes:
                return spatial
            return long_axes[-2] if len(long_axes) > 1 else None, long_axes[-1]
    return len(shape) - 2 if len(shape) > 1 else None, len(shape) - 1 if shape else None


def _grid_panel(grid: Grid) -> Panel:
    shape = grid.values.shape
    down, across = _page_axes(grid)
    ys, xs = (
        range(1) if axis is None else range(-before, shape[axis] + after)
        for axis, (before, after) in zip((down, across), grid.margins, strict=True)
    )
    stack = [axis for axis in range(len(shape)) if axis not in (down, across)]
    tables = {}
    for position in np.ndindex(*(shape[axis] for axis in stack)) if grid.values.size else ():
        fixed: dict[int | None, int] = dict(zip(stack, position, strict=True))
        tables[position] = [
            [
                _cell(grid, tuple((fixed | {down: y, across: x})[a] for a in range(len(shape))))
                for x in xs
            ]
            for y in ys
        ]
    longest = max((len(c.text) for t in tables.values() for row in t for c in row), default=0)
    cell_width = max(CELL_HEIGHT + 2, text_width(longest, FONT) + 11)
    row_labels = [] if down is None else [str(y) for y in ys]
    per_plane = (PAGE_WIDTH - 24) // cell_width if len(ys) == 1 else len(xs)

    planes = []
    for position, table in tables.items():
        where = dict(zip(stack, map(str, position), strict=True))
        title = f"{grid.name}[{','.join(where.get(axis, ':') for axis in range(len(shape)))}]"
        tones = {grid.channel_of(c.key[1]) for row in table for c in row if c.key}
        tone = tones.pop() if len(tones) == 1 else ""
        for start in range(0, len(xs), per_plane):
            part = slice(start, start + per_plane)
            labels = ["" if across is None else str(x) for x in xs[part]]
            rows = [row[part] for row in table]
            name = title if len(tables) > 1 else ""
            planes.append(Plane(name, tone, row_labels, labels, rows, cell_width))

    counts = [shape[axis] for axis in stack if shape[axis] > 1]
    per_row = counts[-1] if len(counts) > 1 else MAX_CELLS  # a row for each filter or image
    arrows = [f"{mark}{grid.axes[a]}" for mark, a in (("↓", down), ("→", across)) if a is not None]
    named = zip(grid.axes, shape, strict=True)
    sizes = ", ".join(name if name == str(size) else f"{name}={size}" for name, size in named)
    role = "input" if grid.role == "intermediate" else grid.role
    role = role if role in ("input", "weights", "bias", "output") else ""
    is_letter = len(grid.name) == 1 or grid.name == "out"
    heading = f"{role} {grid.name}" if role and is_letter else grid.name
    caption = f"({sizes})\n" + "  ".join([grid.values.dtype.name, *arrows])
    if grid.axes in ((), ("i",)):  # nothing to name
        caption = f"{shape}\n{grid.values.dtype.name}"
    return Panel("output" if heading == "output out" else heading, caption, _wrap(planes, per_row))


def _wrap(planes: Sequence[Plane], per_row: int) -> list[list[Plane]]:
    rows: list[list[Plane]] = []
    for count, plane in enumerate(planes):
        if (
            count % per_row == 0
            or sum(p.width + PLANE_GAP for p in rows[-1]) + plane.width > PAGE_WIDTH
        ):
            rows.append([])
        rows[-1].append(plane)
    return rows


def _memory_panel(memory: Memory) -> Panel:
    grid, size = memory.grid, memory.grid.values.itemsize
    # In a broadcast view, several indexes share one address; the first stands for them.
    owners = {int(offset): index for index, offset in reversed([*np.ndenumerate(memory.addresses)])}
    slots: list[tuple[int, Cell]] = []
    for offset, index in sorted(owners.items()):
        gap = range(slots[-1][0] + size, offset, size) if slots else range(0)
        text, shown = ("…", gap[:1]) if len(gap) > MAX_GAP_CELLS else ("", gap)
        slots += [(unused, Cell(None, text, "padding")) for unused in shown]
        cell = _cell(grid, index)
        slots.append((offset, cell._replace(stripe="" if grid.tones else grid.channel_of(index))))
    width = max(
        (max(text_width(len(c.text), FONT), text_width(len(str(o)), SMALL_FONT)) for o, c in slots),
        default=0,
    )
    width = max(CELL_HEIGHT, width + 9)
    fit = PAGE_WIDTH // width
    per_row = fit if len(slots) <= fit else max(fit // 6 * 6, 1)
    pieces: dict[tuple[int, int], list[tuple[int, Cell]]] = {}
    for count, (offset, cell) in enumerate(slots):
        line = offset // memory.line_bytes if memory.line_bytes else 0
        position = offset % memory.line_bytes // size if memory.line_bytes else count
        pieces.setdefault((line, position // per_row), []).append((offset, cell))
    planes = [
        Plane(
            f"line {line}" if memory.line_bytes else "",
            "",
            [],
            [str(offset) for offset, _ in piece],
            [[cell for _, cell in piece]],
            width,
        )
        for (line, _), piece in pieces.items()
    ]
    caption = f"→byte offset, {size} byte{'s' * (size > 1)} to a cell"
    return Panel(memory.name, caption, _wrap(planes, MAX_CELLS if memory.line_bytes else 1), True)
