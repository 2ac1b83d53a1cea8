"""Find a tensor in C source: an array's initialiser, or a #define."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from dlref.verify.dumps.listing import Listing, brief, choose, collect, split
from dlref.verify.dumps.numerals import NUMERAL

TYPES = {
    **{f"{u}int{bits}_t": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)},
    **{"q7_t": "int8", "q15_t": "int16", "q31_t": "int32", "float16_t": "float16"},
    **{"float": "float32", "float32_t": "float32", "double": "float64"},
    **{"unsigned char": "uint8", "signed char": "int8", "unsigned short": "uint16"},
    **{"short": "int16", "unsigned int": "uint32", "long long": "int64", "int": "int32"},
}
TYPE = re.compile(rf"\b(?:{'|'.join(TYPES)})\b")
# An unclosed comment or string runs to its natural end, so that no text is scanned twice.
COMMENT_OR_STRING = re.compile(r'/\*.*?(?:\*/|\Z)|//[^\n]*+|"[^"\n]*+"?', re.DOTALL)
DEFINE = re.compile(r"^[ \t]*+#[ \t]*+define[ \t]++(\w++)(?!\()((?:\\\n|[^\n])*+)", re.MULTILINE)
ARRAY = re.compile(
    r"\b(\w++)[ \t]*+((?:\[[^\[\]\n]{0,80}+\][ \t]*+){1,8}+)[\w \t(),]{0,80}+=\s*+(\{[^;]*+)"
)
CAST = re.compile(r"\(\s*+(?:\w{1,20}_t|float|double|(?:(?:un)?signed )?(?:char|short|int))\s*+\)")
LOWEST = re.compile(r"\bINT(8|16|32|64)_MIN\b|\(-(\d{1,19})L{0,2} ?- ?1\)")
NO_COMMA = re.compile(r"[\w.][\s()\\]++[-+\w.]")


class Definition(NamedTuple):
    """A named list of values, and where it starts in the source."""

    name: str
    body: str
    start: int
    sizes: str = ""
    dtype: str | None = None


def find(text: str, tag: str | None) -> Listing | None:
    """The array or #define named `tag`, or the only list. None if the text defines no such thing.

    >>> find("#define N 2\\nconst int16_t w[N] = {0x10, -3 /* bias */};", None).words
    ['0x10', '-3']
    """
    if "{" not in text and "define" not in text:
        return None
    code = COMMENT_OR_STRING.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    definitions = list(_definitions(code))
    lists = [each for each in definitions if "{" in each.body or "," in each.body]
    picked = lists if tag is None else [each for each in definitions if each.name == tag]
    picked = picked or [each for each in lists if f"_{tag}_".lower() in f"_{each.name}_".lower()]
    if not picked and not lists:
        return None
    if len(picked) != 1:
        raise choose("single array", {each.name: len(split(each.body)) for each in lists}, tag)
    return _listing(picked[0], code.count("\n", 0, picked[0].start) + 1)


def _definitions(code: str) -> Iterator[Definition]:
    for match in DEFINE.finditer(code):
        words = split(CAST.sub("", match[2][:200]))
        if words and NUMERAL.fullmatch(words[0]):
            yield Definition(match[1], match[2], match.start(2))
    for match in ARRAY.finditer(code):
        before = re.split(r"[;\n]", code[max(0, match.start() - 100) : match.start()])[-1]
        if re.search(r"[\w)] *$", before) and not re.search(r"(?<!:):(?!:)", before):  # no log line
            named = TYPE.search(before)
            dtype = TYPES[named[0]] if named else None
            body = match[3][: match[3].rfind("}") + 1 or None]
            yield Definition(match[1], body, match.start(3), match[2], dtype)


def _listing(definition: Definition, first_line: int) -> Listing:
    body = re.sub(r"\bU?INT\d{1,2}_C\b", "", CAST.sub("", definition.body))
    body = LOWEST.sub(lambda m: str(-(2 ** (int(m[1]) - 1)) if m[1] else -int(m[2]) - 1), body)
    listing = collect(enumerate(body.split("\n"), first_line))
    if gap := NO_COMMA.search(body):
        line = first_line + body.count("\n", 0, gap.start())
        raise ValueError(f"line {line} has an expression, or lacks a comma, at {brief(gap[0])}")
    listing.dtype, listing.is_c = definition.dtype, True
    sizes = definition.sizes.replace(" ", "")
    if re.fullmatch(r"(?:\[[1-9]\d*+(?:\*\d++)*+\])++", sizes):
        shape = tuple(math.prod(map(int, size.split("*"))) for size in split(sizes))
        if math.prod(shape) != len(listing.words):
            raise ValueError(
                f"{definition.name}{sizes} lists {len(listing.words):,} values "
                f"for {math.prod(shape):,}"
            )
        listing.shape = shape
    return listing
