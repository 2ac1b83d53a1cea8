"""QS8 numbers, as bits and as points on a number line."""

from collections.abc import Sequence

import numpy as np

from dlref.ops.fixed_point import from_fixed
from dlref.viz import palette
from dlref.viz.drawing import Drawing, label, stack
from dlref.viz.palette import INK, MUTED, SERIES
from dlref.viz.picture import Picture, chart

BIT_WIDTH, BIT_HEIGHT, ROW, LEFT, POINT_GAP = 44, 26, 32, 50, 14  # pixels


def bits(title: str, stored: Sequence[int], fraction_bits: int) -> Picture:
    """Each byte bit by bit, under what each bit is worth, and the number that it stands for."""
    reals, one = from_fixed(stored, fraction_bits).tolist(), 2**fraction_bits
    sheet, point = Drawing(), 8 - fraction_bits
    lefts = [LEFT + BIT_WIDTH * place + POINT_GAP * (place >= point) for place in range(8)]
    sheet.text(LEFT - 12, 8, "int8", colour=MUTED, align="right")
    for left, weight in zip(lefts, [-128, 64, 32, 16, 8, 4, 2, 1], strict=True):
        worth = str(weight // one) if abs(weight) >= one else f"1/{one // weight}"
        sheet.text(left + BIT_WIDTH / 2, 8, worth, colour=MUTED, align="center")
    after = lefts[-1] + BIT_WIDTH + POINT_GAP * 1.5
    sheet.text(after, 8, "stands for", colour=MUTED)
    for row, (q, real) in enumerate(zip(stored, reals, strict=True)):
        top = 22 + ROW * row
        middle = top + BIT_HEIGHT / 2
        sheet.text(LEFT - 12, middle, str(q), align="right")
        for place, digit in enumerate(np.binary_repr(q, width=8)):
            shades, is_set = palette.shades("input" if place else "output"), digit == "1"
            fill = shades.lit if is_set else shades.idle
            sheet.box(lefts[place] + 1, top, BIT_WIDTH - 2, BIT_HEIGHT, fill)
            sheet.text(lefts[place] + BIT_WIDTH / 2, middle, digit, align="center", bold=is_set)
        sheet.box(LEFT + BIT_WIDTH * point + POINT_GAP / 2 - 2, middle + 6, 4, 4, INK)
        sheet.text(after, middle, f"{q:>4} / {one} = {real:.7g}")
    return stack([label(title), sheet], 14).picture(title)


def number_lines(title: str, formats: Sequence[int], near: float, reach: float) -> Picture:
    """Every value of each format: all 256, and magnified to within `reach` of `near`."""
    picture, (whole, close) = chart(title, 760, 110 + 34 * len(formats), panels=2)
    values = [from_fixed(np.arange(-128, 128), fraction_bits) for fraction_bits in formats]
    lows, highs = np.min(values, axis=1), np.max(values, axis=1)
    whole.barh(range(len(formats)), highs - lows, 0.5, lows, color=SERIES[0])
    whole.use_sticky_edges = False
    close.eventplot(values, linelengths=0.5, linewidths=1.4, colors=SERIES[0])
    for axes in whole, close:
        axes.set(ylim=(len(formats) - 0.5, -0.5), yticks=[], xlabel="real value")
        axes.grid(visible=False)
        axes.spines["left"].set_visible(False)
        axes.axvline(near, color=SERIES[1], linewidth=5, alpha=0.45, zorder=0)
    whole.set_yticks(range(len(formats)), [f"{count} fraction bits" for count in formats])
    picture.set_layout_engine("constrained", wspace=0.08)
    whole.locator_params(axis="x", steps=[1, 2, 4])
    whole.tick_params(axis="y", length=0)
    whole.set_title("the range of the 256 values", size=9.5, color=INK)
    close.set_title(f"magnified around {near:g}", size=9.5, color=INK)
    close.set_xlim(near - reach, near + reach)
    return picture
