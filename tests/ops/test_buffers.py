import struct

import numpy as np
import pytest

import dlref
from tests.oracles import METHODS


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("last_gap", [b"", b"\xff" * 4])
@pytest.mark.parametrize("order", "<>")
def test_skips_the_gap_after_each_row(order, last_gap, method):
    rows = [struct.pack(order + "6h", *range(start, start + 6)) for start in (-3, 3)]
    raw = (b"\xff" * 4).join(rows) + last_gap
    got = dlref.from_buffer(raw, (1, 2, 3, 2), dtype=order + "i2", row_pitch=16, method=method)
    expected = np.arange(-3, 9, dtype=np.int16).reshape(1, 2, 3, 2)
    np.testing.assert_array_equal(got, expected, strict=True)


def test_the_result_is_a_writable_copy():
    raw = bytearray([1, 2, 3, 4])
    dlref.from_buffer(raw, (2, 2), dtype="uint8")[0, 0] = 9
    assert raw == bytearray([1, 2, 3, 4])


@pytest.mark.parametrize(
    ("size", "pitch", "message"),
    [(10, None, "needs 12"), (16, None, "row_pitch=8"), (12, 4, "at least 6"), (14, 7, "multiple")],
)
def test_a_size_that_does_not_fit_is_refused(size, pitch, message):
    with pytest.raises(ValueError, match=message):
        dlref.from_buffer(bytes(size), (2, 3), dtype="int16", row_pitch=pitch)


@pytest.mark.parametrize("alignment", [1, 16, 64, 4096])
def test_aligned_zeros(alignment):
    arrays = [
        dlref.aligned_zeros((n, 3), dtype="float32", alignment=alignment) for n in range(1, 9)
    ]
    for array in arrays:
        assert array.ctypes.data % alignment == 0
        assert array.dtype == np.float32
        assert array.flags.writeable
        assert not array.any()


def test_alignment_is_a_power_of_two():
    with pytest.raises(ValueError, match="power of two"):
        dlref.aligned_zeros(4, dtype="int8", alignment=24)


@pytest.mark.parametrize("dtype", ["uint8", ">f4"])
def test_the_dtype_is_the_object_that_old_matplotlib_expects(dtype):
    assert dlref.from_buffer(bytes(4), (4 // np.dtype(dtype).itemsize,), dtype=dtype).dtype is (
        np.dtype(np.dtype(dtype).name)
    )
