import numpy as np
import pytest

import dlref
from tests.oracles import METHODS, floats, onnx_op

each_method = pytest.mark.parametrize("method", METHODS)
BOX = {"top": 1, "left": 2, "height": 2, "width": 3}


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_onnx_runtime(seed):
    rng = np.random.default_rng(seed)
    x = floats(rng, *rng.integers(1, [3, 7, 9, 4]))
    top, left = rng.integers(x.shape[1:3])
    bottom, right = rng.integers([top, left], x.shape[1:3]) + 1
    expected = onnx_op("Slice", x, [top, left], [bottom, right], [1, 2])
    box = {"top": top, "left": left, "height": bottom - top, "width": right - left}
    for method in METHODS:
        np.testing.assert_array_equal(dlref.crop(x, **box, method=method), expected, strict=True)


@each_method
@pytest.mark.parametrize("dtype", ["uint8", "int8", "float16", "uint64"])
def test_keeps_the_dtype_of_a_strided_read_only_input(dtype, method):
    x = np.arange(24).astype(dtype).reshape(1, 6, 4, 1).swapaxes(1, 2)
    x.flags.writeable = False
    got = dlref.crop(x, **BOX, method=method)
    assert (got.dtype, got.ravel().tolist()) == (dtype, [9, 13, 17, 10, 14, 18])


@each_method
def test_the_whole_image_is_still_a_copy(method):
    x = np.ones((1, 2, 3, 2))
    got = dlref.crop(x, top=0, left=0, height=2, width=3, method=method)
    assert got.flags.c_contiguous
    assert not np.shares_memory(got, x)


@each_method
def test_an_empty_batch(method):
    assert dlref.crop(np.ones((0, 4, 6, 2)), **BOX, method=method).shape == (0, 2, 3, 2)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"left": 4}, ValueError, r"left \+ width is 7.*at most 6"),  # inside the buffer, though
        ({"top": 3}, ValueError, r"top \+ height is 5.*at most 4"),
        ({"top": -1}, ValueError, "top must be at least 0"),
        ({"left": -1}, ValueError, "left must be at least 0"),
        ({"height": 0}, ValueError, "height must be at least 1"),
        ({"width": 2.0}, TypeError, "width must be an integer"),
        ({"left": np.uint8(200), "width": np.uint8(58)}, ValueError, r"left \+ width is 258"),
    ],
)
def test_a_bad_box_is_refused(change, error, message):
    with pytest.raises(error, match=message):
        dlref.crop(np.ones((1, 4, 6, 1)), **BOX | change)


def test_an_nchw_input_is_recognised():
    with pytest.raises(ValueError, match="NCHW"):
        dlref.crop(np.ones((1, 1, 4, 6)), **BOX)
