"""Find out why a kernel is wrong: read its output, compare it, and name the mistake."""

from dlref.verify.comparing import Comparison, assert_matches, compare, matches
from dlref.verify.diagnosis import Diagnosis, Explanation, diagnose
from dlref.verify.dumps import read_dump
from dlref.verify.vectors import Vectors, c_vectors

__all__ = [
    "Comparison",
    "Diagnosis",
    "Explanation",
    "Vectors",
    "assert_matches",
    "c_vectors",
    "compare",
    "diagnose",
    "matches",
    "read_dump",
]
