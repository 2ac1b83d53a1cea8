"""A large call needs its input and output, one working copy of each, and 32 MB."""

import tracemalloc
from functools import partial

import numpy as np
import pytest

import dlref

SCALING = {"multiplier": 2**30, "right_shift": 8, "padding": "same"}
BLUR = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1])
ONES = partial(np.ones, dtype=np.int8)
CALLS = [
    (dlref.conv2d, (1, 560, 448, 16), "float32", np.ones((16, 3, 3, 16), np.float32), {}),
    (dlref.conv2d, (1, 3, 300_000, 8), "float32", np.ones((4, 3, 3, 8), np.float32), {}),
    (dlref.conv2d, (1, 1080, 1920, 3), "uint8", np.ones((2, 7, 7, 3), np.float32), {"stride": 2}),
    (dlref.conv2d, (1, 560, 448, 16), "int8", ONES((16, 3, 3, 16)), {"padding": "same"}),
    (dlref.depthwise_conv2d, (1, 560, 448, 32), "float32", ONES((1, 5, 5, 32)), {"stride": 2}),
    (dlref.quantized_conv2d, (1, 560, 448, 32), "int8", ONES((32, 3, 3, 32)), SCALING),
    (dlref.quantized_depthwise_conv2d, (1, 1120, 448, 32), "int8", ONES((1, 3, 3, 32)), SCALING),
    (dlref.filter2d, (4320, 4800), "uint8", BLUR, {}),
    (dlref.filter2d, (10800, 1920), "uint8", [[99, 99, 99]], {}),
    (dlref.filter2d, (2160, 3840, 3), "uint8", np.eye(9, dtype=int), {}),
]


@pytest.mark.parametrize(("function", "shape", "dtype", "weights", "options"), CALLS)
def test_peak_memory(function, shape, dtype, weights, options):
    x = np.ones(shape, dtype)
    tracemalloc.start()
    try:
        out = function(x, weights, **options)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    # A quantised layer's copies are wider: the input less its zero point, and the accumulators.
    copies = 2 * x.size + 4 * out.size if "multiplier" in options else x.nbytes + out.nbytes
    assert out.nbytes <= peak <= out.nbytes + copies + 32e6
