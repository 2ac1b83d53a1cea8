"""Turn a network or a plan into the plain rows that `viz` draws."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from dlref.net.parts import Layer, Operand
from dlref.viz.listing import Markdown, table
from dlref.viz.rows import Block, Node

if TYPE_CHECKING:
    from dlref.viz.picture import Picture

HEADER = ("layer", "operation", "result", "multiply-adds", "result bytes")
MOST_DRAWN = 400


def operand_table(operands: Sequence[Operand]) -> Markdown:
    """One row for each operand."""
    header = ["index", "name", "shape", "dtype", "layout", "role", "bytes"]
    rows: list[list[Any]] = [
        [o.index, o.name, _shape(o), o.dtype, o.layout, o.role, o.bytes] for o in operands
    ]
    if any(operand.scale for operand in operands):
        header += ["scale", "zero point"]
        for row, operand in zip(rows, operands, strict=True):
            row += [operand.scale, operand.zero_point] if operand.scale else ["", ""]
    return table(header, rows)


def nodes(operands: Sequence[Operand], layers: Sequence[Layer]) -> list[Node]:
    """A row for each input, and then for each layer."""

    def node(name: str, kind: str, reads: Sequence[int], made: list[Operand], work: int) -> Node:
        result = ", ".join(map(_shape, made)) + f" {made[0].dtype}"
        sizes = work, sum(operand.bytes for operand in made)
        writes = [operand.index for operand in made]
        return Node((name, kind, result), sizes, reads, writes, made[0].role)

    return [node(o.name, "input", (), [o], 0) for o in operands if o.role == "input"] + [
        node(
            layer.name,
            " + ".join(_name(f) for f in (layer.function, layer.activation) if f is not None),
            layer.inputs,
            [operands[index] for index in layer.outputs],
            layer.multiply_adds,
        )
        for layer in layers
    ]


def headline(layers: Sequence[Layer]) -> str:
    """The totals."""
    return (
        f"{len(layers)} layer{'s' * (len(layers) != 1)}, "
        f"{sum(layer.multiply_adds for layer in layers):,} multiply-adds, "
        f"{sum(layer.weight_bytes for layer in layers):,} bytes of weights"
    )


def text(operands: Sequence[Operand], layers: Sequence[Layer]) -> str:
    """The rows in columns, for a terminal."""
    rows = [HEADER, *((*n.texts, *(f"{a:,}" for a in n.amounts)) for n in nodes(operands, layers))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map("{:{}{}}".format, row, "<<<>>", widths)) for row in rows]
    return "\n".join([headline(layers), *lines])


def plot(operands: Sequence[Operand], layers: Sequence[Layer]) -> "Picture":
    """The graph, with the rows beside it."""
    from dlref.viz.graph import graph

    _require_drawable(len(operands))
    return graph(headline(layers), HEADER, nodes(operands, layers))


def arena(
    title: str,
    operands: Sequence[Operand],
    layers: Sequence[Layer],
    lifetimes: Sequence[tuple[int, int]],
    spans: Sequence[range],
    bound: int,
    wrong: Collection[str],
) -> "Picture":
    """The chart of a plan."""
    from dlref.viz.arena import arena

    _require_drawable(len(operands))
    blocks = [
        Block(o.name, *life, span, "wrong" if o.name in wrong else o.role)
        for o, life, span in zip(operands, lifetimes, spans, strict=True)
    ]
    return arena(title, [layer.name for layer in layers], blocks, bound)


def bundle(draw: Callable[[], "Picture"], text: str, operands: int) -> Any:
    """What a notebook shows: the picture if it is not too large, with the numbers as its text."""
    data, metadata = draw()._repr_mimebundle_() if 0 < operands <= MOST_DRAWN else ({}, {})
    return data | {"text/plain": text}, metadata


def _require_drawable(operands: int) -> None:
    if not 0 < operands <= MOST_DRAWN:
        raise ValueError(f"a figure holds 1 to {MOST_DRAWN} operands, not {operands}; use print()")


def _shape(operand: Operand) -> str:
    return "×".join(map(str, operand.shape)) or "scalar"


def _name(function: Any) -> str:
    function = function.func if isinstance(function, partial) else function
    return str(getattr(function, "__name__", type(function).__name__))
