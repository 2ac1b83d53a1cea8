"""Find a tensor among the lines of a log, a printout or a table."""

import itertools
import re
from collections import defaultdict

from dlref.verify.dumps.lines import HEX_BYTE, INDEX, Line, parse
from dlref.verify.dumps.listing import Listing, brief, choose, collect, split
from dlref.verify.dumps.numerals import NUMERAL

Groups = dict[str, list[Line]]  # lines of values, by the name of their label
ASIDE = 4  # a labelled line of so few values may be a shape or a timing, and not a tensor
ROW = re.compile(r"(?:row|line|y|ch|channel|out|output)?[\W_]++", re.IGNORECASE)
INDEXED = re.compile(r"\[\s*+\d[\d,\s]*+\]$|^(?:\w++ )?\d++$")
CELL_WITH_COMMA = re.compile(r"[-+]?\d++(?:,\d++)?(?:[eE][-+]?\d++)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def find(text: str, tag: str | None, count: int | None) -> Listing:
    """The values on the lines that `tag` marks, or under it. With no tag there must be one tensor.

    >>> find("conv1:\\n1 2\\n3 4\\nconv2:\\n5 6", "conv1", 4).words
    ['1', '2', '3', '4']
    """
    marker = None if tag is None else re.compile(rf"(?<![\w.]){re.escape(tag)}(?!\w|\.\w)")
    lines = [parse(number, line, marker) for number, line in enumerate(text.split("\n"), 1)]
    groups = _groups(lines, tag)
    if not groups and (tag is None or not _groups(lines, None)):
        raise ValueError(
            _doubt(lines, tag) or "it has no line of numbers. Raw bytes need a .bin name"
        )
    chosen = _pick(groups, lines, tag, count)
    if chosen is None:
        raise choose("single tensor", _sizes(groups or _groups(lines, None)), tag)
    _require_order(chosen)
    listing = _listing(chosen, count)
    after = lines[chosen[0].number - 1 : chosen[-1].number + 1]  # dtype= may wrap to a new line
    listing.dtype = next((line.dtype for line in after if line.dtype), None)
    listing.doubt = listing.doubt or _doubt(lines, tag)
    return listing


def _groups(lines: list[Line], tag: str | None) -> Groups:
    """A line with no label continues an open bracket, or the section that a tagged line began."""
    groups: Groups = defaultdict(list)
    name, depth = "" if tag is None else None, 0
    one_tagged_row = sum(line.is_tagged and line.kind != "text" for line in lines) == 1
    for line in lines:
        if line.kind == "text" and tag is not None and not depth:
            if line.is_tagged:
                name = ""
            elif not line.has_level:  # another task's message interrupts a section; a title ends it
                name = None
        if line.kind not in ("values", "hex"):
            continue
        owner = name
        if line.label:
            owner = line.name if tag is None or line.is_tagged else None
            if name == "" and tag is not None and owner is None and ROW.fullmatch(line.name):
                owner = line.name  # "row 0:" under a tagged title
        if owner is not None:
            groups[owner].append(line)
            depth += sum(map(line.values.count, "[{")) - sum(map(line.values.count, "]}"))
            depth = max(depth, 0)
            if depth or (line.is_tagged and one_tagged_row):
                name = owner
            elif name and not (one_tagged_row and not line.label):
                name = "" if tag is None else None
        elif line.label and not depth and not line.has_level:
            name = None
    return {name: group for name, group in groups.items() if any(split(g.values) for g in group)}


def _pick(
    groups: Groups, lines: list[Line], tag: str | None, count: int | None
) -> list[Line] | None:
    """The one group that can be meant, if there is one."""
    if tag in groups and (len(groups) == 1 or _sizes(groups)[tag] > ASIDE):
        return groups[tag]
    sizes = _sizes(groups)
    tensors = [name for name in groups if not name or sizes[name] > ASIDE or sizes[name] == count]
    tensors = tensors or list(groups)
    if len(tensors) != 1:
        return None
    group = groups[tensors[0]]
    sources = {line.label.partition(":")[0] for line in lines if line.has_level and line.label}
    return None if tag is None and group[0].has_level and len(sources) > 1 else group


def _sizes(groups: Groups) -> dict[str, int]:
    return {name: sum(len(split(line.values)) for line in group) for name, group in groups.items()}


def _require_order(group: list[Line]) -> None:
    """Labels such as out[1][0] must rise, or the values are not in the order of memory."""
    indexed = [line for line in group if INDEXED.search(line.label)]
    for before, line in itertools.pairwise(indexed):
        if _indexes(line) < _indexes(before):
            raise ValueError(
                f"{brief(line.label)} on line {line.number} comes after {brief(before.label)}. "
                "Print the tensor once, in the order of its indexes"
            )


def _indexes(line: Line) -> list[float]:
    return [float(index) for index in INDEX.findall(line.label)[-8:] if index.isdigit()]


def _listing(group: list[Line], count: int | None) -> Listing:
    """The group's words, read as bytes in hex, with decimal commas, or as they stand."""
    rows = [(line.number, line.values) for line in group if line.values.strip() != "..."]
    dots = [line.number for line in group if line.values.strip() == "..."]
    if dots and any("[" in values for _, values in rows):
        rows = [(line.number, line.values) for line in group]
    listing = collect(rows)
    hex_lines = {line.number for line in group if line.kind == "hex"}
    if all(map(HEX_BYTE.fullmatch, listing.words)) and hex_lines:
        listing.is_hex_bytes = True
        return listing
    if all(map(HEX_BYTE.fullmatch, listing.words)) and any(w[0] == "0" for w in listing.words):
        raise ValueError(
            "every value has two digits, and could be hex or decimal. Print %d or 0x%x"
        )
    if hex_lines:
        listing = collect(row for row in rows if row[0] not in hex_lines)
        listing.doubt = f"line {min(hex_lines)} looks like hex without 0x"
    if dots:
        listing.doubt = f"line {dots[0]} has '...' in place of values"
    for number, values in rows:
        if re.search(r"[,;] *+[,;]", values.strip(" \t,;")):
            listing.doubt = f"line {number} has an empty cell"
    return listing if len(listing.words) == count else _with_decimal_commas(rows, listing, count)


def _with_decimal_commas(rows: list[tuple[int, str]], plain: Listing, count: int | None) -> Listing:
    """Read 1,5;2,5 as two values, but only if the count proves that this is what it means."""
    if not any(re.search(r'[;\t"]', values.strip().rstrip(";")) for _, values in rows):
        return plain
    cells = [
        (number, cell)
        for number, values in rows
        for cell in re.split(r'[;\s]|,?",?', values)
        if cell
    ]
    with_comma = [(number, cell) for number, cell in cells if "," in cell]
    if not with_comma or not all(CELL_WITH_COMMA.fullmatch(cell) for _, cell in cells):
        return plain
    if len(cells) == count and not all(THOUSANDS.fullmatch(cell) for _, cell in with_comma):
        return collect((number, cell.replace(",", ".")) for number, cell in cells)
    number, cell = with_comma[0]
    plain.doubt = f"the comma in {brief(cell)} on line {number} could mean several things"
    return plain


def _doubt(lines: list[Line], tag: str | None) -> str:
    """The first line that was skipped although it is mostly numbers."""
    for line in lines:
        if line.kind == "text" and (tag is None or line.is_tagged or not line.label):
            words = split(line.values)
            strays = [word for word in words if not NUMERAL.fullmatch(word)]
            is_garbled = len(words) == 1 and not line.label and re.match(r"[-+]?\d", words[0])
            if words and (2 * len(strays) < len(words) or is_garbled):
                stray = brief(strays[0] if strays else line.values.strip())
                return f"line {line.number} was skipped, since {stray} is not a number"
    return ""
