"""One colour for each role and each channel, from Okabe and Ito's and Paul Tol's safe palettes."""

from functools import cache
from typing import NamedTuple

INK, MUTED, FAINT, PAPER = "#1c2430", "#5b6675", "#d5dae1", "#ffffff"

ROLES = {
    "input": "#56b4e9",
    "weights": "#e69f00",
    "bias": "#e0cf1f",
    "output": "#cc79a7",
    "intermediate": "#8fcfbb",
    "padding": "#9aa3ae",
    "neutral": "#9aa3ae",
    "wrong": "#c0392b",
}
# The first three are red, green and blue, so that a photograph's channels look like themselves.
CHANNELS = ("#d55e00", "#009e73", "#0072b2", "#ddcc77", "#882255", "#88ccee", "#999933", "#332288")
SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#5b6675")  # lines and bars


class Shades(NamedTuple):
    """A cell's fill at rest, when near the focus, and when lit; and its text colour when lit."""

    idle: str
    near: str
    lit: str
    lit_ink: str


def channel(number: int) -> str:
    """The tone of a channel. A tone is a role's name or "channel 0", "channel 1" and so on."""
    return f"channel {number % len(CHANNELS)}"


def colour(tone: str) -> str:
    """The full-strength colour of a tone."""
    tones = ROLES | {channel(number): value for number, value in enumerate(CHANNELS)}
    if tone not in tones:
        raise ValueError(f"a role or tone must be one of {', '.join(tones)}, not {tone!r}")
    return tones[tone]


@cache
def shades(tone: str) -> Shades:
    """The fills for cells of this tone."""
    red, green, blue = rgb = bytes.fromhex(colour(tone)[1:])

    def tint(strength: float) -> str:
        return "#" + bytes(round(255 - strength * (255 - part)) for part in rgb).hex()

    is_dark = 0.299 * red + 0.587 * green + 0.114 * blue < 125
    idle = 0.1 if tone == "padding" else 0.3 if tone.startswith("channel") else 0.2
    return Shades(tint(idle), tint(0.58), tint(1), PAPER if is_dark else INK)
