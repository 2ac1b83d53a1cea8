"""Results recorded from the real libraries.

recorded.jsonl holds 171 calls measured on the Arm Compute Library (v17.04, v17.06 and v18.08, NEON
kernels under qemu-aarch64) and on FFmpeg's pad layer (commit 09a455a). Three pad inputs are those
of FFmpeg's own test. Arrays are transposed to dlref's layouts and otherwise untouched. A line with
`library_fault` records a wrong answer, and dlref must differ from it.
"""

import inspect
import json
from pathlib import Path

import numpy as np
import pytest

import dlref


def decode(item):
    return np.array(item["data"], item["dtype"]).reshape(item["shape"]) if "data" in item else item


TEXT = Path(__file__).with_name("recorded.jsonl").read_text(encoding="utf-8")
CASES = [json.loads(line, object_hook=decode) for line in TEXT.splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["call"])
def test_matches_the_real_library(case):
    function, recorded = getattr(dlref, case["call"]), case["recorded"]
    has_method = "method" in inspect.signature(function).parameters
    for options in [{"method": "fast"}, {"method": "loops"}] if has_method else [{}]:
        got = function(*case["args"], **case["kwargs"], **options)
        if "library_fault" in case:
            assert not np.array_equal(got, recorded)
        elif isinstance(recorded, np.ndarray):
            np.testing.assert_array_equal(got, recorded, strict=True)
        else:
            assert got == (tuple(recorded) if isinstance(recorded, list) else recorded)


def test_arms_unchecked_top_row_is_the_fault_that_the_course_describes():
    case = next(case for case in CASES if "library_fault" in case)
    image, matrix = case["args"]
    assert np.argwhere(matrix != 2).tolist() == [[0, 2]]
    got = dlref.filter2d(image, np.full((5, 5), 2), scale=51, division="float_reciprocal")
    np.testing.assert_array_equal(got, case["recorded"], strict=True)
