"""Source code and small tables, for a notebook to show."""

import inspect
import keyword
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from dlref.viz.explorer import CARD, MONO
from dlref.viz.palette import MUTED
from dlref.viz.text import number

TOKEN = re.compile(
    r'(?P<string>""".*?"""|"[^"\n]*")|(?P<comment>#[^\n]*)'
    rf"|\b(?P<keyword>{'|'.join(keyword.kwlist)})\b|[<>&]",
    re.DOTALL,
)
EXAMPLES = re.compile(r'\n\n +>>> .*?(\n +""")', re.DOTALL)
TOKEN_STYLES = {
    "string": "color:#00704f",
    "comment": f"color:{MUTED};font-style:italic",
    "keyword": "color:#0060a0;font-weight:700",
}


@dataclass(frozen=True)
class Markdown:
    """Text that a notebook shows formatted, and a terminal as it is."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Listing:
    """Python source, coloured in a notebook."""

    text: str

    def _repr_html_(self) -> str:
        def colour(match: re.Match[str]) -> str:
            style = TOKEN_STYLES.get(match.lastgroup or "")
            text = escape(match[0], quote=False)
            return f"<span style='{style}'>{text}</span>" if style else text

        code = TOKEN.sub(colour, self.text)
        style = f"{CARD};{MONO};font-size:12.5px;line-height:1.5;white-space:pre;margin:0"
        return f"<pre style='{style}'>{code}</pre>"

    def __repr__(self) -> str:
        return self.text


def source(*functions: Callable[..., Any], start: str = "") -> Listing:
    """The code of these functions, read from their modules, less the examples in docstrings.

    With `start`, each is shown from the first line that holds that text.
    """
    texts = []
    for text in map(inspect.getsource, functions):
        if start not in text:
            raise ValueError(f"start is {start!r}, but the source has no such text")
        texts.append(textwrap.dedent(text[text.rfind("\n", 0, text.index(start)) + 1 :]).rstrip())
    return Listing("\n\n".join(EXAMPLES.sub(r"\1", text) for text in texts))


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Markdown:
    """A table. Columns of numbers are aligned on the right.

    >>> table(["layer", "bytes"], [["stem", 12288]])
    | layer | bytes |
    |:--|--:|
    | stem | 12,288 |
    """
    rows = list(rows)
    for row in rows:
        if len(row) != len(header):
            raise ValueError(f"the header has {len(header)} columns, but a row has {len(row)}")
    numeric = [all(_is_number(row[n]) for row in rows) for n in range(len(header))]
    lines = ["| " + " | ".join(map(_cell, row)) + " |" for row in (header, *rows)]
    lines.insert(1, "|" + "|".join("--:" if right else ":--" for right in numeric) + "|")
    return Markdown("\n".join(lines))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _cell(value: Any) -> str:
    if _is_number(value):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else number(value)
    text = str(value.tolist() if isinstance(value, np.ndarray) else value).replace("\n", " ")
    return re.sub(r"([\\|<>*`$&]|\](?=\())", r"\\\1", text)  # text stays text
