"""`dlref diagnose` and `dlref vectors`, from the command line to the verdict and the header."""

import io
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import dlref
from dlref.cli import main
from dlref.verify import Vectors, c_vectors, read_dump, samples
from dlref.verify.device import OPERATIONS

RNG = np.random.default_rng(0)
X, W = (RNG.standard_normal(shape, np.float32) for shape in [(1, 6, 8, 3), (4, 3, 3, 3)])
Q, QW = (RNG.integers(-128, 128, each.shape, np.int8) for each in (X, W))
BIAS, SHIFTS = np.int32([900, -70, 5, 3000]), np.int32([8, 9, 7, 8])
IMAGE, MATRIX = Q[0, :, :, 0].view(np.uint8), [[1, 2, 1], [0, 3, -1], [2, 1, 0]]
FILES = {"x": X, "w": W, "dw": W[:1], "fc": np.resize(W, (2, X.size)), "q": Q, "qw": QW}
FILES |= {"qdw": QW[:1], "qfc": np.resize(QW, (2, X.size)), "bias": BIAS, "shifts": SHIFTS}
SCALE, SCALING = "--multiplier 1500000000 --right-shift 8", {"multiplier": 15 * 10**8}
SCALING |= {"right_shift": 8}
CONV = "conv2d --input x.npy --weights w.npy --stride 2 --padding same"
RIGHT = dlref.conv2d(X, W, stride=2, padding="same")
SHAPES = "conv2d --input-shape 1,6,8,3 --weights-shape 4x3x3x3 --padding same"

# Each operation's options, and the arguments that they stand for.
CALLS = {
    "conv2d": (
        "--input x.npy --weights w.npy --stride 2,1 --padding 1 0 2 1 --dilation 1x2",
        (X, W),
        {"stride": (2, 1), "padding": ((1, 0), (2, 1)), "dilation": (1, 2)},
    ),
    "depthwise_conv2d": (
        "--input x.npy --weights dw.npy --padding 1,2",
        (X, W[:1]),
        {"padding": (1, 2)},
    ),
    "dense": ("--input x.npy --weights fc.npy", (X, FILES["fc"]), {}),
    "quantized_conv2d": (
        "--input q.csv --input-shape 1,6,8,3 --weights model.h --weights-tag w --weights-shape "
        "4,3,3,3 --bias model.h --bias-tag b --multiplier 1500000000 --right-shift shifts.npy "
        "--input-zero -3 --output-zero 5 --clamp -100 90 --rounding double --padding same",
        (Q, QW, BIAS),
        SCALING
        | {"right_shift": SHIFTS, "input_zero": -3, "output_zero": 5, "clamp": (-100, 90)}
        | {"rounding": "double", "padding": "same"},
    ),
    "quantized_depthwise_conv2d": (
        f"--input q.bin --input-shape 1,6,8,3 --input-dtype int8 --weights qdw.npy {SCALE}",
        (Q, QW[:1]),
        SCALING,
    ),
    "quantized_dense": (f"--input q.npy --weights qfc.npy {SCALE}", (Q, FILES["qfc"]), SCALING),
    "quantized_add": (
        "--input q.npy --other q.npy --multiplier 1100000000,2000000000 --right-shift 1,2",
        (Q, Q),
        {"multiplier": (11 * 10**8, 2 * 10**9), "right_shift": (1, 2)},
    ),
    "requantize": (
        f"--input bias.npy {SCALE} --dtype uint8 --zero-point 9",
        (BIAS,),
        SCALING | {"dtype": "uint8", "zero_point": 9},
    ),
    "max_pool2d": ("--input q.npy --kernel 3 --ceil-mode", (Q, 3), {"ceil_mode": True}),
    "avg_pool2d": (
        "--input x.npy --kernel 2,3 --padding 1 --count-padding",
        (X, (2, 3)),
        {"padding": 1, "count_padding": True},
    ),
    "quantized_avg_pool2d": ("--input q.npy --kernel 2", (Q, 2), {}),
    "global_avg_pool": ("--input x.npy", (X,), {}),
    "im2col": (
        "--input q.npy --kernel 2 --order chw --bias-value 1",
        (Q, 2),
        {"order": "chw", "bias_value": 1},
    ),
    "depthwise_im2col": ("--input q.npy --kernel 2", (Q, 2), {}),
    "filter2d": (
        f"--input image.csv --input-shape 6,8 --matrix '{MATRIX}' --border constant",
        (IMAGE, MATRIX),
        {"border": "constant"},
    ),
    "flatten": ("--input q.npy --order chw", (Q,), {"order": "chw"}),
    "pad": (
        "--input x.npy --pads 0,0 1,2 0,3 0,0 --value -0.5",
        (X, ((0, 0), (1, 2), (0, 3), (0, 0))),
        {"value": -0.5},
    ),
    "softmax": ("--input x.npy --axis 1", (X,), {"axis": 1}),
}


def listed(values, form="%.9g"):
    return ", ".join(form % value for value in np.ravel(values))


def log(values, form="%.9g"):
    text = f"I (1) boot: 2 cores\nI (2) conv1: {listed(values, form)}\n"
    Path("serial.log").write_text(text)
    return "--got serial.log --tag conv1"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in a folder of dumps. Gives the exit status and all that was printed."""
    monkeypatch.chdir(tmp_path)
    for name, values in FILES.items():
        np.save(name, values)
    Q.tofile("q.bin")
    Path("q.csv").write_text(listed(Q))
    Path("image.csv").write_text(listed(IMAGE))
    Path("model.h").write_text(f"int8_t w[] = {{{listed(QW)}}};\nint b[] = {{{listed(BIAS)}}};")

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("function", OPERATIONS, ids=lambda function: function.__name__)
def test_every_operation(run, function, monkeypatch):
    monkeypatch.setattr(samples, "ROUNDS", 1)  # a long search for data would show nothing more
    monkeypatch.setattr(Vectors, "offers", ())
    options, args, kwargs = CALLS[function.__name__]
    line, right = f"{function.__name__} {options}", function(*args, **kwargs)
    status, text = run(f"diagnose {line} {log(right)}")
    assert (status, text.split("\n")[0]) == (0, "The output is correct.")
    right.flat[0] += 1
    status, text = run(f"diagnose {line} {log(right)}")
    assert status == 1 and f"1 of {right.size:,} values differs" in text
    assert run(f"vectors {line} --name k") == (0, c_vectors(function, *args, **kwargs).header("k"))
    assert "--input-shape" in run(f"diagnose {function.__name__} --help")[1]


def test_a_mistake_is_named(run):
    wrong = dlref.conv2d(X, W, stride=2, padding="same_lower")
    status, text = run(f"diagnose {CONV} {log(wrong, '%f')} --all")
    assert status == 1 and "padding_side" in text and "Explanation 1:" in text


@pytest.mark.parametrize("form", ["%f", "%.4f", "%g"])
def test_a_short_print_is_enough(run, form):
    assert run(f"diagnose {CONV} {log(RIGHT, form)}")[0] == 0
    assert run(f"diagnose {CONV} {log(RIGHT * 1.01, form)}")[0] == 1


def test_an_output_of_another_size_or_type_is_diagnosed(run):
    status, text = run(
        f"diagnose max_pool2d {CALLS['max_pool2d'][0]} {log(dlref.max_pool2d(Q, 3))}"
    )
    assert status == 1 and "ceil_mode" in text
    unsigned = log(dlref.max_pool2d(Q, 2).view(np.uint8))
    status, text = run(f"diagnose max_pool2d --input q.npy --kernel 2 {unsigned}")
    assert status == 1 and "signedness" in text


def test_the_output_may_be_raw_hex_or_piped(run, monkeypatch):
    RIGHT.tofile("out.bin")
    assert run(f"diagnose {CONV} --got out.bin")[0] == 0
    assert run(f"diagnose {CONV} {log(RIGHT.view(np.uint32), '0x%08x')}")[0] == 0
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(listed(RIGHT).encode())))
    assert run(f"diagnose {CONV} --got -")[0] == 0


def test_an_exact_sum_does_not_say_how_wide_the_bytes_are(run):
    dlref.conv2d(Q, QW).astype(np.int32).tofile("out.bin")
    line = "diagnose conv2d --input q.npy --weights qw.npy --got out.bin"
    assert "give the dtype" in run(line)[1]
    assert run(f"{line} --got-dtype int32")[0] == 0


@pytest.mark.parametrize("values", [RIGHT.ravel()[:-1], [RIGHT, RIGHT]], ids=["cut", "twice"])
def test_a_damaged_log_is_no_verdict(run, values):
    status, text = run(f"diagnose {CONV} {log(values)}")
    assert status == 2 and f"found {np.size(values)} values for 48" in text


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("diagnose", "OPERATION"),
        ("diagnose conv3d", "invalid choice"),
        (f"diagnose {CONV}", "--got"),
        (f"diagnose {CONV} --got none.log", "none.log: No such file"),
        (f"diagnose {CONV} --got .", ".: "),
        (f"diagnose {CONV} --got x.npy", "144 values"),
        (f"diagnose {CONV} --got x.npy --got-dtype in8", "in8"),
        (f"diagnose {CONV} --got x.npy --stride two", "--stride: expected decimal integers"),
        (f"diagnose {CONV} --got x.npy --stride 0", "stride"),
        (f"diagnose {CONV} --got x.npy --padding 1,2,3", "--padding: expected a before"),
        (f"diagnose {CONV} --got x.npy --kernel 2", "unrecognized"),
        (f"diagnose {CONV} --got x.npy --bias-shape 4", "--bias: name the dump"),
        (f"diagnose {CONV} --got x.npy --input q.csv", "Give --input-shape"),
        (f"diagnose {CONV} --got x.npy --input q.bin", "--input: q.bin: raw bytes"),
        (f"diagnose {CONV} --got x.npy --input-shape 1,3,6,8", "NCHW"),
        (f"diagnose {CONV} --got x.npy --weights model.h", "a tag must say"),
        (f"diagnose {CONV} --got x.npy --offer 0", "needs --case"),
        (f"diagnose {SHAPES} --got x.npy --case 99", "--case"),
        ("diagnose conv2d --input x.npy --got x.npy", "--weights is required"),
        ("vectors conv2d --input x.npy", "--weights-shape is required"),
        ("vectors softmax --input-shape 99999,99999", "at most"),
        ("vectors softmax --input-shape 2 -3", "--input: "),
        ("vectors filter2d --input-shape 5,5 --matrix-shape 3,3", "--matrix: name the dump"),
        ("vectors requantize --input-shape 4 --right-shift 1 --multiplier 0.5", "--multiplier: "),
        (f"vectors {SHAPES} --name 'a b' -o new.h", "C identifier"),
        (f"vectors {SHAPES} --offer 9 -o new.h", "--offer"),
        (f"vectors {SHAPES} -o nowhere/new.h", "No such file"),
    ],
)
def test_a_bad_call(run, line, cause):
    status, text = run(line)
    assert status == 2 and cause in text
    assert not Path("new.h").exists()


def test_vectors_replaces_a_file_only_when_asked(run):
    mine, line = Path("v.h"), "vectors softmax --input-shape 2,5 -o v.h"
    mine.write_text("mine")
    assert run(line) == (2, "dlref: error: v.h exists; pass --force to replace it\n")
    assert run(f"{line} --force --name 9")[0] == 2
    assert mine.read_text() == "mine"
    assert run(f"{line} --force")[0] == 0
    assert "softmax_check" in mine.read_text()


@pytest.mark.parametrize("offer", ["", "--offer 0"])
def test_a_case_of_the_header_is_diagnosed_without_its_data(run, offer):
    assert run(f"vectors {SHAPES} {offer} -o v.h")[0] == 0
    expected = read_dump("v.h", tag="conv2d_expected_0")
    assert run(f"diagnose {SHAPES} {offer} --case 0 {log(expected)}")[0] == 0
    assert run(f"diagnose {SHAPES} {offer} --case 0 {log(expected + 1)}")[0] == 1


def test_the_status_reaches_the_shell(run):
    line = f"diagnose {CONV} {log(RIGHT[:, ::-1])}"
    done = subprocess.run([sys.executable, "-m", "dlref", *line.split()], capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
