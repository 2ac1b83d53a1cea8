"""The plain data that a graph and an arena are drawn from."""

from collections.abc import Sequence
from typing import NamedTuple


class Node(NamedTuple):
    """One row of a graph. A wire runs from the row that writes a number to each that reads it."""

    texts: tuple[str, ...]
    amounts: tuple[int, ...]
    reads: Sequence[int]
    writes: Sequence[int]
    tone: str


class Block(NamedTuple):
    """Something that takes up `span` of a buffer, from step `first` to step `last`."""

    name: str
    first: int
    last: int
    span: range
    tone: str


def shortened(text: str, length: int) -> str:
    """The end of a long name, which is the part that tells it from its neighbours."""
    return text if len(text) <= length else "…" + text[1 - length :]
