import numpy as np
import pytest

import dlref
from dlref.ops.padding import MODES
from tests.oracles import METHODS, floats, onnx_op


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_numpy_at_any_rank_and_width(seed, mode):
    rng = np.random.default_rng(seed)
    rank = seed % 4 + 1
    x = rng.integers(-99, 99, rng.integers(1, 5, rank)).astype(np.int16)
    pads = rng.integers(0, 3 if rank == 4 else 10, (rank, 2))
    expected = np.pad(x, pads, mode, **{"constant_values": -7} if mode == "constant" else {})
    for method in METHODS:
        got = dlref.pad(x, pads, mode=mode, value=-7 * (mode == "constant"), method=method)
        np.testing.assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap"])
def test_agrees_with_onnx_runtime(mode):
    x, pads = (
        floats(np.random.default_rng(0), 2, 4, 5, 3),
        np.array([[1, 0], [2, 3], [0, 4], [1, 2]]),
    )
    expected = onnx_op("Pad", x, pads.T.ravel(), mode=mode)
    for method in METHODS:
        np.testing.assert_array_equal(dlref.pad(x, pads, mode=mode, method=method), expected)


@pytest.mark.parametrize("pads", [2, (1, 2), [(1, 2)]])
def test_short_forms_apply_to_every_axis_as_in_numpy(pads):
    x = np.arange(6).reshape(2, 3)
    np.testing.assert_array_equal(dlref.pad(x, pads), np.pad(x, pads))


def test_a_border_longer_than_one_tile():
    x, pads = np.arange(5, dtype=np.int8), [(300_001, 140_003)]
    np.testing.assert_array_equal(dlref.pad(x, pads, mode="wrap"), np.pad(x, pads, "wrap"))


@pytest.mark.parametrize(
    ("pads", "keywords", "message"),
    [
        ([(1, 1), (-1, 0)], {}, "pads must be at least 0"),
        ([(1, 1)] * 3, {}, "3 pairs"),
        (1, {"value": 300}, "uint8 holds"),
        (1, {"mode": "mirror"}, "'reflect'"),
        (1, {"mode": "edge", "value": 3}, "needs mode='constant'"),
        (10**9, {}, "limit is 4 GiB"),
    ],
)
def test_refusals(pads, keywords, message):
    with pytest.raises(ValueError, match=message):
        dlref.pad(np.ones((2, 3), np.uint8), pads, **keywords)
