"""Run a loop kernel on terms in place of numbers, so that each output remembers its formula."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dlref.core.checks import Array
from dlref.core.window import Window
from dlref.tracing.recording import KernelCall

Index = tuple[int, ...]
Key = tuple[str, Index]  # one cell: the name of its array, and its index

_EVALUATE: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "×": operator.mul,
    "/": operator.truediv,
    "max": lambda a, b: b if b > a or b != b else a,
    "exp": math.exp,
}
_UFUNCS = {"add": "+", "multiply": "×", "maximum": "max", "exp": "exp"}


class Term:
    """A value with its history. `op` is "cell", "padding", "constant" or an operator."""

    __slots__ = ("key", "op", "parts", "value")

    def __init__(
        self, op: str, value: Any, parts: tuple["Term", ...] = (), key: Key | None = None
    ) -> None:
        self.op, self.value, self.parts, self.key = op, value, parts, key

    def leaves(self) -> Iterator["Term"]:
        """The cells that this value came from, in the order they were used."""
        pending, seen = [self], set()
        while pending:
            term = pending.pop()
            if term.key is not None:
                yield term
            elif id(term) not in seen:
                seen.add(id(term))
                pending += term.parts[::-1]

    def __add__(self, other: Any) -> "Term":
        return _apply("+", self, other)

    def __radd__(self, other: Any) -> "Term":
        return _apply("+", other, self)

    def __sub__(self, other: Any) -> "Term":
        return _apply("-", self, other)

    def __mul__(self, other: Any) -> "Term":
        return _apply("×", self, other)

    def __truediv__(self, other: Any) -> "Term":
        return _apply("/", self, other)

    def __lt__(self, other: Any) -> bool:
        return bool(self.value < other)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any) -> "Term":
        return _apply(_UFUNCS[ufunc.__name__], *inputs)


def _term(value: Any) -> Term:
    if type(value) is Term:
        return value
    return Term("constant", value.item() if isinstance(value, np.generic) else value)


def _apply(op: str, *operands: Any) -> Term:
    parts = tuple(map(_term, operands))
    first = parts[0]
    if op == "+" and first.op == "constant" and first.value == 0:  # an accumulator's start
        return parts[1]
    value = _EVALUATE[op](*[part.value for part in parts])
    if op == first.op and op in ("+", "max"):  # one flat sum, not a deep tree
        parts = first.parts + parts[1:]
    return Term(op, value, parts)


class _Cells:
    """Stands in for an array. Loop kernels only ask for its shape and for single cells."""

    def __init__(self, name: str, array: Array, on_write: Callable[[Key], None] | None) -> None:
        self.name, self.shape, self.dtype = name, array.shape, array.dtype
        self.on_write = on_write
        values = zip(np.ndindex(array.shape), array.ravel().tolist(), strict=True)
        self.terms = {
            index: Term("constant", 0) if on_write else Term("cell", value, key=(name, index))
            for index, value in values
        }

    def __len__(self) -> int:
        return int(self.shape[0])

    def _index(self, index: Any) -> Index:
        full: Index = index if type(index) is tuple else (index,)
        if full in self.terms:
            return full
        return tuple(i + size if i < 0 else i for i, size in zip(full, self.shape, strict=True))

    def __getitem__(self, index: Any) -> Term:
        return self.terms[self._index(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        assert self.on_write, "a loop kernel writes only to out"
        self.terms[self._index(index)] = _term(value)
        self.on_write((self.name, self._index(index)))


class _WatchedWindow(Window):
    """A window that tells which positions in the padding the kernel asked about."""

    def __init__(self, window: Window) -> None:
        vars(self).update(vars(window))
        self.skipped: list[tuple[int, int]] = []

    def inside(self, in_y: int, in_x: int) -> bool:
        is_real = super().inside(in_y, in_x)
        if not is_real:
            self.skipped.append((in_y, in_x))
        return is_real

    def read(self, x: Any, image: int, in_y: int, in_x: int, channel: int, fill: Any = 0) -> Any:
        index = image, in_y, in_x, channel
        return x.terms.get(index) or Term("padding", _term(fill).value, key=(x.name, index))


class Trace(NamedTuple):
    """Each output cell's term, and the (y, x) positions of padding that its window passed over."""

    terms: dict[Key, Term]
    skipped: dict[Key, list[tuple[int, int]]]


def named_arrays(name: str, value: Any) -> dict[str, Array]:
    """The arrays in one argument: itself, the items of a list, or none."""
    if isinstance(value, list):
        return {f"{name}[{number}]": item for number, item in enumerate(value)}
    return {name: value} if isinstance(value, np.ndarray) else {}


def trace(call: KernelCall) -> Trace:
    """Run the loop kernel again, symbolically. Keys use the kernel's own parameter names."""
    arguments, skipped = dict(call.arguments), {}
    window = None
    if "window" in arguments:
        window = arguments["window"] = _WatchedWindow(arguments["window"])

    def on_write(key: Key) -> None:
        if window:
            skipped[key], window.skipped = window.skipped, []

    outputs: list[_Cells] = []
    for name, value in call.arguments.items():
        writer = on_write if name == "out" else None
        cells = [_Cells(*item, writer) for item in named_arrays(name, value).items()]
        if cells:
            arguments[name] = cells if isinstance(value, list) else cells[0]
        if name == "out":
            outputs = cells
    call.loops(**arguments)
    terms = {(out.name, index): term for out in outputs for index, term in out.terms.items()}
    return Trace(terms, skipped)
