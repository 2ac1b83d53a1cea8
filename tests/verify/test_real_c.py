"""From real C to a named cause: build, run, read what it printed, and diagnose."""

import functools
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import dlref
from dlref import verify
from tests.verify.test_vectors import ONE_OF_EACH

pytestmark = pytest.mark.skipif(not shutil.which("gcc"), reason="there is no gcc to compile C with")
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
LANGUAGES = {"c": ["gcc", "-std=c99"], "c++": ["g++", "-std=c++11"]}

X, BYTES = np.zeros((1, 8, 10, 3), np.float32), np.zeros((1, 8, 10, 4), np.int8)
KERNELS = {
    "CONV": (
        (dlref.conv2d, X, np.zeros((4, 3, 3, 3), np.float32), np.zeros(4, np.float32)),
        {"stride": (2, 1), "dilation": (1, 2), "padding": "same"},
    ),
    "AVERAGE": ((dlref.avg_pool2d, X[:, :7], 3), {"stride": 2, "padding": 1, "ceil_mode": True}),
    "DEPTHWISE": (
        (dlref.quantized_depthwise_conv2d, BYTES, BYTES[:, :3, :3], np.zeros(4, np.int32)),
        {
            "multiplier": [1518500250, 1100000001, 2000000011, 1300000007],
            "right_shift": [7, 8, 7, 6],
            "input_zero": -37,
            "output_zero": 5,
            "rounding": "half_up",
            "stride": 2,
            "padding": "same",
        },
    ),
}
BUILDS = [
    ("DEPTHWISE", "HALF_KERNEL", "padding_side"),
    ("DEPTHWISE", "PADS_WITH_ZERO", "padding_value"),
    ("DEPTHWISE", "CHANNEL_FIRST", "weight_layout"),
    ("DEPTHWISE", "WRITES_NCHW", "output_layout"),
    ("DEPTHWISE", "ADDS_ZERO", "zero_point"),
    ("DEPTHWISE", "BARE_SHIFT", "rounding"),
    ("DEPTHWISE", "TWO_ROUNDINGS", "rounding"),
    ("DEPTHWISE", "SHORT_SUM", "overflow"),
    ("DEPTHWISE", "NO_CLAMP", "overflow"),
    ("DEPTHWISE", "UNSIGNED_CHAR", "signedness"),
    ("DEPTHWISE", "ALIGNED_PITCH", "row_pitch"),
    ("CONV", "EDGE", "padding_value"),
    ("CONV", "OIHW", "weight_layout"),
    ("CONV", "READS_NCHW", "input_layout"),
    ("CONV", "FLIP", "kernel_flip"),
    ("CONV", "STRIDES_SWAPPED", "axes_swapped"),
    ("CONV", "NO_DILATION", "dilation"),
    ("CONV", "NO_BIAS", "bias"),
    ("AVERAGE", "COUNTS_PADDING", "pool_divisor"),
    ("AVERAGE", "FLOOR_SIZE", "ceil_mode"),
]


def build_and_run(folder, source, *flags, language="c"):
    (folder / "main.src").write_text(source)
    command = [*LANGUAGES[language], *STRICT, *flags, "-x", language, "main.src", "-o", "main"]
    built = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr
    return subprocess.run([folder / "main"], capture_output=True, text=True, timeout=30)


@functools.cache
def vectors_for(kernel):
    args, kwargs = KERNELS[kernel]
    return verify.c_vectors(*args, **kwargs)


def run_kernel(folder, kernel, bug):
    """Whether the header's check passed, and the diagnosis of each case from the printed log."""
    vectors = vectors_for(kernel)
    vectors.save(folder / "vectors.h", "t")
    source = Path(__file__).with_name("kernels.c").read_text()
    run = build_and_run(folder, source, f"-D{kernel}", f"-DBUG={bug}")
    assert run.returncode in (0, 1)
    (folder / "serial.log").write_text(run.stdout)
    return run.returncode == 0, [
        case.diagnose(verify.read_dump(folder / "serial.log", tag=f"case{number}"))
        for number, case in enumerate(vectors.cases)
    ]


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_right_kernel_passes(kernel, tmp_path):
    passed, diagnoses = run_kernel(tmp_path, kernel, "NONE")
    assert passed and all(diagnosis.correct for diagnosis in diagnoses)


@pytest.mark.parametrize(("kernel", "bug", "kind"), BUILDS)
def test_a_planted_mistake_fails_the_check_and_is_named(kernel, bug, kind, tmp_path, no_pairs):
    passed, diagnoses = run_kernel(tmp_path, kernel, bug)
    assert not passed
    assert {diagnosis.kinds for diagnosis in diagnoses if not diagnosis.correct} == {(kind,)}


AWKWARD = [
    (dlref.pad, (np.float32([1, 2]), [(1, 1)]), {"value": -np.inf}),
    (dlref.pad, (np.float32([1, 2]), [(1, 1)]), {"value": 1e-45}),
    (dlref.pad, (np.float64([1, 2]), [(1, 1)]), {"value": np.nan}),
    (dlref.pad, ([1, 2], [(1, 1)]), {"value": -(2**63)}),
    (dlref.pad, (np.uint64([1, 2]), [(1, 1)]), {"value": 2**64 - 1}),
    (dlref.dense, (np.ones((2, 9), np.float16), np.ones((3, 9), np.float16)), {}),
    (dlref.softmax, (np.ones((2, 5)),), {}),
    (dlref.softmax, (np.ones((2, 5), np.float32),), {"axis": 0}),
]
MAIN = """
#include <stdio.h>
#define SHOW(t) for (int i = 0; i < t##_CASES; i++) { \\
    if (t##_check(i, t##_cases[i].expected, t##_OUT_COUNT) != 0) return 1; \\
    if (t##_check(i, t##_cases[i].expected, t##_OUT_COUNT - 1) != -1) return 2; \\
    if (t##_check(t##_CASES, t##_cases[i].expected, t##_OUT_COUNT) != -1) return 3; \\
    for (int at = 0; at < t##_OUT_COUNT; at++) printf("%a ", (double)t##_cases[i].expected[at]); }
int main(void) { SHOWS return 0; }
"""


@pytest.fixture(scope="module")
def every_header():
    every = [verify.c_vectors(f, *args, **kwargs) for f, args, kwargs in ONE_OF_EACH + AWKWARD]
    for vectors in every:
        vectors.__dict__["offers"] = ()  # they are slow to find, and only fill a comment
    return every, "".join(vectors.header(f"T{n}") for n, vectors in enumerate(every))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_header_compiles_clean_and_keeps_every_bit(language, every_header, tmp_path):
    if not shutil.which(LANGUAGES[language][0]):
        pytest.skip(f"there is no {LANGUAGES[language][0]} to compile {language} with")
    every, headers = every_header
    build_and_run(tmp_path, headers + "int main(void) { return 0; }\n", language=language)
    main = MAIN.replace("SHOWS", " ".join(f"SHOW(T{n})" for n in range(len(every))))
    run = build_and_run(tmp_path, headers * 2 + main, language=language)
    assert run.returncode == 0
    expected = [case.expected.ravel().astype(float) for each in every for case in each.cases]
    np.testing.assert_array_equal([*map(float.fromhex, run.stdout.split())], np.concat(expected))


def test_the_course_log_is_what_its_kernel_prints(tmp_path):
    source, log = dlref.data.firmware()
    assert build_and_run(tmp_path, source).stdout == log


def test_the_two_fixes_of_the_course_make_its_kernel_right(tmp_path):
    source = dlref.data.firmware()[0].replace("C + c] : 0;", "C + c] : s.input_zero;")
    half = "((int64_t)sum * s.multiplier + (1LL << (30 + s.right_shift)))"
    log = build_and_run(tmp_path, source.replace("(int64_t)sum * s.multiplier", half)).stdout
    x = verify.read_dump(log, (1, 16, 24, 4), dtype="int8", tag="input")
    w = verify.read_dump(log, (1, 3, 3, 4), dtype="int8", tag="weights")
    expected = dlref.quantized_depthwise_conv2d(
        x,
        w,
        [900, -1500, 300, -40],
        multiplier=1518500250,
        right_shift=8,
        input_zero=-37,
        output_zero=5,
        stride=2,
        padding="same",
    )
    verify.assert_matches(verify.read_dump(log, expected.shape, tag="output"), expected)
