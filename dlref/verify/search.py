"""Try the catalogue's mistakes, singly and in pairs, against a device's output."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dlref.core.checks import Array
from dlref.verify import simulation
from dlref.verify.catalogue import MISTAKES, Mistake
from dlref.verify.changes import Change
from dlref.verify.comparing import compare
from dlref.verify.device import Device, NoWindow

LEAST_EVIDENCE = 4  # fewer distinct values than this can fit a guess by chance
FAR = 0.1  # no float noise, and no useful print, is off by this share of the largest value


class Guess(NamedTuple):
    """One form of one mistake, and the device that makes it."""

    mistake: Mistake
    change: Change
    device: Device


def relevant(device: Device) -> list[Mistake]:
    """The entries of the catalogue that can be mistakes in this call."""
    applies = [mistake for mistake in MISTAKES if device.traits.issuperset(mistake.needs.split())]
    return [mistake for mistake in applies if mistake.change(device) is not None]


def guesses(mistake: Mistake, device: Device) -> list[Guess]:
    """The distinct ways in which a mistake alters a device."""
    try:
        forms = mistake.change(device) or []
    except NoWindow:
        return []
    kept: list[Guess] = []
    for form in forms if isinstance(forms, list) else [forms]:
        change = {k: v for k, v in form.items() if not _same(v, getattr(device, k, None))}
        change = {k: v for k, v in change.items() if k != "junk" or v}  # no change clears it
        fields = {k: v for k, v in change.items() if k in Device._fields}
        is_new = not any(_same_change(change, guess.change) for guess in kept)
        if fields.keys() - {"padding", "junk"} and is_new:
            kept.append(Guess(mistake, change, device._replace(**fields)))
    return kept


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
        return a is b or np.array_equal(a, b)
    return bool(a == b)


def _same_change(a: Change, b: Change) -> bool:
    return a.keys() == b.keys() and all(_same(a[name], b[name]) for name in reversed(a))


class Evidence:
    """A device's output, ready to be held against many guesses.

    Floats agree by the rules of `compare`, or within `tolerance` if there is one.
    """

    def __init__(
        self, got: Array, expected: Array, right: Device, tolerance: float | None = None
    ) -> None:
        self.got, self.tolerance = got.ravel(), tolerance
        self.is_exact = right.dtype.kind != "f"
        self.magnitude = float(simulation.term_sizes(right).max())
        self.peak = _peak(expected)
        self.is_wrong = np.ones(got.size, bool)
        count = simulation.pixel_count(right)
        # The few pixels that every guess must get right before it is run in full.
        self.pixels = np.unique([0, count // 2 + count // 7, count - 1])
        if got.size == expected.size:
            self.is_wrong = self._wrong(self.got, expected.ravel(), right)
            by_pixel = self.is_wrong[simulation.addresses(right)].reshape(count, -1).sum(axis=1)
            self.pixels = np.union1d(self.pixels, by_pixel.argmax())
        self.units = 16 if right.op == "dense" else None  # one pixel of dense is the whole layer
        self._places: dict[tuple[Any, ...], Array | None] = {}
        self._sums: dict[tuple[int, ...], tuple[Device, tuple[Array, Array]]] = {}

    def fits(self, device: Device) -> bool:
        """Whether this device would have given the output."""
        places = self._places_of(device)
        if places is None or not self._fits_few(device, places):
            return False
        values = simulation.run(device).reshape(places.shape)
        known = self._known(places, values, device)
        wrong = self._wrong(self.got[places[known]], values[known], device)
        if wrong.any():  # the pixel that caught this guess is likely to catch the next
            pixel = np.nonzero(known)[0][wrong.argmax()]
            self.pixels, self._sums = np.append(self.pixels[self.pixels != pixel][-15:], pixel), {}
            return False
        if known.all():
            return True
        explained = np.unique(values[known][self.is_wrong[places[known]]])
        return len(explained) >= min(LEAST_EVIDENCE, self.got.size // 2 or 1)

    def _places_of(self, device: Device) -> Array | None:
        """Where each (pixel, channel) lies in the output. None if the sizes rule the device out."""
        shape = simulation.result_shape(device)
        key = shape, device.stored, device.gap
        if min(shape, default=1) < 1:
            return None
        if key not in self._places:
            size = math.prod(shape)
            with_gaps = size + size // simulation.stored_row(device) * device.gap
            fits = self.got.size in (size, with_gaps, with_gaps - device.gap)
            count = simulation.pixel_count(device)
            self._places[key] = simulation.addresses(device).reshape(count, -1) if fits else None
        return self._places[key]

    def _fits_few(self, device: Device, places: Array) -> bool:
        pixels = self.pixels % len(places) if device.carry != "tensor" else np.arange(1)
        key = (len(pixels), *map(id, device[: simulation.SUM_FIELDS]))
        if key not in self._sums:  # the device is kept too, so that no other object takes an id
            self._sums = {key: (device, simulation.sums(device, pixels, self.units))}
        values = simulation.finish(device, *self._sums[key][1])[:, : self.units]
        is_every_pixel, places = len(set(pixels)) == len(places), places[pixels, : self.units]
        known = self._known(places, values, device)
        if is_every_pixel and not known.any():
            return False
        return not self._far(self.got[places[known]], values[known], device, self.peak).any()

    def _known(self, places: Array, values: Array, device: Device) -> Array:
        """The cells that the dump holds, and that do not depend on memory we cannot see."""
        return (places < self.got.size) & ~(device.junk & np.isnan(values))

    def _far(self, got: Array, values: Array, device: Device, peak: float = 0) -> Array:
        """A quick test for cells that are certainly wrong."""
        if self.is_exact or device.rounding:
            return np.asarray(got != values)
        values = values.astype(device.dtype)
        slack = FAR * max(peak, _peak(values)) + 1e-5 * self.magnitude
        near = np.abs(np.subtract(got, values, dtype=float)) <= slack
        return np.asarray(~(near | (got == values) | (np.isnan(got) & np.isnan(values))))

    def _wrong(self, got: Array, values: Array, device: Device) -> Array:
        far = self._far(got, values, device)
        if self.is_exact or device.rounding or not got.size:
            return far
        if self.tolerance is not None:
            return np.asarray(far | (np.abs(got - values) > self.tolerance))
        wrong = compare(got, values.astype(device.dtype), magnitude=self.magnitude).wrong
        return np.asarray(far | np.asarray(wrong))


def is_blank(got: Array) -> bool:
    """Whether an output of some size holds one value throughout."""
    return got.size > 2 * LEAST_EVIDENCE and len(np.unique(got)) == 1


def _peak(values: Array) -> float:
    return float(np.abs(values, dtype=float).max(where=np.isfinite(values), initial=0))


@np.errstate(all="ignore")
def search(got: Array, expected: Array, right: Device) -> list[tuple[Guess, ...]]:
    """Every mistake that gives the output, and every pair that does and needs both its halves.

    A blank output gets no pairs: many pairs give one, and so does a kernel that never ran.
    """
    evidence = Evidence(got, expected, right)
    found: list[tuple[Guess, ...]] = []
    halves: list[Mistake] = []
    for mistake in relevant(right):
        if fitting := _first_fit(evidence, guesses(mistake, right)):
            found.append((fitting,))
        else:
            halves.append(mistake)
    return found if is_blank(got) else found + fitting_pairs(evidence, halves, right)


def fitting_pairs(
    evidence: Evidence, halves: list[Mistake], right: Device
) -> list[tuple[Guess, ...]]:
    """For each two of these mistakes that give the output together, the forms that do."""
    pairs: dict[tuple[Mistake, Mistake], tuple[Guess, ...]] = {}
    for position, mistake in enumerate(halves):
        for first in guesses(mistake, right):
            for other in halves[position + 1 :]:
                if second := _first_fit(evidence, _partners(first, other)):
                    pairs.setdefault((mistake, other), (first, second))
    return list(pairs.values())


def _first_fit(evidence: Evidence, candidates: Iterable[Guess]) -> Guess | None:
    return next((guess for guess in candidates if evidence.fits(guess.device)), None)


def _partners(first: Guess, mistake: Mistake) -> Iterator[Guess]:
    """The forms of a second mistake. Two of one kind cannot both decide the same thing."""
    for second in guesses(mistake, first.device):
        if mistake.kind != first.mistake.kind or not first.change.keys() & second.change.keys():
            yield second


@np.errstate(all="ignore")
def hidden(
    mistakes: Iterable[Mistake], right: Device, expected: Array, tolerance: float | None = None
) -> list[Mistake]:
    """Those of the mistakes that could be made, in some form, without changing this output."""
    evidence, unseen = Evidence(expected, expected, right, tolerance), []
    for mistake in mistakes:
        forms = guesses(mistake, right)
        if not forms or _first_fit(evidence, forms):
            unseen.append(mistake)
    return unseen
