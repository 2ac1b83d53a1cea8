"""Take one line of a log or a printout apart: timestamp, label, values."""

import re
from typing import NamedTuple

from dlref.verify.dumps.listing import split
from dlref.verify.dumps.numerals import NUMERAL

CLOCK = (
    r"(?:[\d./-]{5,10}[ T])?\d{1,2}:\d\d:\d\d(?:[.:]\d++)?(?:,\d{3}(?=[ \]]))?(?:Z|[-+]\d\d:\d\d)?"
)
STAMP = re.compile(
    rf"""(?:\s*+(?:
        \[{CLOCK}\] | {CLOCK} (?:\s*+(?:->|>))?       # 14:02:11.103 ->
      | \[\s*+\d++(?:\.\d++)?(?:\s?m?s)?\] (?=\s*+[-\w<]|\[[A-Z])   # [  12.345678] text
      | (?P<level> [EWIDV]\s\([\d:.]++\) | <(?:err|wrn|inf|dbg)>    # ESP-IDF, Zephyr
          | \[(?:[EWIDV]|INFO|DEBUG|WARN|WARNING|ERROR)\] )
    )){{0,4}}""",
    re.VERBOSE,
)
# What NumPy, PyTorch and TensorFlow print around the values.
WRAPPING = re.compile(
    r"""\b(?:np\.|torch\.)?(?:array|tensor)\( | <?\btf\.Tensor[(:] | \bnumpy= | \)>
      | \bnp\.(?:u?int|float)\d++\(
      | \bdtype=(?:torch\.|np\.)?(?P<dtype>u?int(?:8|16|32|64)|float(?:16|32|64))\b
      | \b(?:shape|size)=\([\d,\s]*+\) | \bdevice='[\w:]++' | \bgrad_fn=<\w++>
      | \b(?:dtype|requires_grad)=[\w.]++ | (?<=nan)\(ind\)""",
    re.VERBOSE,
)
COMMENT = re.compile(r"/\*.*?(?:\*/|$)|//.*|(?<!\S)#(?!\d++\s*+:).*")
INDEX = re.compile(r"(?:(?<![\w.])|(?<=\brow)|(?<=\bch))(?:0x[\da-fA-F]++|\d++(?![a-z]))")
HEX_BYTE = re.compile(r"[\da-fA-F]{2}")
PARENTHESISED = re.compile(r"\(\s*+[\d.]++\s*+\)")  # a count, or an accountant's negative number


class Line(NamedTuple):
    """`kind` is "values", "hex" (bytes with no 0x), "text" or "blank"."""

    number: int
    kind: str
    label: str
    values: str
    is_tagged: bool
    has_level: bool
    dtype: str | None

    @property
    def name(self) -> str:
        """The label, with `#` for each index, so that "row 0" and "row 1" have one name."""
        return " ".join(INDEX.sub("#", self.label).split())


def parse(number: int, text: str, tag: re.Pattern[str] | None) -> Line:
    """The parts of one line.

    >>> parse(1, "I (320) conv1: 43, 78,", None)[1:4]
    ('values', 'conv1', ' 43, 78,')
    """
    stamp = STAMP.match(text)
    assert stamp is not None  # it may be empty
    text = text[stamp.end() :]
    is_tagged = bool(tag and tag.search(text))
    is_comment = bool(COMMENT.match(text.lstrip()))
    dtype = next((match["dtype"] for match in WRAPPING.finditer(text) if match["dtype"]), None)
    label, values = _cut_label(WRAPPING.sub(" ", COMMENT.sub(" ", text)), tag)
    kind = _kind(values)
    if kind == "blank" and (label or is_comment):
        kind = "text"
    return Line(number, kind, label.strip(), values, is_tagged, bool(stamp["level"]), dtype)


def _cut_label(text: str, tag: re.Pattern[str] | None) -> tuple[str, str]:
    """A label ends at the last ":", "=" or "->"; or else after the tag, or before a bracket."""
    end = max(text.rfind(":"), text.rfind("="), text.rfind(">"))
    label, rest = text[: max(end, 0)].removesuffix("-"), text[end + 1 :]
    found = tag and tag.search(rest)
    found = found or re.match(r"\s*+[A-Za-z_][\w .]*+(?<= )(?=[\[{])", rest)
    if not found or NUMERAL.fullmatch(found[0].strip()):
        return label, rest
    end = found.end()
    if closing := re.match(r"""[\]"']|\[\d++\](?=\s*+\S)""", rest[end:]):  # [conv1], conv1[8]
        end += closing.end()
    return text[: len(text) - len(rest) + end], rest[end:]


def _kind(values: str) -> str:
    words = split(values)
    if not words:
        return "values" if re.search(r"[\[\]{}]", values) else "blank"
    if all(word == "..." or NUMERAL.fullmatch(word) for word in words):
        return "text" if PARENTHESISED.search(values) else "values"
    return "hex" if all(map(HEX_BYTE.fullmatch, words)) else "text"
