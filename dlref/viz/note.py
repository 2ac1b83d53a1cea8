"""A few lines of report beside a coloured bar: green for right, red for wrong, grey for neither."""

from dlref.viz import palette

COLOURS = {True: palette.CHANNELS[1], False: palette.ROLES["wrong"], None: palette.MUTED}


def note(html: str, is_right: bool | None, style: str = "margin:4px 0") -> str:
    """Wrap text that is already escaped. MathJax is told to leave any $ in it alone."""
    style = f"border-left:4px solid {COLOURS[is_right]};padding:4px 10px;{style}"
    return f"<div class='tex2jax_ignore mathjax_ignore' style='{style}'>{html}</div>"
