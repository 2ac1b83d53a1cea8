"""Write docs/api.md from the signatures and docstrings of the public names."""

import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parent.parent / "docs" / "api.md"
PACKAGES = ("dlref", "dlref.net", "dlref.verify", "dlref.viz", "dlref.tracing", "dlref.data")
INTRODUCTION = """\
# API reference

[Conventions](conventions.md) gives the layouts, padding forms, dtypes and errors that all of these
share. The examples assume `import numpy as np`, and that the name itself is imported.
`make api` writes this page from the docstrings.
"""
WIDTH = 88


def public(package: str) -> dict[str, Any]:
    """The functions and classes in a package's `__all__`, or else those that it defines."""
    module = importlib.import_module(package)
    own = [k for k, v in vars(module).items() if getattr(v, "__module__", "") == package]
    names = sorted(getattr(module, "__all__", own), key=str.lower)
    return {n: getattr(module, n) for n in names if callable(getattr(module, n)) and n[0] != "_"}


def signature(name: str, function: Any) -> str:
    """The call as one would type it: defaults, but no annotations."""
    full = inspect.signature(function)
    kept = [p.replace(annotation=p.empty) for p in full.parameters.values() if p.name != "self"]
    text = re.sub(r"<class '([\w.]+)'>", r"\1", str(inspect.Signature(kept)))
    return textwrap.fill(name + text.replace("numpy.", "np."), WIDTH, subsequent_indent="    ")


def prose(text: str) -> str:
    """Docstring text as Markdown. Outside backticks, a `*` is a product and a `<` is a sign."""
    return re.sub(r"(`[^`]*`)|([*<])", lambda match: match[1] or "\\" + match[2], text)


def paragraphs(item: Any) -> Iterator[str]:
    for block in (inspect.getdoc(item) or "").split("\n\n"):
        if block.startswith(">>>"):
            yield f"```pycon\n{block}\n```"
        elif block:
            yield f"```text\n{textwrap.dedent(block)}\n```" if block[0] == " " else prose(block)


def entry(name: str, item: Any) -> Iterator[str]:
    yield f"```python\n{signature(name, item)}\n```"
    yield from paragraphs(item)
    for key, member in vars(item).items() if inspect.isclass(item) else ():
        is_property = hasattr(member, "fget") or hasattr(member, "attrname")
        if key[0] != "_" and member.__doc__ and (is_property or inspect.isfunction(member)):
            call = key if is_property else " ".join(signature(key, member).split())
            yield f"**`.{call}`**"
            yield from paragraphs(member)


def blocks() -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    for package in PACKAGES:
        prefix = "" if package == "dlref" else package.removeprefix("dlref.") + "."
        items = {prefix + name: item for name, item in public(package).items()}
        yield f"## {package}"
        yield from paragraphs(importlib.import_module(package))
        yield " · ".join(f"[`{name}`](#{name.lower().replace('.', '')})" for name in items)
        for name, item in items.items():
            yield f"### `{name}`"
            yield from entry(name, item)


def page() -> str:
    return "\n\n".join(blocks()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
