"""Signs that the numbers in a log are not the whole tensor, in order, and nothing else."""

import itertools
import re
from collections import Counter

from dlref.verify.dumps.lines import INDEX, Line
from dlref.verify.dumps.listing import brief, split
from dlref.verify.dumps.numerals import NUMERAL

# Displays that leave values out, scale them or change their order.
UNREADABLE = {
    r"^ *+Columns? \d++ (?:through|and) \d|\(:,:,\d|^ *+1\.0++e[-+]\d++ \*": (
        "MATLAB has shown the array in blocks, or scaled. Print it in row-major order, with "
        "fprintf('%.9g\\n', permute(y, ndims(y):-1:1))"
    ),
    r"<repeats \d++ times>": "gdb has folded equal values. Use `set print repeats unlimited`",
    r"\d\.\.\.\}": "gdb has cut the array short. Use `set print elements unlimited`",
    r'^\$\d++ = "': "gdb has shown the bytes as a string. Print them with p/d",
}
INDEXED = re.compile(r"\d\]?$")
INDEX_NAME = re.compile(r"[ijkncxw]|idx|index|col|ch|channel", re.IGNORECASE)
CHANNEL = re.compile(r"(?:c|ch|chan|channel)[ =\[]*+(\d++)\]?", re.IGNORECASE)
NUMBER_START = re.compile(r"[-+]?\d")


def require_readable(text: str) -> None:
    """Raise if a tool has shown the array in a form that would be misread."""
    for pattern, cause in UNREADABLE.items():
        if found := re.search(pattern, text, re.MULTILINE):
            number = text.count("\n", 0, found.start()) + 1
            raise ValueError(f"on line {number}, {cause}")


def require_sound(group: list[Line], lines: list[Line], tag: str | None) -> None:
    """Raise for what a right count would not excuse: disorder, or damage between the lines."""
    _require_one_series(group[0])
    _require_order([line for line in group if line.label])
    _require_one_run([line for line in group if line.clock])
    if damage := skipped(lines[group[0].number : group[-1].number], tag):
        raise ValueError(damage)


def skipped(lines: list[Line], tag: str | None) -> str:
    """Names the first line that was taken for text, although it looks like a line of values."""
    for line in lines:
        if line.kind == "text" and (words := _damaged_values(line, tag)):
            stray = next((word for word in words if not NUMERAL.fullmatch(word)), line.values)
            return f"line {line.number} was skipped, since {brief(stray.strip())} is not a number"
    return ""


def doubt(group: list[Line], lines: list[Line], tag: str | None) -> str:
    """A sign of missing or extra values, which the right count would lift."""
    rows = [words for line in group if (words := split(line.values))]
    if len(rows) > 2 and all(len(row) > 1 and row[0] == str(n) for n, row in enumerate(rows)):
        return "the first column counts the rows, so it may be an index"
    if not group[-1].label:
        for line in lines[group[0].number : group[-1].number]:
            if line.kind == "text" and not (line.has_level or line.label):
                return f"line {line.number} may be the title of another tensor"
    return skipped(lines, tag)


def channel_blocks(group: list[Line], lines: list[Line]) -> int:
    """How many labels such as "channel 2:" divide the values."""
    span = lines[max(group[0].number - 2, 0) : group[-1].number]
    labels = ((line.label or line.values).rpartition(": ")[2].strip() for line in span)
    return len({found[1] for label in labels if (found := CHANNEL.match(label))})


def _damaged_values(line: Line, tag: str | None) -> list[str]:
    """The words of a line that starts as numbers and is cut into, or that is mostly numbers."""
    if line.is_tagged:
        words = split(line.body.partition(tag or ":")[2].lstrip(":= "))
    elif line.has_level or (tag and line.label and line.clock):  # another task's message
        return []
    else:
        words = split(line.body)
    if len(words) > 1 and NUMERAL.fullmatch(words[0]) and NUMBER_START.match(words[1]):
        return words
    words = split(line.values)
    if not words or (tag and not line.is_tagged and (line.label or words[0].isidentifier())):
        return []
    is_garbled = len(words) == 1 and not line.label and NUMBER_START.match(words[0])
    numbers = sum(bool(NUMERAL.fullmatch(word)) for word in words)
    return words if is_garbled or 2 * numbers > len(words) else []


def _require_one_series(line: Line) -> None:
    """The values are those after the last label, so "got=5 expected=7" would be read as 7."""
    before, _, last = line.label.replace("=", ":").rpartition(":")
    *earlier, _ = split(last) or [""]
    is_series = len(earlier) == len(split(line.values)) and all(map(NUMERAL.fullmatch, earlier))
    is_series &= bool(before) and not INDEX_NAME.fullmatch((split(before) or [""])[-1])
    if is_series or (before.rstrip().endswith("]") and NUMBER_START.match(last.lstrip())):
        raise ValueError(
            f"line {line.number} holds several series, in {brief(line.body.strip())}. "
            "Print each on lines of its own"
        )


def _require_order(labelled: list[Line]) -> None:
    """Labels such as out[1][0] must rise, or the values are not in the order of memory."""
    # Reading decimals as hex keeps their order, and serves for addresses too.
    indexes = [tuple(int(n, 16) for n in INDEX.findall(line.label)) for line in labelled]
    indexed = [(index, line) for index, line in zip(indexes, labelled, strict=True) if index]
    repeats = Counter(indexes)
    for (low, before), (high, line) in itertools.pairwise(indexed):
        if high < low:
            problem = f"comes after {brief(before.label)}"
        elif repeats[high] != repeats[low] and INDEXED.search(line.label):
            problem = f"and {brief(before.label)} do not appear equally often"
        else:
            continue
        raise ValueError(
            f"{brief(line.label)} on line {line.number} {problem}. "
            "Print the tensor once, in the order of its indexes"
        )


def _require_one_run(stamped: list[Line]) -> None:
    for before, line in itertools.pairwise(stamped):
        if line.clock < before.clock:
            raise ValueError(
                f"the clock runs backwards at line {line.number}, as after a restart. "
                "Keep the lines of one run"
            )
