"""Write out how an exact value becomes a stored integer: scaling, rounding and clamping."""

from fractions import Fraction
from typing import Any

import numpy as np

from dlref.core import checks
from dlref.ops.requantization import ROUNDINGS, round_product
from dlref.tracing.symbolic import Key
from dlref.viz.scene import Line, Span
from dlref.viz.text import cell_name, number, plain

RULE_WORDS = {
    "half_even": "to nearest, ties to even",
    "half_up": "to nearest, ties up",
    "half_away": "to nearest, ties away from zero",
    "floor": "down",
    "toward_zero": "toward zero",
}


def decimal(value: Any, places: int = 3) -> str:
    """A number cut short and never rounded, so that only a true tie looks like one.

    >>> [decimal(value) for value in (Fraction(5, 2), Fraction(-2, 3), 2.4999999, 2.5000001, 7)]
    ['2.5', '-0.666…', '2.499…', '2.500…', '7']
    """
    if not abs(float(value)) < 1e15:
        return f"{float(value):.6g}"
    exact = Fraction(str(value))  # a float counts as the shortest decimal that names it
    digits, rest = divmod(abs(exact) * 10**places, 1)
    text = f"{'-' * (exact < 0)}{digits // 10**places}.{digits % 10**places:0{places}}"
    return text + "…" if rest else text.rstrip("0").rstrip(".")


def plus(value: Any) -> str:
    """Adding this integer, as it would be written: " + 3", " - 3", or nothing for 0."""
    return f" {'+' if value > 0 else '-'} {abs(int(value))}" if value else ""


def centred(value: Any, zero_point: Any, tone: str) -> list[Span]:
    """A stored value less its zero point: "(10 - 3)"."""
    stored = number(value), tone
    return [("(", ""), stored, (plus(-int(zero_point)) + ")", "")] if zero_point else [stored]


def rounding_line(exact: Any, rounded: Any, rule: str) -> Line:
    """One rounding, with its rule in words."""
    return plain(f"round {RULE_WORDS[rule]}: {decimal(exact)} → {number(rounded)}")


def scaling_lines(product: int, shift: int, rule: str, factors: str) -> tuple[list[Line], int]:
    """The lines that take `product`, written as `factors`, to a rounded value; and that value."""
    rule = checks.choice(rule, "rounding", ROUNDINGS)
    wide = np.array(product, np.int64)
    divisor = Fraction(2) ** min(shift, 64)  # any longer shift leaves 0.000… too
    rounded, exact = int(round_product(wide, shift, rule)), product / divisor / 2**31
    lines = [plain(f"scale: {factors} / 2^{31 + shift} = {decimal(exact)}")]
    if rule != "double" or shift <= 0:  # with no right shift, Arm's second rounding does nothing
        return [*lines, rounding_line(exact, rounded, rule.replace("double", "half_up"))], rounded
    high_half = int(round_product(wide, 0, rule))
    first = f"{factors} / 2^31 = {decimal(Fraction(product, 2**31))} → {high_half}"
    second = f"{high_half} / 2^{shift} = {decimal(high_half / divisor)} → {rounded}"
    lines += [plain(f"round, ties up: {first}"), plain(f"round again, ties away: {second}")]
    return lines, rounded


def clamp_line(cell: Key, rounded: Any, zero_point: Any, limits: Any, result: Any) -> Line:
    """The last step: add the zero point, and hold the sum within the limits."""
    low, high = limits
    start = f"{cell_name(cell)} = clamp({number(rounded)}{plus(zero_point)}, {low}, {high}) = "
    is_held = float(rounded) + int(zero_point) != float(result)
    return (start, ""), (number(result), "output"), *plain(", saturated") * is_held
