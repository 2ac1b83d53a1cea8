"""The verdict, the words and the maps of `compare`."""

import io

import numpy as np
import pytest

import dlref
from dlref.verify import assert_matches, compare, matches, read_dump

FORMATS = ["%f", "%.4f", "%g", "%e", "%.4e", "%.9g", "%.2f"]


def floats(*shape, seed=0, scale=1.0, dtype=np.float32):
    return (np.random.default_rng(seed).standard_normal(shape) * scale).astype(dtype)


def printed(x, form, dtype="float32"):
    return read_dump(" ".join(form % value for value in x.ravel()) + "\n", x.shape, dtype=dtype)


@pytest.fixture
def x():
    return np.random.default_rng(1).integers(-100, 100, (1, 6, 7, 4))


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("scale", [0.5, 30, 1e5])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_printed_output_matches_and_one_a_percent_off_does_not(form, scale, dtype):
    right = floats(1, 4, 5, 3, scale=scale)
    assert compare(printed(right, form, dtype), right.astype(dtype))
    for factor in 1.01, 0.99:
        assert not compare(printed(right * factor, form, dtype), right.astype(dtype))


def test_no_print_of_any_size_lets_a_percent_through():
    rng = np.random.default_rng(0)
    for seed in range(400):
        right = floats(rng.integers(1, 9), seed=seed, scale=10 ** rng.uniform(-7, 4))
        form = rng.choice([*FORMATS, "%.1f", "%.3g"])
        got = printed(right * rng.choice([1.01, 0.99]), form)
        assert not compare(got, right), (seed, form)
        assert not matches(got, right)


def test_a_right_print_is_never_called_wrong():
    rng = np.random.default_rng(1)
    for seed in range(400):
        right = floats(rng.integers(1, 9), seed=seed, scale=10 ** rng.uniform(-7, 4))
        got = printed(right, rng.choice(FORMATS))
        comparison = compare(got, right)
        assert not comparison.wrong.any(), seed
        assert matches(got, right) == comparison.matches


def test_one_cell_a_percent_off_is_found():
    right = floats(1, 8, 8, 4)
    got = right.copy()
    got[0, 3, 3, 1] *= 1.01
    assert np.argwhere(compare(printed(got, "%.4f"), right).wrong).tolist() == [[0, 3, 3, 1]]


def test_a_print_that_is_too_coarse_confirms_nothing():
    right = floats(12, scale=1e-5)
    comparison = compare(printed(right, "%.4f"), right)
    assert comparison.too_coarse and not comparison
    assert "Cannot tell" in str(comparison) and "%.9g" in str(comparison)
    assert compare(printed(right, "%g"), right)


def test_another_order_of_summation_is_noise():
    x, w = floats(1, 4608), floats(256, 4608, seed=1)
    one_by_one = np.cumsum(x * w, axis=1, dtype=np.float32)[None, :, -1]
    comparison = compare(one_by_one, dlref.dense(x, w))
    assert comparison and "float noise" in str(comparison)
    assert "5e-05" in comparison.tolerance


def test_magnitude_allows_for_sums_that_cancel():
    right = floats(20, scale=1e-3)
    got = right + floats(20, seed=1, scale=1e-6)
    assert not matches(got, right)
    assert matches(got, right, magnitude=10)
    with pytest.raises(ValueError, match="magnitude must be one number"):
        compare(got, right, magnitude=[1, 2])


def test_a_large_channel_does_not_hide_a_small_one():
    right = floats(50, 3) * np.float32([1e6, 1, 1])
    assert "Only channel 2" in str(compare(right * np.float32([1, 1, 1.01]), right))


@pytest.mark.parametrize(
    ("dtype", "noise", "error"),
    [("float16", 1e-3, 1e-2), ("float32", 1e-6, 1e-3), ("float64", 1e-14, 1e-9)],
)
def test_the_tolerance_suits_the_dtype(dtype, noise, error):
    right = floats(100, dtype=dtype)
    assert compare(right * (1 + noise), right)
    assert not compare(right * (1 + error), right)


def test_integers_are_exact_at_any_size():
    assert "off by one" in str(compare([2**62 + 1], [2**62]))
    assert not compare(np.int32([10**6 + 1]), np.float32([10**6]))
    assert not compare(np.uint8([200]), np.int8([-56]))
    assert compare(np.int8([-3]), np.int64([-3]))


def test_nan_and_infinity_must_be_in_the_same_cells():
    right = np.float32([np.nan, np.inf, -np.inf, 1])
    assert compare(right, right) and matches(right, right)
    assert compare(right[[1, 2, 0, 3]], right).wrong.tolist() == [True, True, True, False]
    assert "NaN or infinite" in str(compare([np.nan, 1.0], [2.0, 1.0]))


@pytest.mark.parametrize(
    ("shape", "words"),
    [((4,), "4 values for 24"), ((24,), "reshape"), ((1, 4, 2, 3), "nchw_to_nhwc"), ((), "1 val")],
)
def test_nothing_is_broadcast(shape, words):
    comparison = compare(np.zeros(shape), np.zeros((1, 2, 3, 4)))
    assert not comparison and words in str(comparison)
    assert words in comparison._repr_html_()
    assert not matches(np.zeros(shape), np.zeros((1, 2, 3, 4)))


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize("shape", [(), (0,), (0, 2, 2, 1), (1,), (1, 1, 1, 1)])
def test_the_smallest_tensors(shape, dtype):
    ones = np.ones(shape, dtype)
    assert "equal" in str(compare(ones, ones))
    assert matches(ones + 2, ones) == (ones.size == 0)
    assert compare(ones + 2, ones)._repr_html_()


@pytest.mark.parametrize(
    ("places", "words"),
    [
        ([np.s_[:, -1], np.s_[:, :, -1]], "border is wrong: the bottom row and the right column."),
        ([np.s_[:, :2]], "Only the border is wrong: the top 2 rows."),
        ([np.s_[:, [0, -1]], np.s_[:, :, [0, -1]]], "top row, the bottom row, the left column and"),
        ([np.s_[..., 2]], "Only channel 2 is wrong."),
        ([np.s_[..., 1:]], "Only channels 1 to 3 are wrong."),
        ([np.s_[:, 3]], "Only row 3 is wrong."),
    ],
)
def test_says_where(x, places, words):
    got = x.copy()
    for place in places:
        got[place] = 120
    assert words in str(compare(got, x))


def test_scattered_errors_are_no_border(x):
    got = x.copy()
    got[0, [0, 2, 3, 5], [1, 3, 2, 6]] += 5
    assert "border" not in str(compare(got, x))
    assert "border" not in str(compare(x + 5, x))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x: x - (x % 2), "off by one, with a bias: always too low"),
        (lambda x: x - np.sign(x), "always too near zero"),
        (lambda x: x + 2 * (x % 2) - 1, "off by one: "),
        (lambda x: x + 7, "is 7 too high"),
        (lambda x: x + np.array([3, -8, 0, 5]), "a constant of its own"),
        (lambda x: x * 2, "2 times the expected"),
        (lambda x: x % 256 + 256 * (x > 50), "is 256 too high"),
        (lambda x: x + 256 * np.sign(x), "multiple of 256"),
        (lambda x: x * 0, "Every wrong value is 0."),
        (lambda x: dlref.nhwc_to_nchw(x).reshape(x.shape), "in another order"),
    ],
)
def test_says_how(x, spoil, words):
    assert words in str(compare(spoil(x), x))


def test_the_assert_form(x):
    assert_matches(x, x)
    with pytest.raises(AssertionError, match="168 of 168 values differ"):
        assert_matches(x + 2, x)


def test_a_small_map_marks_the_wrong_cells(x):
    got = x.copy()
    got[0, 1, 2, 3] += 9
    scene = compare(got, x).scene()
    assert scene.parts[0].tones == {(0, 1, 2, 3): "wrong"}
    assert scene.sources((0, 1, 2, 3)) == {(0, 1, 2, 3)}
    assert "<table" in compare(got, x)._repr_html_()


def test_a_large_map_keeps_a_single_wrong_pixel():
    right = np.zeros((1, 500, 300, 2), np.int8)
    got = right.copy()
    got[0, 499, 1, 1] = -3
    by_pixel, by_channel, *_ = compare(got, right).plot().axes
    assert np.argwhere(by_pixel.images[0].get_array()).tolist() == [[166, 0]]
    assert [bar.get_height() for bar in by_channel.patches] == [0, 1]


@pytest.mark.parametrize("shape", [(300,), (3, 100)])
def test_any_rank_can_be_drawn_even_if_all_is_nan(shape):
    file = io.BytesIO()
    compare(np.full(shape, np.nan), np.ones(shape)).plot().savefig(file, format="png")
    assert file.getvalue().startswith(b"\x89PNG")
