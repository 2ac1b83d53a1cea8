"""Name the mistake behind a wrong output."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.verify import search, simulation
from dlref.verify.catalogue import KINDS, MISTAKES, Mistake
from dlref.verify.comparing import Comparison, compare
from dlref.verify.device import Device, Function, bind, describe
from dlref.viz.note import note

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

    def _lines(self, given: set[str]) -> list[str]:
        """What went wrong, and whatever advice is not yet in `given`, which it joins."""
        lines: list[str] = []
        for mistake, detail in zip(self.mistakes, self.details, strict=True):
            lines.append(f"{'and ' * bool(lines)}{mistake} {detail}".rstrip())
            advice = f"Fix: {mistake.fix} See {mistake.notebook}."
            lines += [advice] * (advice not in given)
            given.add(advice)
        return lines

    def __repr__(self) -> str:
        return "\n".join(_wrapped(self._lines(set()), ""))


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """The result of `diagnose`. It prints as a short report, and is true if the output is right."""

    comparison: Comparison
    explanations: tuple[Explanation, ...]
    _device: Device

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
        mistakes = search.relevant(self._device)
        return tuple(search.hidden(mistakes, self._device, self.comparison.expected))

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
            return "The output is wrong, and nothing in the catalogue reproduces it."
        count, cause = len(self._simplest), " with ".join(self.kinds)
        if any(each.kinds != self.kinds for each in self._simplest):
            return f"The output is wrong. This data cannot tell {count} explanations apart."
        forms = f" This data cannot tell {count} forms of it apart." * self.ambiguous
        return f"The output is wrong. The cause is {cause}.{forms}"

    def _remarks(self) -> list[str]:
        remarks, simplest, got = [], self._simplest, self.comparison.got
        if len(simplest) > MOST_SHOWN:
            remarks.append(f"The other {len(simplest) - MOST_SHOWN} are in .explanations.")
        if pairs := len(self.explanations) - len(simplest):
            fit = "pair of other mistakes fits" if pairs == 1 else "pairs of other mistakes fit"
            remarks.append(f"{pairs} {fit} too: see .explanations.")
        if search.is_blank(got) and not self.correct:
            remarks.append(f"Every value is {got.flat[0]:g}. Did the kernel write to this buffer?")
        elif simplest and len(np.unique(got)) < search.LEAST_EVIDENCE:
            remarks.append("So few distinct values can fit by chance: try a larger input.")
        if self.ambiguous:
            remarks.append("To narrow it down, run the cases of c_vectors and the calls it offers.")
        return remarks

    def _items(self) -> list[list[str]]:
        """The lines of each explanation that is shown. Advice is not given twice."""
        given: set[str] = set()
        return [each._lines(given) for each in self._simplest[:MOST_SHOWN]]

    def __repr__(self) -> str:
        shown = [
            "\n".join(_wrapped(lines, f"{number}. " if self.ambiguous else ""))
            for number, lines in enumerate(self._items(), 1)
        ]
        parts = [self._verdict(), "\n".join(shown), "\n".join(self._remarks())]
        return "\n\n".join(filter(None, [*parts, str(self.comparison)]))

    def _repr_html_(self) -> str:
        def row(line: str) -> str:
            style = "margin:0 0 4px 16px;font-style:italic" if line.startswith("Fix: ") else ""
            return f"<div style='{style}'>{escape(line)}</div>"

        items = "".join(f"<li>{''.join(map(row, lines))}</li>" for lines in self._items())
        tag = "ol" if self.ambiguous else "ul"
        return note(
            f"<b>{escape(self._verdict())}</b>"
            + (f"<{tag} style='margin:6px 0'>{items}</{tag}>" if items else "<br>")
            + "<br>".join(map(escape, self._remarks() + self.comparison.sentences)),
            bool(self),
        )


def _wrapped(lines: list[str], label: str) -> Iterator[str]:
    for line in lines:
        indent = " " * len(label)
        yield from textwrap.wrap(line, 88, initial_indent=label, subsequent_indent=indent)
        label = indent


def diagnose(got: ArrayLike, function: Function, /, *args: Any, **kwargs: Any) -> Diagnosis:
    """Say whether `got` is the result of `function(*args, **kwargs)`, and if not, why not.

    `got` is the device's output, flat or in any shape: it is read in memory order, and its size
    may be wrong. Every catalogued mistake is tried, singly and in pairs. The result prints as a
    report, and has `.correct`, `.explanations` (simplest first, each with `.kinds`, `.fix` and
    `.notebooks`), `.kinds` (of the first), `.ambiguous`, `.comparison`, and `.hidden`, the mistakes
    that this data could not have shown.

    >>> from dlref import conv2d
    >>> x, w = np.reshape([1, 2, 3, 4], (1, 1, 4, 1)), np.ones((1, 1, 3, 1), int)
    >>> diagnose([3, 9], conv2d, x, w, stride=2, padding="same").kinds
    ('padding_side',)
    """
    arguments, got = bind(function, args, kwargs), checks.array(got, "got")
    expected = function(**arguments) if arguments else function(*args, **kwargs)
    expected = checks.array(expected, "the function's result")
    right = describe(function, arguments, expected)
    shaped = got.reshape(expected.shape) if got.size == expected.size else got
    comparison = compare(shaped, expected, magnitude=simulation.term_sizes(right))
    found = []
    if not (comparison.matches or comparison.too_coarse):
        found = search.search(got, expected, right)
    explanations = sorted((_explanation(guesses, right) for guesses in found), key=_rank)
    return Diagnosis(comparison, tuple(explanations), right)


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
        f"{label} {change[name]}" + f", not {getattr(right, name)}" * (name != "accumulator")
        for name, label in names.items()
        if change.get(name) is not None
    ]
    return f"It uses {'; '.join(clauses)}." if clauses else ""


def _position(mistake: Mistake) -> tuple[int, int]:
    return list(KINDS).index(mistake.kind), MISTAKES.index(mistake)


def _rank(explanation: Explanation) -> tuple[Any, ...]:
    rare = sum(mistake.rare for mistake in explanation.mistakes)
    return len(explanation.mistakes), rare, [_position(each) for each in explanation.mistakes]
