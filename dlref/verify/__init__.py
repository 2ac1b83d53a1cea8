"""Find out why a kernel is wrong: read its output, compare it, and name the mistake."""

from dlref.verify.comparing import Comparison, assert_matches, compare, matches
from dlref.verify.dumps import read_dump

__all__ = [
    "Comparison",
    "assert_matches",
    "compare",
    "matches",
    "read_dump",
]
