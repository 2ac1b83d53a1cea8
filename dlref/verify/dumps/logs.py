"""Find a tensor among the lines of a log, a printout or a table."""

import re
from collections import defaultdict

from dlref.verify.dumps import damage
from dlref.verify.dumps.lines import ASIDE, HEX_BYTE, Line, parse
from dlref.verify.dumps.listing import Listing, brief, choose, collect, split

Groups = dict[str, list[Line]]  # lines of values, by the name of their label
ROW = re.compile(r"(?:(?:row|col|line|[nhwcxy]|ch|channel|out|output)\b ?)*+", re.IGNORECASE)
CELL_WITH_COMMA = re.compile(r"[-+]?\d++(?:,\d++)?(?:[eE][-+]?\d++)?")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
ONE_COLUMN = re.compile(r"(?:-?(?:0|[1-9]\d*+)(?:\.\d++(?:e[-+]\d++)?)?(?:\n|\Z))++", re.ASCII)
SPREADSHEET_SIGNS = [
    (re.compile(r"[,;] *+[,;]|\d\t\t[-\d]"), "an empty cell"),
    (re.compile(rf'"{THOUSANDS.pattern}'), "a separator of thousands"),
]


def find(text: str, tag: str | None, count: int | None) -> Listing:
    """The values on the lines that `tag` marks, or under it. With no tag there must be one tensor.

    >>> find("conv1:\\n1 2\\n3 4\\nconv2:\\n5 6", "conv1", 4).words
    ['1', '2', '3', '4']
    """
    if tag is None and ONE_COLUMN.fullmatch(text):  # common, and it can be millions of lines
        words = text.split()
        return Listing(words, list(range(1, len(words) + 1)))
    damage.require_readable(text)
    marker = None if tag is None else re.compile(rf"(?<![\w.]){re.escape(tag)}(?!\w|\.\w)")
    lines = [parse(number, line, marker) for number, line in enumerate(text.split("\n"), 1)]
    groups = _groups(lines, tag)
    if not groups and (tag is None or not _groups(lines, None)):
        raise ValueError(
            damage.skipped(lines, tag)
            or "it has no line of numbers. Hex needs 0x or two digits a byte; raw data needs .bin"
        )
    chosen = _pick(groups, lines, tag, count)
    if chosen is None:
        raise choose("single tensor", _sizes(groups or _groups(lines, None)), tag)
    damage.require_sound(chosen, lines, tag)
    listing = _listing(chosen, count)
    after = lines[chosen[0].number - 1 : chosen[-1].number + 1]  # dtype= may wrap to a new line
    listing.dtype = next((line.dtype for line in after if line.dtype), None)
    listing.doubt = listing.doubt or damage.doubt(chosen, lines, tag)
    listing.channel_blocks = damage.channel_blocks(chosen, lines)
    return listing


def _groups(lines: list[Line], tag: str | None) -> Groups:
    """Each line of values goes under its own label, the line that it continues, or a title."""
    groups: Groups = defaultdict(list)
    title = current = "" if tag is None else None  # None: these values were not asked for
    depth = 0
    for line in lines:
        is_row = bool(line.label != line.name and ROW.fullmatch(line.name)) and not line.is_tagged
        if line.kind == "text" and not (depth or is_row):
            title = current = _title(line, title, tag)
        if line.kind not in ("values", "hex"):
            continue
        owner = title if is_row else current
        if line.label and not is_row:
            owner = line.name if tag is None or line.is_tagged else None
            if line.is_tagged:
                title = ""  # such as "conv1 shape: 3 4", above the values
            elif tag is not None and not (depth or line.has_level):
                title = None
            current = current if depth else title
        if owner is not None:
            groups[owner].append(line)
            depth += sum(map(line.values.count, "[{")) - sum(map(line.values.count, "]}"))
            depth = max(depth, 0)
            if depth or len(split(line.values)) > ASIDE or (tag and owner.endswith(tag)):
                current = owner  # a long line may wrap
    return {name: group for name, group in groups.items() if any(split(g.values) for g in group)}


def _title(line: Line, title: str | None, tag: str | None) -> str | None:
    """The title in force after a line of text. Another task's message only interrupts."""
    if line.is_tagged or (tag is None and line.name and not line.values.strip()):
        return line.name
    return title if tag is None or line.has_level else None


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
        for pattern, sign in SPREADSHEET_SIGNS:
            if pattern.search(values.strip(" \t,;)>")):
                listing.doubt = f"line {number} has {sign}"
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
