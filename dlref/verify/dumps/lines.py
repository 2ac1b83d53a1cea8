"""Take one line of a log or a printout apart: timestamp, label, values."""

import re
from typing import NamedTuple

from dlref.verify.dumps.listing import split
from dlref.verify.dumps.numerals import NUMERAL

ASIDE = 4  # a labelled line of so few values may be a shape or a timing, and not a tensor
CLOCK = (
    r"(?:[\d./-]{5,10}[ T])?\d{1,2}:\d\d:\d\d(?:[.:]\d++)?(?:,\d{3}(?=[ \]]))?(?:Z|[-+]\d\d:\d\d)?"
)
STAMP = re.compile(
    rf"""(?:\s*+(?:
        \[{CLOCK}\] | {CLOCK} (?:\s*+(?:->|>))?       # 14:02:11.103 ->
      | \[\s*+\d++(?:\.\d++)?(?:\s?m?s)?\] (?=\s*+(?:[-+\w<]|\[[A-Za-z]))   # [  12.345678] text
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
      | (?:,\ )?\b(?:shape|size)=\([\d,\s]*+\) | \bdevice='[\w:]++' | \bgrad_fn=<\w++>
      | \b(?:dtype|requires_grad)=[\w.]++ | (?<=nan)\(ind\)""",
    re.VERBOSE,
)
COMMENT = re.compile(r"/\*.*?(?:\*/|$)|//.*|(?<!\S)#(?!\d++\s*+:|N/A|[A-Z/0]++[!?]).*")  # not #N/A
INDEX = re.compile(
    r"""(?: (?<![\w.]) | (?<=\brow) | (?<=\bch) ) (?: 0x[\da-fA-F]++ | \d++(?![a-zA-Z]) )
      | ^\d[\da-fA-F]{3,15}+$""",
    re.VERBOSE,
)
HEX_RUN = re.compile(r"(?:(?<!\S)[\da-fA-F]{2} ++){1,32}+$")
COLUMN_NAMES = re.compile(r"\W*+([a-fA-F])[01](?:[,;\t\"]++ ?\1\d)++\W*+")  # c0,c1 is no hex
MORE_LABEL = re.compile(r"(?:\s*+[A-Za-z_]\w*+(?=\s)){1,4}+")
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
    clock: tuple[float, ...]  # the numbers of the timestamp
    body: str  # all that follows the timestamp
    name: str  # the label's words with no indexes, so that out[0] and out[1] have one name


def parse(number: int, text: str, tag: re.Pattern[str] | None) -> Line:
    """The parts of one line.

    >>> parse(1, "I (320) conv1: 43, 78,", None)[1:4]
    ('values', 'conv1', ' 43, 78,')
    """
    stamp = STAMP.match(text)
    assert stamp is not None  # it may be empty
    body = text[stamp.end() :]
    text, hex_bytes = _cut_hex_dump(body)
    is_tagged = bool(tag and tag.search(text))
    bare, dtype = _unwrap(COMMENT.sub(" ", text))
    label, values = _cut_label(bare, tag)
    kind = _kind(values)
    more = is_tagged and kind == "text" and MORE_LABEL.match(values)  # conv1: got 1 2 3 4 5
    if more and _kind(rest := values[more.end() :]) == "values" and len(split(rest)) > ASIDE:
        kind, label, values = "values", f"{label} {more[0].strip()}", rest
    if hex_bytes:
        kind, values = "hex", hex_bytes
    elif kind == "blank" and (label or COMMENT.match(text.lstrip())):
        kind = "text"
    label, has_level = label.strip(), bool(stamp["level"])
    clock = tuple(map(float, re.findall(r"\d++(?:\.\d++)?", stamp[0])))
    title = f"{label} {values}" if is_tagged and kind == "text" else label
    name = " ".join(re.findall(r"\w[\w./]*+", INDEX.sub(" ", title)))
    return Line(number, kind, label, values, is_tagged, has_level, dtype, clock, body, name)


def _unwrap(text: str) -> tuple[str, str | None]:
    """The text without array(...) and the like, and the dtype that those state."""
    if not re.search(r"[()=]|Tensor", text):  # the usual case, and much quicker
        return text, None
    stated = (match["dtype"] for match in WRAPPING.finditer(text) if match["dtype"])
    return WRAPPING.sub(" ", text), next(stated, None)


def _cut_hex_dump(text: str) -> tuple[str, str]:
    """The start and the bytes of `41 42 00 |AB.|`, if its last column does spell those bytes."""
    head, bar, letters = text.partition("|")
    if bar and (found := HEX_RUN.search(head, max(len(head) - 200, 0))):
        spelt = "".join(chr(b) if 32 <= b < 127 else "." for b in bytes.fromhex(found[0]))
        if letters.replace(" ", "") in (spelt.replace(" ", "") + end for end in ("", "|")):
            return head[: found.start()], found[0]
    return text, ""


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
    is_hex = all(map(HEX_BYTE.fullmatch, words)) and not COLUMN_NAMES.fullmatch(values)
    return "hex" if is_hex else "text"
