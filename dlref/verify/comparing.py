"""Say whether two tensors agree, and if not, where and how they differ."""

import importlib
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array
from dlref.verify import findings
from dlref.verify.tolerance import is_exact, is_hopeless, judge
from dlref.viz.note import note
from dlref.viz.scene import Grid, Scene, Step
from dlref.viz.text import plain

if TYPE_CHECKING:
    from dlref.viz.picture import Picture

MAX_DRAWN_CELLS = 256


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. It is true if the tensors match, and prints as a few sentences.

    `wrong` marks the cells that are outside the `tolerance`, and is None if the shapes differ.
    `too_coarse` means that no cell is wrong, but `got` has too few digits to confirm anything.
    """

    got: Array
    expected: Array
    wrong: Array | None
    tolerance: str
    too_coarse: bool = False

    @property
    def matches(self) -> bool:
        return self.wrong is not None and not self.wrong.any() and not self.too_coarse

    def __bool__(self) -> bool:
        return self.matches

    def __repr__(self) -> str:
        return "\n".join(self.sentences)

    @property
    def sentences(self) -> list[str]:
        """The verdict; then where the wrong cells lie, and what their errors have in common."""
        if self.wrong is None:
            return [findings.other_shape(self.got, self.expected)]
        if not self.wrong.any():
            return findings.agreement(self.got, self.expected, self.tolerance, self.too_coarse)
        return findings.disagreement(self.got, self.expected, self.wrong, self.tolerance)

    def scene(self) -> Scene:
        """Both tensors cell by cell, with the wrong cells in red."""
        wrong = self._map()
        cells = [tuple(index) for index in np.argwhere(wrong).tolist()]
        got = Grid("got", self.got, "neutral", tones=dict.fromkeys(cells, "wrong"))
        steps = [
            Step(
                ("got", cell),
                (("expected", cell),),
                (plain(findings.one_cell(self.got, self.expected, cell)),),
            )
            for cell in cells
        ]
        parts = [got, Grid("expected", self.expected, "neutral")]
        return Scene(findings.tally(wrong), parts, steps, 0 if steps else None, "expected", "got")

    def plot(self) -> "Picture":
        """For any size: the wrong cells by pixel and by channel, and the sizes of their errors."""
        from dlref.viz.differences import difference_map

        wrong = self._map()
        errors = findings.errors(self.got[wrong], self.expected[wrong])
        return difference_map(findings.tally(wrong), wrong, errors)

    def _map(self) -> Array:
        if self.wrong is None:
            raise ValueError(f"there is no map. {self}")
        return self.wrong

    def _needs_map(self) -> bool:
        return self.wrong is not None and bool(self.wrong.any())

    def _repr_html_(self) -> str:
        words = note("<br>".join(map(escape, self.sentences)), bool(self))
        is_drawn = self._needs_map() and self.got.size <= MAX_DRAWN_CELLS
        return words + (self.scene()._repr_html_() if is_drawn else "")

    def _ipython_display_(self) -> None:
        """A notebook shows one form of an object, and a large tensor needs words and a picture."""
        display = importlib.import_module("IPython.display").display
        display({"text/plain": repr(self), "text/html": self._repr_html_()}, raw=True)
        if self._needs_map() and self.got.size > MAX_DRAWN_CELLS:
            display(self.plot())


def compare(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> Comparison:
    """Where and how `got` differs from `expected`. Shapes must be equal: nothing is broadcast.

    Integers compare exactly. Floats may differ by the noise of their dtype and by the rounding of
    a print. For sums that nearly cancel, `magnitude` is the sum of the sizes of their terms: one
    number, or one for each cell.

    >>> compare([[5, 7], [2, 9]], [[5, 6], [2, 8]])
    2 of 4 values differ.
    Only channel 1 is wrong.
    Every wrong value is off by one, with a bias: always too high.
    The first is [0, 1]: got 7, expected 6.
    """
    got, expected = checks.array(got, "got"), checks.array(expected, "expected")
    if got.shape != expected.shape:
        return Comparison(got, expected, None, "equal shapes")
    return Comparison(got, expected, *judge(got, expected, _magnitude(magnitude, expected)))


def matches(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> bool:
    """The verdict of `compare` alone, which is much quicker for tensors that are far apart.

    >>> matches([0.3333, 0.6667], [1 / 3, 2 / 3]), matches([0.3367, 0.6733], [1 / 3, 2 / 3])
    (True, False)
    """
    got, expected = checks.array(got, "got"), checks.array(expected, "expected")
    if got.shape != expected.shape:
        return False
    if not is_exact(got, expected) and is_hopeless(got, expected, _magnitude(magnitude, expected)):
        return False
    return compare(got, expected, magnitude=magnitude).matches


def assert_matches(got: ArrayLike, expected: ArrayLike, *, magnitude: ArrayLike = 0) -> None:
    """For a test suite: raise AssertionError, in the words of `compare`, unless the two match."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    comparison = compare(got, expected, magnitude=magnitude)
    if not comparison:
        raise AssertionError(str(comparison))


def _magnitude(value: ArrayLike, expected: Array) -> Array:
    sizes = checks.array(value, "magnitude")
    if sizes.shape not in ((), expected.shape):
        raise ValueError(
            f"magnitude must be one number or have shape {expected.shape}, not {sizes.shape}"
        )
    return np.abs(np.where(np.isfinite(sizes), sizes, 0), dtype=float)
