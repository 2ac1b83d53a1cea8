"""Every public operation, called carelessly, gives the right answer or our own error.

Each row of the table spoils a valid call from tests/calls.py. Its outcome is the words that the
error must hold, or a function that gives the right answer.
"""

import inspect
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import dlref
from tests.calls import assert_refused, valid_calls

VALID = valid_calls()
CELL_BY_CELL = {
    "add",
    "add_bias",
    "batch_norm",
    "dequantize",
    "fixed_multiply",
    "from_fixed",
    "leaky_relu",
    "multiply",
    "prelu",
    "quantize",
    "quantized_add",
    "relu",
    "relu_clip",
    "requantize",
    "softmax",
    "split",
    "to_fixed",
}
# Only an operation that also has weights or a per-channel vector can tell NCHW from NHWC.
KNOWS_CHANNELS = {
    "add",
    "add_bias",
    "batch_norm",
    "conv2d",
    "depthwise_conv2d",
    "mobileface_block",
    "mobilenet_block",
    "multiply",
    "prelu",
    "quantized_add",
    "quantized_conv2d",
    "quantized_depthwise_conv2d",
}
SAME_VALUES = {
    "reversed": lambda v: np.flip(np.flip(v).copy()),
    "read-only": lambda v: np.frombuffer(v.tobytes(), v.dtype).reshape(v.shape),
    "big-endian": lambda v: v.astype(v.dtype.newbyteorder(">")),
    "column-major": np.asfortranarray,
    "every other cell": lambda v: v.repeat(2, axis=-1)[..., ::2],
    "unaligned": lambda v: np.frombuffer(b"0" + v.tobytes(), v.dtype, offset=1).reshape(v.shape),
}
NOT_NUMBERS = {
    "strings": (lambda v: v.astype(str), "integers or floats"),
    "a file name": (lambda v: "tensor.npy", "integers or floats"),
    "complex": (lambda v: v + 1j, "complex"),
    "objects": (lambda v: v.astype(object), "object"),
    "ragged": (lambda v: [[1, 2], [3]], "ragged"),
    "masked": (lambda v: np.ma.array(v, mask=True), "masked"),
    "beyond int64": (lambda v: [2**63 + 1, -1], "int64"),
    "beyond uint64": (lambda v: [2**64], "int64"),
}
NOT_COUNTS = [-1, 1.5, 2.0, True, "2", 1j, np.nan, (1, 2, 3), 10**400]
BAD_OPTIONS = {
    "stride dilation kernel size groups depth_multiplier height width alignment": [0, *NOT_COUNTS],
    "padding pads top left fraction_bits row_pitch": [*NOT_COUNTS, 10**10 + 1],
    "axis": [4, -5, 1.5, True, "c"],
    "method mode order border division rounding overflow activation": ["quick", 1, None],
    "ceil_mode count_padding shortcut": ["false", 2, None],
    "dtype": ["complex64", "text", str],
    "value pad_value bias_value border_value": [1e39, "0", 1j, [1, 2]],
    "zero_point input_zero weight_zero output_zero": [300, 0.5, "0"],
    "multiplier": [0.25, -1, 2**31],
    "right_shift": [0.5, -32],
    "clamp": [6, (5, 1), (0, 300)],
    "epsilon limit": [-1, np.nan, "1", [1, 2]],
    "shape sizes": [(-1, 4), (1.5, 1.5), "3", (10**9, 10**9), (1,) * 70],
    "source target": ["NHW", "NNHW", 4],
    "buffer": [b"short", "text", [1, 2, 3], None],
    "arrays": [[], np.zeros((2, 2)), [[1], [[2]]], ["text"], [[1j]]],
    "out": [[0], np.zeros(3), np.broadcast_to(0.0, (2, 5, 7, 3)), np.zeros((2, 5, 7, 3), bool)],
}


def call(name, **changes):
    return getattr(dlref, name)(**VALID[name] | changes)


def parts(result):
    return list(result) if isinstance(result, list | tuple) else [result]


def sliced(name, index):
    return [part[index] for part in parts(call(name))]


def with_cell(array, value):
    changed = array.copy()
    changed[(0, 1, 2, 0) if array.shape == (2, 5, 7, 3) else (0,) * array.ndim] = value
    return changed


def any_array_cases(name, key, array):
    for label, view in SAME_VALUES.items():
        yield label, {key: view(array)}, partial(call, name)
    for label, (spoil, words) in NOT_NUMBERS.items():
        yield label, {key: spoil(array)}, words
    # Where the dtype itself has a meaning, a list or a bool cannot stand in for it.
    quantised = name.startswith("quantized_") and array.itemsize == 1
    if quantised or name == "depthwise_weights_matrix":
        yield "list", {key: array.tolist()}, "int8 or uint8|shares a row"
        yield "bools", {key: array > 0}, "int8 or uint8|shares a row|cannot carry"
    else:
        yield "list", {key: array.tolist()}, partial(call, name)
        ones = (array > 0).astype(array.dtype)
        yield "bools", {key: array > 0}, partial(call, name, **{key: ones})
    if array.dtype.kind != "f":
        yield "NaN", {key: array * np.nan}, "integers|int8 or uint8"


def input_cases(name, key, x):
    def each(index):
        return {k: v[index] for k, v in VALID[name].items() if k in (key, "b")}

    batch = 3 if name == "convert_layout" else 0
    yield "empty batch", each(np.s_[:0]), partial(sliced, name, (np.s_[:],) * batch + (np.s_[:0],))
    if name in CELL_BY_CELL:
        yield "empty axis", each(np.s_[:, :0]), partial(sliced, name, np.s_[:, :0])
        yield "three axes", each(0), partial(sliced, name, 0)
        yield "five axes", each(None), partial(sliced, name, None)
    else:
        if name not in ("pad", "convert_layout", "nhwc_to_nchw", "nchw_to_nhwc"):
            yield "empty axis", each(np.s_[:, :0]), "empty|0 values"
        yield "three axes", each(0), "axes|values for each input"
        yield "no axes", each((0, 0, 0, 0)), "axes|batch"
    if name in KNOWS_CHANNELS:
        yield "NCHW", {key: x.transpose(0, 3, 1, 2)}, "NCHW"
    if name != "crop":
        yield (
            "terabytes",
            {k: np.broadcast_to(v, (10**11, 5, 7, 3)) for k, v in each(0).items()},
            "4 GiB",
        )


SPECIAL = [
    ("conv2d", "OIHW", {"w": VALID["conv2d"]["w"].transpose(0, 3, 1, 2)}, "OIHW"),
    ("depthwise_conv2d", "OIHW", {"w": np.ones((3, 1, 2, 4))}, "OIHW"),
    ("mobilenet_block", "OIHW", {"expand": np.ones((6, 3, 1, 1))}, "OIHW"),
    ("mobileface_block", "bare weights", {"expand": np.ones((3, 1, 1, 3))}, "ConvBN"),
    ("dense", "(in, out)", {"w": np.ones((105, 4))}, r"w\.T"),
    (
        "conv2d",
        "sum beyond int64",
        {"x": np.full((1, 2, 2, 3), 2**62), "w": np.ones((4, 2, 2, 3), int), "bias": None},
        "int64",
    ),
    ("add", "uint8", {"a": np.uint8(200), "b": np.uint8(100)}, lambda: 300),
    ("add", "uint64", {"a": np.uint64(2**63), "b": -1}, lambda: 2**63 - 1),
    ("multiply", "beyond float16", {"a": np.float16([0, 0.001]), "b": 1e5}, "float16 holds"),
    ("pad", "300 in uint8", {"x": np.uint8([1]), "pads": 1, "value": 300}, "uint8 holds"),
    ("pad", "NaN in int8", {"x": np.int8([1]), "pads": 1, "value": np.nan}, "int8 holds"),
    ("pad", "a half in int8", {"x": np.int8([1]), "pads": 1, "value": 0.5}, "int8 holds"),
    ("pad", "empty axis", {"x": np.zeros(0), "pads": 1, "value": 7}, lambda: np.array([7, 7])),
    ("pad", "empty mirror", {"x": np.zeros(0), "pads": 1, "mode": "reflect"}, "empty axis"),
    ("im2col", "-1 in uint8", {"x": np.ones((1, 2, 2, 1), "uint8"), "pad_value": -1}, "holds"),
    ("filter2d", "a batch", {"image": np.ones((1, 5, 7, 3), "uint8")}, r"\(h, w, c\)"),
    ("filter2d", "empty axis", {"image": np.ones((0, 7), "uint8")}, "empty"),
    ("separate", "terabytes", {"matrix": np.broadcast_to(1, (10**6, 10**6))}, "4 GiB"),
    ("quantize_multiplier", "terabytes", {"real": np.broadcast_to(1, 10**12)}, "4 GiB"),
    ("quantized_dense", "huge w", {"w": np.broadcast_to(np.int8(1), (10**10, 105))}, "4 GiB"),
    *(("quantize", f"scale {s}", {"scale": s}, "scale") for s in (0, -1, np.nan, np.inf)),
]


def table():
    for name, arguments in VALID.items():
        for key, value in arguments.items():
            if isinstance(value, np.ndarray):
                cases = list(any_array_cases(name, key, value))
                if key in ("x", "a", "q", "acc"):
                    cases += input_cases(name, key, value)
                yield from ((name, f"{key} {label}", *rest) for label, *rest in cases)
        for keys, bad_values in BAD_OPTIONS.items():
            for key in keys.split():
                if key in inspect.signature(getattr(dlref, name)).parameters:
                    for bad in bad_values:
                        yield name, f"{key}={bad!s:.20}", {key: bad}, f"{key}|4 GiB"
    yield from SPECIAL


TABLE = list(table())


def assert_right(got, right):
    assert np.shape(got) == np.shape(right)
    if np.asarray(right).dtype.kind == "f":
        np.testing.assert_allclose(got, right, rtol=1e-5, atol=1e-6)
    else:
        np.testing.assert_equal(got, right)


def test_the_table_covers_every_public_name():
    assert {*VALID, "ConvBN", "explain"} == set(dlref.__all__)


@pytest.mark.parametrize("name", VALID)
def test_careless_calls(name):
    failures = []
    for _, label, changes, outcome in (row for row in TABLE if row[0] == name):
        try:
            if isinstance(outcome, str):
                assert_refused(partial(call, name, **changes), outcome)
            else:
                for got, right in zip(parts(call(name, **changes)), parts(outcome()), strict=True):
                    assert_right(got, right)
        except (Exception, pytest.fail.Exception) as error:
            failures.append(f"{label}: {error!s:.300}")
    assert not failures, "\n".join(failures)
    np.testing.assert_equal(VALID[name], valid_calls()[name], "an argument was changed")


@pytest.mark.parametrize(
    ("name", "key"),
    [
        (name, key)
        for name, arguments in VALID.items()
        for key, value in arguments.items()
        if isinstance(value, np.ndarray) and value.dtype.kind == "f"
    ],
)
def test_nan_and_inf_reach_only_the_outputs_that_read_them(name, key):
    def outputs(cell):
        result = parts(call(name, **{key: with_cell(VALID[name][key], cell)}))
        return np.concatenate([part.ravel() for part in result])

    finite_only = "alpha" in key or key in ("variance", "real")
    if finite_only or name in ("quantize", "to_fixed"):
        assert_refused(partial(outputs, np.nan), "(?i)nan")
    else:
        got, clean = outputs(np.nan), outputs(1)
        assert np.isnan(got[outputs(1e6) != clean]).all() and np.isnan(got).any()
        np.testing.assert_allclose(got[~np.isnan(got)], clean[~np.isnan(got)], rtol=1e-5)
        if key == "x":
            assert np.isnan(got).mean() <= 0.5  # the batch's other image is untouched
    if finite_only:
        assert_refused(partial(outputs, -np.inf), "inf")
    else:
        got, large = outputs(np.inf), outputs(1e30)
        np.testing.assert_allclose(got[np.isfinite(got)], large[np.isfinite(got)], rtol=1e-5)


@pytest.mark.parametrize(
    "name", [name for name in VALID if "out" in inspect.signature(getattr(dlref, name)).parameters]
)
@pytest.mark.parametrize("overlap", [np.s_[:2], np.s_[1:], np.s_[1::-1, ::-1, :, ::-1]])
def test_out_may_overlap_an_input(name, overlap):
    key, x = next(iter(VALID[name].items()))
    memory = np.concatenate([x, x[:1]])
    out = memory[overlap]
    assert call(name, **{key: memory[:2]}, out=out) is out
    np.testing.assert_array_equal(out, call(name))


CAPPED = """
import inspect, resource
import dlref
from tests.calls import valid_calls

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
calls = [("pad", {"x": b, "pads": 10**9}) for b in (bytearray(1), [1.0], [[1]])]
for name, arguments in valid_calls().items():
    for key in {"pads", "padding"} & set(inspect.signature(getattr(dlref, name)).parameters):
        calls += [(name, arguments | {key: pad}) for pad in (10**9, (0, 10**9)) if name != "Window"]
for name, arguments in calls:
    try:
        print(name, "returned", getattr(dlref, name)(**arguments).shape)
    except (ValueError, MemoryError) as error:
        print(name, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_a_pad_of_a_billion_under_a_memory_cap():
    lines = subprocess.check_output(
        [sys.executable, "-c", CAPPED],
        cwd=Path(__file__).parent.parent,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # each thread reserves address space
        text=True,
    ).splitlines()
    assert len(lines) > 25
    assert lines[0] == "pad no memory is left for the result, of shape (2000000001,)"
    for line in lines[1:]:
        assert re.search("the limit is 4 GiB|^col2im columns has shape", line), line
