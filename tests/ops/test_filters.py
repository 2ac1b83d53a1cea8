import numpy as np
import pytest
from scipy import ndimage

import dlref
from dlref.ops import filters
from tests.exact import any_of, assert_same
from tests.oracles import METHODS

each_border = pytest.mark.parametrize("border", filters.BORDERS)
BLUR, SOBEL = np.outer([1, 2, 1], [1, 2, 1]), np.outer([1, 2, 1], [-1, 0, 1])


def scipy_sums(image, matrix, border, value=0):
    weights = matrix if image.ndim == 2 else matrix[:, :, None]
    mode = "nearest" if border == "replicate" else "constant"
    sums = ndimage.correlate(image.astype(np.int32), weights, mode=mode, cval=value)
    top, left = np.array(matrix.shape) // 2 * (border == "undefined")
    return sums[top : len(sums) - top, left : sums.shape[1] - left]


def random_matrix(rng, shape, separable, reach=9):
    low = rng.choice([-reach, 0])
    if separable:
        return np.outer(*(rng.integers(low, reach, side) for side in shape))
    return rng.integers(low, reach, shape)


@each_border
@pytest.mark.parametrize("seed", range(40))
def test_agrees_with_scipy(seed, border):
    rng = np.random.default_rng(seed)
    matrix = random_matrix(rng, rng.choice([1, 3, 5, 7, 9], 2), separable=seed % 2)
    size = rng.integers(1, 7, 2) + (np.array(matrix.shape) - 1) * (border == "undefined")
    image = any_of(rng, np.uint8, *size, *[(), (1,), (3,)][seed % 3])
    scale, dtype = int(rng.integers(0, 40)), rng.choice(filters.RESULT_DTYPES)
    quotients = np.trunc(scipy_sums(image, matrix, border, 77) / (scale or abs(matrix.sum()) or 1))
    expected = quotients.clip(np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    options = {"scale": scale, "border": border, "border_value": 77, "dtype": dtype}
    for method in METHODS:
        assert_same(dlref.filter2d(image, matrix, method=method, **options), expected)


@each_border
@pytest.mark.parametrize("separable", [False, True])
@pytest.mark.parametrize(
    ("shape", "sides"),
    [((403, 701), (9, 7)), ((331, 450, 3), (3, 5)), ((5, 140_001), (3, 3)), ((50_001, 5), (5, 3))],
)
def test_images_that_take_several_bands(shape, sides, separable, border):
    rng = np.random.default_rng(1)
    image, matrix = any_of(rng, np.uint8, *shape), random_matrix(rng, sides, separable)
    got = dlref.filter2d(image, matrix, scale=1, border=border, border_value=9, dtype="int32")
    assert_same(got, scipy_sums(image, matrix, border, 9))


@pytest.mark.parametrize("separable", [False, True])
def test_sums_beyond_float32_are_exact(separable):
    rng = np.random.default_rng(2)
    image = any_of(rng, np.uint8, 20, 30)
    matrix = random_matrix(rng, (9, 9), separable, reach=181 if separable else 32767)
    expected = scipy_sums(image, matrix, "replicate")
    assert np.abs(expected).max() > 2**24
    assert_same(dlref.filter2d(image, matrix, scale=1), expected)


@pytest.mark.parametrize("row", [[1, 255, 1], [-128, 0, 128], [2**31 // 255]])
@pytest.mark.parametrize("scale", [1, 3, 255, 257, 32768, 65535, 65536, 2**32 - 1])
def test_sums_at_the_ends_of_the_accumulator(row, scale):
    image, matrix = np.uint8([[0, 0, 255, 255, 255, 254, 0, 0]]), np.array([row])
    expected = np.int32(scipy_sums(image, matrix, "replicate") / scale)
    for method in METHODS:
        assert_same(dlref.filter2d(image, matrix, scale=scale, dtype="i4", method=method), expected)


def test_two_passes_are_taken_only_for_a_separable_matrix(monkeypatch):
    calls, two_passes = [], filters.two_passes
    monkeypatch.setattr(filters, "two_passes", lambda *a: calls.append(a) or two_passes(*a))
    image, box = np.zeros((20, 30), np.uint8), np.ones((9, 9), int)
    dlref.filter2d(image, box + np.eye(9, dtype=int))
    assert not calls
    dlref.filter2d(image, box)
    assert calls


def test_the_default_dtype_loses_nothing():
    image = np.uint8([[0, 255, 255, 0]])
    assert_same(dlref.filter2d(image, BLUR), np.uint8([[63, 191, 191, 63]]))
    assert_same(dlref.filter2d(image, SOBEL), np.int16([[1020, 1020, -1020, -1020]]))
    assert_same(dlref.filter2d(image, [[200]], scale=1), np.int32([[0, 51000, 51000, 0]]))


@pytest.mark.parametrize(("pixel", "total", "arm"), [(1, 41, 0), (255, 159, 254), (255, 16, 255)])
def test_the_float_reciprocal_can_fall_short(pixel, total, arm):
    assert dlref.filter2d([[pixel]], [[total]]) == pixel
    assert dlref.filter2d([[pixel]], [[total]], division="float_reciprocal") == arm


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"matrix": np.ones((3, 4), int)}, ValueError, r"odd sides.*\(3, 4\)"),
        ({"matrix": BLUR / 16}, TypeError, "integers over a scale"),
        ({"matrix": [1, 2, 1]}, ValueError, "matrix must have 2 axes"),
        ({"image": [[0.5]]}, TypeError, "image must hold integers"),
        ({"image": [[256]]}, OverflowError, "image reaches 256"),
        ({"image": [1, 2]}, ValueError, r"\(h, w\)"),
        ({"scale": -1}, ValueError, "scale must be at least 0"),
        ({"border": "reflect"}, ValueError, "replicate"),
        ({"border": "undefined"}, ValueError, r"\(3, 3\)"),
        ({"border_value": 256}, ValueError, "border_value"),
        ({"dtype": "float32"}, TypeError, "dtype must be one of"),
    ],
)
def test_refusals(change, error, message):
    with pytest.raises(error, match=message):
        dlref.filter2d(**{"image": [[1, 2]], "matrix": BLUR} | change)


@pytest.mark.parametrize("method", ["fast", "loops"])
@pytest.mark.parametrize("border", ["replicate", "constant", "undefined"])
def test_strips_leave_no_seam(border, method, monkeypatch):
    rng = np.random.default_rng(3)
    image, matrix = rng.integers(0, 256, (17, 6, 2), np.uint8), rng.integers(-4, 9, (5, 3))
    options = {"border": border, "border_value": 9, "method": method}
    whole = dlref.filter2d(image, matrix, **options)
    monkeypatch.setattr("dlref.ops.filters.STRIP_CELLS", 1)
    np.testing.assert_array_equal(dlref.filter2d(image, matrix, **options), whole)
