"""Name the mistake behind a wrong output."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.verify import search, simulation
from dlref.verify.catalogue import KINDS, MISTAKES, Mistake
from dlref.verify.comparing import Comparison, compare
from dlref.verify.device import Device, Function, bind, describe

MOST_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Explanation:
    """One mistake, or two together, that would give exactly the device's output."""

    mistakes: tuple[Mistake, ...]
    details: tuple[str, ...]  # for each mistake, the numbers that made it fit

    @property
    def kinds(self) -> tuple[str, ...]:
        """The catalogue's name for each mistake, such as ("padding_side",)."""
        return tuple(mistake.kind for mistake in self.mistakes)

    @property
    def fix(self) -> str:
        """What to change in the kernel."""
        return " ".join(dict.fromkeys(mistake.fix for mistake in self.mistakes))

    @property
    def notebooks(self) -> tuple[str, ...]:
        """The file names of the notebooks that teach the mistakes."""
        return tuple(dict.fromkeys(mistake.notebook for mistake in self.mistakes))

    def __repr__(self) -> str:
        lines: list[str] = []
        for mistake, detail in zip(self.mistakes, self.details, strict=True):
            lines += _wrap(f"{'and ' * bool(lines)}{mistake} {detail}", "")
            lines += [*_wrap(f"Fix: {mistake.fix}", "  "), f"  See notebooks/{mistake.notebook}"]
        return "\n".join(lines)


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of `diagnose`. It prints as a short report, and is true if the output is right."""

    comparison: Comparison
    explanations: tuple[Explanation, ...]
    _device: Device
    _magnitude: float

    @property
    def correct(self) -> bool:
        """Whether the output is the right one."""
        return self.comparison.matches

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of the simplest explanation, or () if there is none."""
        return self.explanations[0].kinds if self.explanations else ()

    @property
    def ambiguous(self) -> bool:
        """Whether the data leaves more than one simplest explanation."""
        return len(self._simplest) > 1

    @cached_property
    def hidden(self) -> tuple[Mistake, ...]:
        """The mistakes that this call and data would not show, even in a right output."""
        return tuple(search.hidden(self._device, self.comparison.expected, self._magnitude))

    @property
    def _simplest(self) -> list[Explanation]:
        return [each for each in self.explanations if len(each.kinds) == len(self.kinds)]

    def __bool__(self) -> bool:
        return self.correct

    def _verdict(self) -> str:
        if self.correct:
            return "The output is correct."
        if self.comparison.too_coarse:
            return "The output cannot be judged."
        if not self.explanations:
            if self._device.op == "other":
                return "The output is wrong. For this function, only how it is stored was tried."
            return "The output is wrong, and no catalogued mistake or pair of mistakes fits it."
        if self.ambiguous:
            count = len(self._simplest)
            return f"The output is wrong. This data cannot tell {count} explanations apart:"
        what = "One mistake reproduces" if len(self.kinds) == 1 else "Two mistakes together give"
        return f"The output is wrong. {what} it:"

    def _remarks(self) -> list[str]:
        remarks, simplest = [], self._simplest
        if len(simplest) > MOST_SHOWN:
            remarks.append(f"The other {len(simplest) - MOST_SHOWN} are in .explanations.")
        if pairs := len(self.explanations) - len(simplest):
            fit = "pair of other mistakes fits" if pairs == 1 else "pairs of other mistakes fit"
            remarks.append(f"{pairs} {fit} too: see .explanations.")
        if self.ambiguous:
            remarks.append("To narrow it down, use the data of c_vectors and the call it offers.")
        return remarks

    def __repr__(self) -> str:
        shown = [repr(each) for each in self._simplest[:MOST_SHOWN]]
        if self.ambiguous:
            shown = [f"{n}. " + text.replace("\n", "\n   ") for n, text in enumerate(shown, 1)]
        parts = [self._verdict(), *shown, "\n".join(self._remarks()), str(self.comparison)]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{_html(each)}</li>" for each in self._simplest[:MOST_SHOWN])
        tag = "ol" if self.ambiguous else "ul"
        return (
            "<div class='tex2jax_ignore mathjax_ignore'>"
            f"<p><b>{escape(self._verdict())}</b></p>"
            + (f"<{tag}>{items}</{tag}>" if items else "")
            + "".join(f"<p>{escape(line)}</p>" for line in self._remarks())
            + f"<p style='white-space:pre-line'>{escape(str(self.comparison))}</p></div>"
        )


def _wrap(text: str, indent: str) -> list[str]:
    return textwrap.wrap(text, 88, initial_indent=indent, subsequent_indent="  ")


def _html(explanation: Explanation) -> str:
    return "<br><i>and</i> ".join(
        f"<code>{escape(mistake.kind)}</code> {escape(f'{mistake.what} {detail}')}<br>"
        f"<b>Fix:</b> {escape(mistake.fix)} See <code>{escape(mistake.notebook)}</code>."
        for mistake, detail in zip(explanation.mistakes, explanation.details, strict=True)
    )


def diagnose(got: ArrayLike, function: Function, /, *args: Any, **kwargs: Any) -> Diagnosis:
    """Say whether `got` is the result of `function(*args, **kwargs)`, and if not, why not.

    `got` is the device's output, flat or in any shape: it is read in memory order, and its size
    may be wrong. Every catalogued mistake is tried, singly and in pairs. The result has `.correct`,
    `.explanations` (simplest first, each with `.kinds`, `.fix` and `.notebooks`), `.kinds`,
    `.ambiguous`, `.comparison`, and `.hidden`, the mistakes that this data could not have shown.

    >>> from dlref import conv2d
    >>> x, w = np.reshape([1, 2, 3, 4], (1, 1, 4, 1)), np.ones((1, 1, 3, 1), int)
    >>> diagnose([3, 9], conv2d, x, w, stride=2, padding="same").kinds
    ('padding_side',)
    """
    arguments, got = bind(function, args, kwargs), checks.array(got, "got")
    expected = function(**arguments) if arguments else function(*args, **kwargs)
    expected = checks.array(expected, "the function's result")
    if expected.size == 0:
        raise ValueError(f"the call's result is empty, {expected.shape}: there is nothing to check")
    right = describe(function, arguments, expected)
    sizes = term_sizes(right)
    shaped = got.reshape(expected.shape) if got.size == expected.size else got
    comparison, magnitude = compare(shaped, expected, magnitude=sizes), float(sizes.max())
    found = []
    if not (comparison.matches or comparison.too_coarse):
        found = search.search(got, expected, right, magnitude)
    explanations = sorted((_explanation(guesses, right) for guesses in found), key=_rank)
    return Diagnosis(comparison, tuple(explanations), right, magnitude)


@np.errstate(all="ignore")
def term_sizes(right: Device) -> Array:
    """For each float sum, the total size of its terms, which bounds its rounding error."""
    if right.dtype.kind != "f" or "sums" not in right.traits:
        return np.zeros(())
    positive = right._replace(x=np.abs(right.x), w=np.abs(right.w), bias=np.abs(right.bias))
    return np.nan_to_num(simulation.run(positive), posinf=0).reshape(right.shape)


def _explanation(guesses: tuple[search.Guess, ...], right: Device) -> Explanation:
    ordered = sorted(guesses, key=lambda guess: _position(guess.mistake))
    details = tuple(_detail(guess.change, right) for guess in ordered)
    return Explanation(tuple(guess.mistake for guess in ordered), details)


def _detail(change: dict[str, Any], right: Device) -> str:
    """The settings that the device seems to use, beside the right ones."""
    if "gap_items" in change:
        return f"The gap is {change['gap_items']} item{'s' * (change['gap_items'] != 1)} long."
    names = {"pads": "pads", "output": "output size", "axis": "axis", "accumulator": "type"}
    clauses = [
        f"{label} {change[name]}" + (f" for {getattr(right, name)}" * (name != "accumulator"))
        for name, label in names.items()
        if change.get(name) is not None
    ]
    return f"The kernel uses {', and '.join(clauses)}." if clauses else ""


def _position(mistake: Mistake) -> tuple[int, int]:
    return list(KINDS).index(mistake.kind), MISTAKES.index(mistake)


def _rank(explanation: Explanation) -> tuple[Any, ...]:
    rare = sum(mistake.alone for mistake in explanation.mistakes)
    return len(explanation.mistakes), rare, [_position(each) for each in explanation.mistakes]
