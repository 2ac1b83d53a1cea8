"""A learner's own function, in the styles that learners write."""

import numpy as np
import pytest
from scipy import signal

from dlref import explain

IMAGE = np.arange(20).reshape(4, 5)
SOBEL = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
WINDOW = {(y, x) for y in (1, 2, 3) for x in (1, 2, 3)}


def loops(image, weights):
    out = np.zeros((2, 3))
    for y, x in np.ndindex(out.shape):
        out[y, x] = float((image[y : y + 3, x : x + 3] * weights).sum())
    return out


def lists(image, weights):
    assert isinstance(image, list)
    return [
        [max(v for row in image[y : y + 3] for v in row[x : x + 3]) for x in range(3)]
        for y in range(2)
    ]


def in_place(image, weights):
    image *= 2
    weights += 1
    return loops(image, weights)


STYLES = {
    "zero weights": (loops, IMAGE),
    "saturated": (lambda image, weights: np.clip(loops(image, weights) + 3, 0, 6), IMAGE * 50),
    "dead ReLU": (lambda image, weights: np.maximum(loops(image, weights) - 9, 0), -IMAGE),
    "FFT noise": (lambda image, weights: signal.fftconvolve(image, weights, "valid"), IMAGE / 7),
    "maximum of lists": (lists, IMAGE.tolist()),
    "in place": (in_place, IMAGE),
    "uint8": (loops, IMAGE.astype(np.uint8)),
}


@pytest.mark.parametrize(("function", "image"), STYLES.values(), ids=STYLES)
def test_finds_the_whole_window_and_nothing_else(function, image):
    before, weights = np.array(image), SOBEL.copy()
    assert explain(function, image, weights).sources((1, 1)) == WINDOW
    np.testing.assert_array_equal(image, before)
    np.testing.assert_array_equal(weights, SOBEL)


def test_weights_are_lit_too_and_index_arrays_are_left_alone():
    reads = explain(loops, IMAGE, SOBEL).step((0, 0)).reads
    assert sum(name == "weights" for name, _ in reads) == 9
    assert explain(np.take, np.arange(5), np.array([3, 0])).sources(1) == {(0,)}


def test_a_random_function_and_a_stub_are_refused():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="different results"):
        explain(lambda x: x + rng.random(), IMAGE)
    with pytest.raises(TypeError, match="returned None"):
        explain(lambda x: None, IMAGE)
