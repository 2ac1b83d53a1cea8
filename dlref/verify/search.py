"""Try the catalogue's mistakes, singly and in pairs, against a device's output."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dlref.core.checks import Array
from dlref.verify import simulation
from dlref.verify.catalogue import MISTAKES, Mistake
from dlref.verify.changes import Change
from dlref.verify.comparing import matches
from dlref.verify.device import Device
from dlref.verify.tolerance import FAR

LEAST_EVIDENCE = 4  # wrong cells that a guess must predict, if it leaves others open


class Guess(NamedTuple):
    """One form of one mistake, and the device that makes it."""

    mistake: Mistake
    change: Change
    device: Device


def relevant(device: Device) -> list[Mistake]:
    """The entries of the catalogue that apply to this operation."""
    return [mistake for mistake in MISTAKES if device.traits.issuperset(mistake.needs.split())]


def guesses(mistake: Mistake, device: Device) -> list[Guess] | None:
    """The distinct ways in which a mistake alters a device. None if it is no mistake here."""
    forms = mistake.change(device)
    if forms is None:
        return None
    kept: list[Guess] = []
    for form in forms if isinstance(forms, list) else [forms]:
        change = {k: v for k, v in form.items() if not _same(v, getattr(device, k, None))}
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
    """A device's output, ready to be held against many guesses."""

    def __init__(self, got: Array, expected: Array, right: Device, magnitude: float) -> None:
        self.got, self.magnitude = got.ravel(), magnitude
        self.is_wrong = np.ones(got.size, bool)
        self.slack = 0.0
        if right.dtype.kind == "f":
            finite = np.abs(self.got[np.isfinite(self.got)], dtype=float)
            self.slack = 2 * FAR * finite.max(initial=0) + 1e-5 * magnitude
        count = simulation.pixel_count(right)
        pixels = [0, count // 2 + count // 7, count - 1]
        if got.size == expected.size:
            errors = np.nan_to_num(np.abs(self.got - expected.ravel().astype(float)), nan=np.inf)
            self.is_wrong = errors > self.slack / 1000
            by_pixel = errors[simulation.addresses(right)].reshape(count, -1).max(axis=1)
            wrong = np.flatnonzero(by_pixel >= by_pixel.max() / 2)
            pixels += [wrong[0], wrong[len(wrong) // 2], wrong[-1]]
        self.pixels = np.unique(pixels)  # the few that every guess must get right first
        self._places: dict[tuple[Any, ...], Array | None] = {}
        self._sums: dict[tuple[int, ...], tuple[Device, tuple[Array, Array]]] = {}

    def fits(self, device: Device) -> bool:
        """Whether this device would have given the output."""
        places = self._places_of(device)
        if places is None or not self._fits_few(device, places):
            return False
        values = simulation.run(device).reshape(places.shape)
        known = places < self.got.size
        if device.junk:
            known &= ~np.isnan(values)
        if not known.all():
            places, values = places[known], values[known]
            if self.is_wrong[places].sum() < min(LEAST_EVIDENCE, self.got.size // 2 or 1):
                return False
        return same_values(self.got[places], values, device, self.magnitude)

    def _places_of(self, device: Device) -> Array | None:
        """Where each (pixel, channel) lies in the output. None if the sizes rule the device out."""
        shape = simulation.result_shape(device)
        key = shape, device.stored, device.gap
        if key not in self._places:
            size = math.prod(shape)
            with_gaps = size + size // simulation.stored_row(device) * device.gap
            fits = self.got.size in (size, with_gaps, with_gaps - device.gap)
            count = simulation.pixel_count(device)
            self._places[key] = simulation.addresses(device).reshape(count, -1) if fits else None
        return self._places[key]

    def _fits_few(self, device: Device, places: Array) -> bool:
        pixels = self.pixels % len(places) if device.carry != "tensor" else np.arange(1)
        key = (len(pixels), *(id(v) for v in device[: simulation.SUM_FIELDS]))
        if key not in self._sums:  # the device is kept too, so that no other object takes an id
            self._sums = {key: (device, simulation.sums(device, pixels))}
        values = simulation.finish(device, *self._sums[key][1])
        errors = np.abs(self.got.take(places[pixels], mode="clip") - values)
        if device.gap:
            errors[places[pixels] >= self.got.size] = 0
        return not (errors > self.slack).any()


def same_values(got: Array, values: Array, device: Device, magnitude: float) -> bool:
    """Whether simulated values agree with real ones, by the rules of `compare`."""
    if device.dtype.kind != "f" or device.rounding:
        return np.array_equal(got, values)
    return matches(got, values.astype(device.dtype), magnitude=magnitude)


@np.errstate(all="ignore")
def search(got: Array, expected: Array, right: Device, magnitude: float) -> list[tuple[Guess, ...]]:
    """Every mistake that gives the output, and every pair that does and needs both its halves."""
    evidence = Evidence(got, expected, right, magnitude)
    found: list[tuple[Guess, ...]] = []
    halves: list[Mistake] = []
    for mistake in relevant(right):
        fitting = _first_fit(evidence, guesses(mistake, right) or [])
        if fitting:
            found.append((fitting,))
        elif not mistake.alone:
            halves.append(mistake)
    pairs: dict[tuple[Mistake, Mistake], tuple[Guess, ...]] = {}
    for position, mistake in enumerate(halves):
        for first in guesses(mistake, right) or []:
            for other in halves[position + 1 :]:
                if second := _first_fit(evidence, _partners(first, other)):
                    pairs.setdefault((mistake, other), (first, second))
    return found + list(pairs.values())


def _first_fit(evidence: Evidence, candidates: Iterable[Guess]) -> Guess | None:
    return next((guess for guess in candidates if evidence.fits(guess.device)), None)


def _partners(first: Guess, mistake: Mistake) -> Iterator[Guess]:
    """The forms of a second mistake. Two of one kind cannot both decide the same thing."""
    for second in guesses(mistake, first.device) or []:
        if mistake.kind != first.mistake.kind or not first.change.keys() & second.change.keys():
            yield second


@np.errstate(all="ignore")
def hidden(right: Device, expected: Array, magnitude: float) -> list[Mistake]:
    """The mistakes that could be made in this call without changing its output."""
    evidence, unseen = Evidence(expected, expected, right, magnitude), []
    evidence.is_wrong[:] = True
    for mistake in relevant(right):
        forms = guesses(mistake, right)
        if forms is not None and all(evidence.fits(guess.device) for guess in forms):
            unseen.append(mistake)
    return unseen
