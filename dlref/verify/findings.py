"""The sentences of a comparison. The last axis is the channels; with 3 or more, the two before it
are the height and the width."""

import itertools

import numpy as np

from dlref.core.checks import Array, Shape
from dlref.verify.tolerance import MUST_SHOW

WIDEST_BORDER = 8
FEWEST_FOR_A_PATTERN = 4


def other_shape(got: Array, expected: Array) -> str:
    """What to say when there is nothing to compare cell by cell."""
    text = f"The shapes differ: got {got.shape}, expected {expected.shape}."
    if got.size != expected.size:
        return f"{text} That is {got.size:,} values for {expected.size:,}."
    if got.ndim == 4 and np.moveaxis(got, 1, -1).shape == expected.shape:
        return f"{text} If got is NCHW, convert it with nchw_to_nhwc."
    return f"{text} The counts are equal: if the order is the same, reshape got."


def agreement(got: Array, expected: Array, tolerance: str, too_coarse: bool) -> list[str]:
    """What to say when no cell is outside the tolerance."""
    rule = [] if tolerance == "exact" else [f"Tolerance: {tolerance}."]
    if too_coarse:
        return [
            "Cannot tell: no value is wrong, but got has so few digits that an error of "
            f"{MUST_SHOW:.0%} might not show. Print it with %.9g.",
            *rule,
        ]
    if np.array_equal(got, expected, equal_nan=True):
        return [f"All {got.size:,} values are equal.", *rule]
    largest = np.nanmax(np.abs(errors(got, expected)))
    cause = "the rounding of the print and float noise" if "plus" in tolerance else "float noise"
    return [
        f"All {got.size:,} values match.",
        f"They differ by at most {largest:.1e}. That is {cause}, and no mistake.",
        *rule,
    ]


def disagreement(got: Array, expected: Array, wrong: Array, tolerance: str) -> list[str]:
    """The count, where the wrong cells lie, what their errors share, and an example."""
    first = tuple(map(int, np.unravel_index(np.argmax(wrong), wrong.shape)))
    with np.errstate(all="ignore"):
        patterns = [*_where(wrong), _how(got, expected, wrong)]
    example = f"The first is {one_cell(got, expected, first)}."
    rule = "" if tolerance == "exact" else f"Tolerance: {tolerance}."
    return [text for text in (f"{tally(wrong)}.", *patterns, example, rule) if text]


def tally(wrong: Array) -> str:
    """How many values differ."""
    count = int(wrong.sum())
    return f"{count:,} of {wrong.size:,} values differ{'s' * (count == 1)}"


def one_cell(got: Array, expected: Array, index: Shape) -> str:
    """A cell and both its values."""
    seen, right = (
        f"{x[index]:.7g}" if x.dtype.kind == "f" else int(x[index]) for x in (got, expected)
    )
    if seen == right:
        seen, right = str(got[index]), str(expected[index])
    return f"{list(index)}: got {seen}, expected {right}"


def errors(got: Array, expected: Array) -> Array:
    """got - expected as floats, with no wrapping, and no loss between large integers."""
    is_wide = any(x.dtype.kind in "iu" and x.dtype.itemsize == 8 for x in (got, expected))
    with np.errstate(all="ignore"):
        difference = np.subtract(got, expected, dtype=float)
    if is_wide and "f" not in (got.dtype.kind, expected.dtype.kind):
        wrapped = np.subtract(got.astype(np.int64), expected.astype(np.int64))
        difference = np.where(np.abs(difference) < 2.0**62, wrapped, difference)
    return np.asarray(difference)


def _where(wrong: Array) -> list[str]:
    found = []
    if wrong.ndim >= 3:
        pixels = _along(wrong, -3, -2)
        lines = _only("row", _along(pixels, 0)) or _only("column", _along(pixels, 1))
        found.append(_border(pixels) or lines)
    if wrong.ndim >= 2:
        found.append(_only("channel", _along(wrong, -1)))
    if wrong.ndim == 4:
        found.append(_only("image", _along(wrong, 0)))
    start = int(np.argmax(wrong))
    tail = wrong.ravel()[start:]
    if not any(found) and min(start, tail.size) >= FEWEST_FOR_A_PATTERN and tail.mean() > 0.9:
        found.append(f"The first {start:,} values are right, and the errors run on to the end.")
    return found


def _along(wrong: Array, *kept: int) -> Array:
    """Whether anything is wrong at each position of the axes that are kept."""
    others = set(range(wrong.ndim)) - {axis % wrong.ndim for axis in kept}
    return np.asarray(wrong.any(axis=tuple(others)))


def _border(pixels: Array) -> str:
    """Names the thinnest frame that holds every wrong pixel, if they fill most of it."""
    height, width = pixels.shape
    frames = []
    for top, bottom in itertools.product(range(min(WIDEST_BORDER, height // 2) + 1), repeat=2):
        if top + bottom >= height:
            continue
        columns = _along(pixels[top : height - bottom], 1)
        clean = np.flatnonzero(~columns)
        if clean.size and not columns[clean[0] : clean[-1]].any():
            left, right = int(clean[0]), width - 1 - int(clean[-1])
            inside = (height - top - bottom) * clean.size
            if max(left, right) <= min(WIDEST_BORDER, width // 2):
                frames.append((pixels.size - inside, top, bottom, left, right))
    if not frames or 2 * pixels.sum() <= min(frames)[0]:
        return ""
    names = ("top", "row"), ("bottom", "row"), ("left", "column"), ("right", "column")
    sides = [
        f"the {side} {unit}" if depth == 1 else f"the {side} {depth} {unit}s"
        for (side, unit), depth in zip(names, min(frames)[1:], strict=True)
        if depth
    ]
    return f"Only the border is wrong: {_listed(sides)}."


def _only(name: str, is_wrong: Array) -> str:
    """Names the wrong positions along one axis, if they are few, or make a run."""
    found = np.flatnonzero(is_wrong).tolist()
    if len(found) == is_wrong.size:
        return ""
    if len(found) == 1:
        return f"Only {name} {found[0]} is wrong."
    if len(found) > 2 and found[-1] - found[0] == len(found) - 1:
        return f"Only {name}s {found[0]} to {found[-1]} are wrong."
    if len(found) <= min(6, is_wrong.size // 2):
        return f"Only {name}s {_listed(list(map(str, found)))} are wrong."
    return ""


def _how(got: Array, expected: Array, wrong: Array) -> str:
    seen, right = got[wrong], expected[wrong]
    error = errors(seen, right)
    if lost := int(np.count_nonzero(~np.isfinite(seen))):
        return f"In {lost:,} of them, got is NaN or infinite."
    if not np.isfinite(error).all():
        return "Some expected values are NaN or infinite."
    is_several = error.size >= FEWEST_FOR_A_PATTERN
    if is_several and np.array_equal(np.sort(got, axis=None), np.sort(expected, axis=None)):
        return "These are the right values in another order."
    if np.all(np.abs(error) == 1):
        return _off_by_one(error, right)
    if is_several and np.all(seen == seen[0]):
        return f"Every wrong value is {seen[0]:.7g}."
    if error.size > 1 and _is_constant(error):
        return f"Every wrong value is {abs(error[0]):.6g} too {'high' if error[0] > 0 else 'low'}."
    for bits in 32, 16, 8:
        if is_several and np.all(error % 2**bits == 0):
            return f"Every error is a multiple of {2**bits:,}: a wrap, or a sign, in {bits} bits."
    if is_several and np.all(seen == np.rint(seen)) and np.all(np.abs(error) < 1):
        return "Each wrong value is the expected one, made a whole number."
    large = np.abs(right, dtype=float) > np.abs(right, dtype=float).max() / 10
    if large.sum() >= FEWEST_FOR_A_PATTERN and _is_constant(error[large] / right[large], 0.05):
        ratio = np.median(seen[large] / right[large])
        return f"The wrong values are {ratio:.4g} times the expected ones."
    if _is_offset_by_channel(error, wrong):
        return "Each channel is off by a constant of its own, as with a wrong bias."
    return f"The errors run from {error.min():+.4g} to {error.max():+.4g}." * (error.size > 1)


def _off_by_one(error: Array, right: Array) -> str:
    outward = error * np.sign(right.astype(float))
    biases = {"too high": error > 0, "too low": error < 0}
    biases |= {"too near zero": outward < 0, "too far from zero": outward > 0}
    for bias, follows in biases.items():
        if follows.all():
            return f"Every wrong value is off by one, with a bias: always {bias}."
    high = int(np.count_nonzero(error > 0))
    return f"Every wrong value is off by one: {high:,} too high, {error.size - high:,} too low."


def _is_constant(values: Array, share: float = 1e-3) -> bool:
    """Whole numbers must be equal; any others may spread by a share of their size."""
    is_whole = np.all(values == np.rint(values))
    return bool(np.ptp(values) <= (0 if is_whole else share * np.abs(values).max()))


def _is_offset_by_channel(error: Array, wrong: Array) -> bool:
    if wrong.ndim < 2:
        return False
    cells = wrong.reshape(-1, wrong.shape[-1])
    channels = cells.any(axis=0)
    if len(cells) < 3 or not cells[:, channels].all():
        return False
    table = error.reshape(len(cells), -1)
    return _is_constant(np.abs(table).max() + (table - table[0]))


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
