"""Write a traced term out as arithmetic, with each number in its grid's colour."""

from collections.abc import Callable

from dlref.tracing.symbolic import Term
from dlref.viz.scene import Span
from dlref.viz.text import number

MAX_TERMS = 50
PRECEDENCE = {"+": 1, "-": 1, "×": 2, "/": 2}
Leaf = Callable[[Term], list[Span]]


def spell(term: Term, leaf: Leaf, outermost: bool = True) -> list[Span]:
    """The formula of a term. `leaf` writes one cell."""
    if term.key is not None:
        return leaf(term)
    if not term.parts or (term.op == "max" and not outermost):  # softmax's maximum: just its value
        return [(number(term.value), "")]
    is_function = term.op not in PRECEDENCE
    separator = ", " if is_function else "×" if term.op == "×" else f" {term.op} "
    spans: list[Span] = []
    for count, part in enumerate(term.parts):
        if count == MAX_TERMS - 1 and len(term.parts) > MAX_TERMS:
            spans.append((f"{separator}… ({len(term.parts) - MAX_TERMS} more)", ""))
        if MAX_TERMS - 1 <= count < len(term.parts) - 1:
            continue
        inner = spell(part, leaf, outermost=False)
        binds_loosely = not is_function and PRECEDENCE.get(part.op, 3) < PRECEDENCE[term.op]
        follows_a_minus = term.op == "-" and count and inner[0][0].startswith("-")
        if binds_loosely or follows_a_minus:
            inner = [("(", ""), *inner, (")", "")]
        spans += [(separator, ""), *inner] if count else inner
    return [(f"{term.op}(", ""), *spans, (")", "")] if is_function else spans
