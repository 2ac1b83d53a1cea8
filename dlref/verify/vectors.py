"""Test vectors for a C kernel, on data that makes each catalogued mistake change the output."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dlref.core.checks import Array
from dlref.verify import header, offers, search, simulation
from dlref.verify.catalogue import Mistake
from dlref.verify.device import OPERATIONS, Call, Device, Function, bind
from dlref.verify.diagnosis import Diagnosis, diagnose
from dlref.verify.samples import samples
from dlref.verify.tolerance import NOISE

MOST_VALUES = 2**22  # in the operands and the result of one case


class Case(NamedTuple):
    """One set of data, the right result, and the error that the check allows in each value."""

    call: Call
    expected: Array
    tolerance: float

    def diagnose(self, got: ArrayLike) -> Diagnosis:
        """`verify.diagnose` for what a kernel made of this case."""
        return diagnose(got, self.call.function, **self.call.arguments)


@dataclass(frozen=True, eq=False, repr=False)
class Vectors:
    """The result of `c_vectors`. It prints as a report of what the cases expose, and what not."""

    cases: tuple[Case, ...]
    exposed: tuple[Mistake, ...]
    hidden: tuple[Mistake, ...]

    @property
    def call(self) -> Call:
        """The call of the first case. The others differ from it only in their data."""
        return self.cases[0].call

    @cached_property
    def offers(self) -> tuple["Vectors", ...]:
        """Vectors for other calls of this operation, which expose what this one hides."""
        found, wanted = [], list(self.hidden)
        for plan in offers.PLANS:
            if gained := _exposes(offers.taking(plan, self.call), wanted):
                steps = plan
                for step in reversed(plan[1:]):  # the first step keeps the offer small
                    fewer = [each for each in steps if each is not step]
                    if _exposes(offers.taking(fewer, self.call), gained) == gained:
                        steps = fewer
                found.append(_vectors(offers.taking(steps, self.call)))
                wanted = [mistake for mistake in wanted if mistake not in found[-1].exposed]
        return tuple(found)

    def header(self, name: str | None = None) -> str:
        """The C99 header. Its identifiers start with `name`, by default the operation's."""
        name = self.call.function.__name__ if name is None else name
        return header.write(name, repr(self), self.call.run()[1], self.cases)

    def save(self, path: str | PathLike[str], name: str | None = None) -> None:
        """Write the header to a new file. A file that exists raises FileExistsError."""
        text = self.header(name)
        with open(path, "x", encoding="ascii", newline="\n") as file:
            file.write(text)

    def __repr__(self) -> str:
        cases = "1 case exposes" if len(self.cases) == 1 else f"{len(self.cases)} cases expose"
        total, left = len(self.exposed) + len(self.hidden), list(self.hidden)
        lines = [_wrap(self.call), f"{cases} {len(self.exposed)} of {total} catalogued mistakes."]
        for number, offer in enumerate(self.offers):
            gained = [mistake for mistake in left if mistake in offer.exposed]
            left = [mistake for mistake in left if mistake not in gained]
            lines += ["", f"This call cannot expose these, but offers[{number}] can:"]
            lines += [*_listed(gained), _wrap(f"offers[{number}] is {offer.call}")]
        if left:
            lines += ["", "Neither this call nor an offered one exposes these:", *_listed(left)]
        return "\n".join(lines)


def _wrap(text: object, indent: str = "") -> str:
    return textwrap.fill(str(text), 92, initial_indent=indent, subsequent_indent="    ")


def _listed(mistakes: Iterable[Mistake]) -> list[str]:
    return [_wrap(mistake, "  ") for mistake in mistakes]


def c_vectors(function: Function, /, *args: Any, **kwargs: Any) -> Vectors:
    """Test vectors for a C kernel that is to compute `function(*args, **kwargs)`.

    The call gives the shapes, types and parameters. The values of its input, weights and bias are
    replaced, in as many `.cases` as it takes for each catalogued mistake to change an output.

    `.header(name)` is a self-contained C99 header with the cases and a check function, and
    `.save(path, name)` writes it to a new file. `.hidden` lists the mistakes that this call cannot
    expose, and `.offers` holds the vectors of other calls that can. The result prints as a report
    of both. When case `i` fails on the device, `.cases[i].diagnose(got)` names the cause.

    >>> from dlref import conv2d
    >>> x, w = np.zeros((1, 6, 8, 3), "float32"), np.zeros((4, 3, 3, 3), "float32")
    >>> vectors = c_vectors(conv2d, x, w, padding="same")
    >>> "#define CONV1_PAD_TOP 1" in vectors.header("conv1")
    True
    >>> side = next(mistake for mistake in vectors.hidden if mistake.kind == "padding_side")
    >>> side, side in vectors.offers[0].exposed
    (padding_side: The spare padding cell is on the other side., True)
    """
    arguments = bind(function, args, kwargs)
    if not arguments:
        known = ", ".join(each.__name__ for each in OPERATIONS)
        raise ValueError(f"there are vectors only for these operations of dlref: {known}")
    call = Call(function, arguments)
    expected, device = call.run()
    if (count := device.x.size + device.w.size + expected.size) > MOST_VALUES:
        raise ValueError(
            f"one case would hold {count:,} values, and the limit is {MOST_VALUES:,}. "
            "A smaller input exposes the same mistakes"
        )
    return _vectors(call)


def _vectors(call: Call) -> Vectors:
    _, device = next(samples(call, call.run()[1])).run()
    mistakes = search.relevant(device)
    cases, hidden = _choose(call, device, mistakes)
    exposed = tuple(mistake for mistake in mistakes if mistake not in hidden)
    return Vectors(tuple(cases), exposed, tuple(hidden))


def _choose(call: Call, d: Device, wanted: Sequence[Mistake]) -> tuple[list[Case], list[Mistake]]:
    """Keep each sample that exposes something new. Also gives the mistakes that none exposed."""
    cases: list[Case] = []
    left = list(wanted)
    for sample in samples(call, d):
        expected, device = sample.run()
        tolerance = _tolerance(device, expected)
        # Twice the tolerance, since a wrong kernel has float noise too.
        unseen = search.hidden(left, device, expected, 2 * tolerance)
        if len(unseen) < len(left) or not cases:
            cases.append(Case(sample, expected, tolerance))
        if not (left := unseen):
            break
    return cases, left


def _exposes(call: Call, wanted: list[Mistake]) -> list[Mistake]:
    """Those of the wanted mistakes that some data exposes in this call."""
    try:
        _, device = call.run()
    except ValueError:  # these steps do not make a valid call
        return []
    _, left = _choose(call, device, wanted)
    return [mistake for mistake in wanted if mistake not in left]


def _tolerance(device: Device, expected: Array) -> float:
    """Room for another order of summation. Integers and copies get none."""
    if expected.dtype.kind != "f" or not {"sums", "softmax"} & device.traits:
        return 0.0
    size = max(np.abs(expected).max(), simulation.term_sizes(device).max() / 16)
    return float(f"{NOISE[expected.dtype.name] * float(size):.1e}")
