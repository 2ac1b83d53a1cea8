"""The numbers found in a text, before they are converted: their words, nesting and count."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dlref.core.checks import Shape

MAX_AXES = 32
BRACKET = re.compile(r"([\[\]{}])")
SEPARATORS = str.maketrans(dict.fromkeys("[]{}(),;|\"'\\", " "))
CUT = (
    "the printout is cut short by '...' on line {}. Print it in full, after "
    "np.set_printoptions(threshold=sys.maxsize) or torch.set_printoptions(profile='full')"
)
Row = tuple[int, str]  # a line's number, and the part of it that holds values


@dataclass
class Listing:
    """One tensor's words, the line of each, and the shape and dtype if the text states them.

    A `doubt` is a sign that values may be missing. Only the right count can lift it.
    """

    words: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    shape: Shape | None = None
    dtype: str | None = None
    doubt: str = ""
    is_c: bool = False
    is_hex_bytes: bool = False
    channel_blocks: int = 0  # if it is printed one channel after another, how many


def split(text: str) -> list[str]:
    """The words between separators and brackets."""
    return text.translate(SEPARATORS).split()


def collect(rows: Iterable[Row]) -> Listing:
    """The words of these rows, and the shape that their brackets give.

    >>> collect([(1, "[[1 2 3]"), (2, " [4 5 6]]")]).shape
    (2, 3)
    """
    listing, line = Listing(), 0
    counts = [0]  # how many items each open bracket holds so far, after the count outside them all
    sizes: dict[int, set[int]] = defaultdict(set)  # the lengths seen at each depth
    depths = set()  # where numbers stand
    for line, text in rows:
        for piece in BRACKET.split(text):
            if piece in ("[", "{"):
                counts[-1] += 1
                counts.append(0)
                if len(counts) > MAX_AXES + 1:
                    raise ValueError(f"line {line} nests brackets more than {MAX_AXES} deep")
            elif piece in ("]", "}"):
                if len(counts) == 1:
                    raise ValueError(f"line {line} closes a bracket, but the start is missing")
                length = counts.pop()
                sizes[len(counts)].add(length)
            elif words := split(piece):
                if "..." in words:
                    raise ValueError(CUT.format(line))
                listing.words += words
                listing.lines += [line] * len(words)
                counts[-1] += len(words)
                depths.add(len(counts) - 1)
    if len(counts) > 1:
        raise ValueError(f"a bracket is still open after line {line}: the end is missing")
    if len(depths) > 1:
        raise ValueError("some numbers stand outside the brackets that hold the others")
    if counts == [1] and sizes:
        listing.shape = tuple(_one_length(sizes[depth]) for depth in sorted(sizes))
    return listing


def _one_length(lengths: set[int]) -> int:
    if len(lengths) > 1:
        raise ValueError(f"its rows are ragged: one has {min(lengths)} items, one {max(lengths)}")
    return min(lengths)


def require_count(listing: Listing, count: int | None) -> None:
    """Raise unless the listing has the number of values asked for, or gives no cause for doubt."""
    found = len(listing.words)
    if count is None and listing.doubt:
        raise ValueError(
            f"{listing.doubt}. Mend it, or give the shape so that the count is checked"
        )
    if count is None or found == count:
        return
    hint = listing.doubt
    if not hint and found > count:
        repeats = count and found % count == 0
        hint = f"was it printed {found // count} times?" if repeats else "is there an index column?"
    where = f", on lines {listing.lines[0]} to {listing.lines[-1]}" if any(listing.lines) else ""
    raise ValueError(f"found {found:,} values for {count:,}{where}" + f"; {hint}" * bool(hint))


def choose(what: str, counts: dict[str, int], tag: str | None) -> ValueError:
    """The error for a text in which the tag picks no tensor, or several."""
    largest = sorted(counts, key=lambda name: -counts[name])[:6]
    names = ", ".join(
        f"{counts[name]:,} under {brief(name) if name else 'no label'}" for name in largest
    )
    start = "a tag must say which values to read" if tag is None else f"tag {tag!r} picks no {what}"
    return ValueError(
        f"{start}. Values found: {names or 'none'}" + ", and more" * (len(counts) > 6)
    )


def brief(text: str) -> str:
    """Text for an error message: quoted, and short."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
