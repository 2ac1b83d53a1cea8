"""A Scene is plain data: grids of numbers, where they lie in memory, and what each output reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from dlref.core import checks
from dlref.core.checks import Array
from dlref.core.window import Pair
from dlref.tracing.addresses import addresses
from dlref.tracing.symbolic import Index, Key
from dlref.viz import palette

if TYPE_CHECKING:
    from dlref.viz.picture import Picture

MAX_CELLS = 4096  # in one grid
Span = tuple[str, str]  # a piece of text and its tone; "" for plain text
Line = tuple[Span, ...]
DEFAULT_AXES = {0: "", 1: "i", 2: "hw", 3: "hwc", 4: "nhwc"}


@dataclass(frozen=True, eq=False)
class Grid:
    """An array to draw, one plane at a time.

    `axes` names its axes; "h" or "kh" runs down the page and "w" or "kw" across, and otherwise the
    last two do. `role` sets the colour, which `tones` overrides for single cells. `margins` adds
    dashed cells of padding that show `fill`. `texts` replaces the numbers in some cells.
    """

    name: str
    values: Array
    role: str = "input"
    axes: Sequence[str] = ()
    tones: Mapping[Index, str] = field(default_factory=dict)
    margins: tuple[Pair, Pair] = ((0, 0), (0, 0))
    fill: str = ""
    texts: Mapping[Index, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        values = self.values
        if not isinstance(values, np.ndarray) or values.dtype.kind == "c":
            values = checks.array(values, self.name)
        if values.size > MAX_CELLS:
            raise ValueError(
                f"{self.name} has shape {values.shape}, which is {values.size:,} cells; a grid "
                f"holds at most {MAX_CELLS:,}. Draw a slice of it, or use viz.images"
            )
        unnamed = DEFAULT_AXES.get(values.ndim, [f"a{axis}" for axis in range(values.ndim)])
        axes = tuple(self.axes or unnamed)
        if len(axes) != values.ndim:
            raise ValueError(f"axes {axes} do not match {self.name}'s shape {values.shape}")
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "axes", axes)

    def channel_of(self, index: Index) -> str:
        """The channel tone of a cell, or "" if this grid has only one channel or none."""
        for name, size, position in zip(self.axes, self.values.shape, index, strict=True):
            if name in ("c", "in", "i") and size > 1 and self.values.ndim > 1:
                return palette.channel(position)
        return ""

    def by_channel(self) -> "Grid":
        """The same grid, coloured by channel in place of role."""
        tones = {index: self.channel_of(index) for index in np.ndindex(self.values.shape)}
        return replace(self, tones={**{i: t for i, t in tones.items() if t}, **self.tones})


@dataclass(frozen=True, eq=False)
class Memory:
    """A grid's cells in the order of their addresses.

    `offsets` gives each cell's byte offset, by default from the array's own strides. With
    `line_bytes`, the strip is cut into cache lines of that size.
    """

    grid: Grid
    offsets: Array | None = None
    line_bytes: int | None = None

    @property
    def name(self) -> str:
        return f"{self.grid.name} in memory"

    @property
    def addresses(self) -> Array:
        return addresses(self.grid.values) if self.offsets is None else self.offsets


@dataclass(frozen=True)
class Step:
    """One output: the cells it reads, in order, and its arithmetic.

    `near` cells are lit softly, as context. `marks` are outlined, like the winner of a maximum.
    """

    cell: Key
    reads: tuple[Key, ...] = ()
    lines: tuple[Line, ...] = ()
    near: tuple[Key, ...] = ()
    marks: tuple[Key, ...] = ()

    @property
    def text(self) -> str:
        """The arithmetic as plain text."""
        return "\n".join("".join(text for text, _ in line) for line in self.lines)


@dataclass(frozen=True, eq=False, repr=False)
class Scene:
    """A figure that is interactive in a notebook, and that `plot` draws with matplotlib.

    `inputs` and `outputs` name the grids of the first argument and of the result: one name, or a
    tuple where that is a list of arrays. A Scene with `variants` shows those, one at a time.
    """

    title: str
    parts: Sequence[Grid | Memory] = ()
    steps: Sequence[Step] = ()
    selected: int | None = None
    inputs: str | tuple[str, ...] = "x"
    outputs: str | tuple[str, ...] = "out"
    variants: Mapping[str, "Scene"] = field(default_factory=dict)

    def step(self, output_index: int | Sequence[int]) -> Step:
        """The step for one output. With several output arrays, the first number picks one."""
        if self.variants and not self.steps:
            return next(iter(self.variants.values())).step(output_index)
        given = output_index if checks.is_sequence(output_index) else [output_index]
        index = tuple(checks.integer(i, "an output index") for i in given)  # type: ignore[union-attr]
        steps = {_numbered(step.cell, self.outputs): step for step in self.steps}
        if index not in steps:
            extent = f"from {next(iter(steps))} to {next(reversed(steps))}" if steps else "nowhere"
            raise ValueError(f"{index} is not an output of {self.title}: its indexes run {extent}")
        return steps[index]

    def sources(self, output_index: int | Sequence[int]) -> set[Index]:
        """The indexes into the first argument that this output reads. Padding is not among them.

        If the first argument is a list of arrays, each index starts with the array's position.
        """
        if self.variants and not self.steps:
            return next(iter(self.variants.values())).sources(output_index)
        drawn = (part.grid if isinstance(part, Memory) else part for part in self.parts)
        shapes = {grid.name: grid.values.shape for grid in drawn}
        found = (
            _numbered((name, index), self.inputs)
            for name, index in self.step(output_index).reads
            if all(0 <= i < size for i, size in zip(index, shapes[name], strict=True))
        )
        return {index for index in found if index is not None}

    def at(self, *output_index: int) -> "Scene":
        """The same Scene with this output selected, in every variant that has it."""
        if not self.variants:
            return replace(self, selected=self.steps.index(self.step(output_index)))
        self.step(output_index)
        moved = {
            label: scene.at(*output_index)
            for label, scene in self.variants.items()
            if any(_numbered(step.cell, scene.outputs) == output_index for step in scene.steps)
        }
        return replace(self, variants={**self.variants, **moved})

    def only(self, *names: str) -> "Scene":
        """The same Scene with just these parts, such as "x", "out" or "x in memory"."""
        if self.variants:
            return replace(self, variants={k: v.only(*names) for k, v in self.variants.items()})
        parts = {part.name: part for part in self.parts}
        for name in set(names) - set(parts):
            raise ValueError(f"{self.title} has no part {name!r}; it has {', '.join(parts)}")
        return replace(self, parts=[parts[name] for name in names])

    def with_axes(self, **axes: Sequence[str]) -> "Scene":
        """The same Scene with other names for some grids' axes, as in `x=("row", "column")`."""
        self.only(*axes)
        parts = [
            replace(p, axes=axes.get(p.name, p.axes)) if isinstance(p, Grid) else p
            for p in self.parts
        ]
        renamed = {label: scene.with_axes(**axes) for label, scene in self.variants.items()}
        return replace(self, parts=parts, variants=renamed)

    def titled(self, title: str) -> "Scene":
        """The same Scene under another title."""
        return replace(self, title=title)

    def plot(self, *, wires: str | None = None, arithmetic: bool = True) -> "Picture":
        """A matplotlib Figure, with the variants side by side.

        `wires="all"` ties every output to the cells it reads, and "selected" only the lit ones.
        """
        from dlref.viz.plot import plot

        return plot(self, wires, arithmetic)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False, **options: Any) -> None:
        """Write a .png, .svg or .pdf picture, a standalone .html explorer, or an animated .gif.

        `options` go to `plot`. A file that holds something else is replaced only if `overwrite`.
        """
        from dlref.viz.export import save

        save(self, path, overwrite, options)

    def _repr_html_(self) -> str:
        from dlref.viz.explorer import to_html

        return to_html(self)

    def __repr__(self) -> str:
        return f"<Scene: {self.title}>"


def _numbered(key: Key, names: str | tuple[str, ...]) -> Index | None:
    """A cell's index as users write it, or None if it belongs to none of the named grids."""
    name, index = key
    if isinstance(names, str):
        return index if name == names else None
    return (names.index(name), *index) if name in names else None


def variants(scenes: Mapping[str, Scene], *, title: str = "") -> Scene:
    """Several Scenes in one figure: switched in place in a notebook, side by side in `plot`."""
    if not isinstance(scenes, Mapping) or not all(isinstance(s, Scene) for s in scenes.values()):
        raise TypeError("variants takes a dictionary from labels to Scenes")
    if not scenes:
        raise ValueError("variants needs at least one Scene")
    flat: dict[str, Scene] = {}
    for label, scene in scenes.items():
        nested = {f"{label}: {inner}": each for inner, each in scene.variants.items()}
        flat |= nested or {str(label): scene}
    return Scene(title or ", ".join(map(str, scenes)), variants=flat)


def grids(title: str, *parts: Grid | Memory) -> Scene:
    """A Scene that only shows arrays.

    >>> grids("A ramp", Grid("x", np.arange(6).reshape(2, 3)))
    <Scene: A ramp>
    """
    if not all(isinstance(part, Grid | Memory) for part in parts):
        raise TypeError("grids takes a title and then Grids, as in grids('Title', Grid('x', x))")
    return Scene(title, parts)
