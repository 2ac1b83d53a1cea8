import itertools

import pytest

from dlref import Window


def test_sizes_and_real_taps_match_a_walk_along_the_row():
    ranges = range(1, 8), range(1, 4), range(1, 4), (1, 2), range(3), range(3)
    for size, kernel, stride, dilation, before, after in itertools.product(*ranges):
        span = (kernel - 1) * dilation + 1
        starts = range(-before, size + after - span + 1, stride)
        keywords = {"stride": stride, "dilation": dilation, "padding": (0, (before, after))}
        if not starts:
            with pytest.raises(ValueError, match="kernel spans"):
                Window((1, size), (1, kernel), **keywords)
            continue
        window = Window((1, size), (1, kernel), **keywords)
        taps = [sum(0 <= at < size for at in range(s, s + span, dilation)) for s in starts]
        assert window.output == (1, len(starts))
        assert window.real_taps(1).tolist() == taps


@pytest.mark.parametrize(
    ("padding", "pads"),
    [
        ("Same", ((1, 1), (0, 1))),
        ("same_upper", ((1, 1), (0, 1))),
        ("SAME_LOWER", ((1, 1), (1, 0))),
        (2, ((2, 2), (2, 2))),
        ((1, 2), ((1, 1), (2, 2))),
        (((0, 1), (2, 3)), ((0, 1), (2, 3))),
    ],
)
def test_padding_forms(padding, pads):
    assert Window((5, 6), 3, stride=2, padding=padding).pads == pads


def test_ceil_mode_drops_a_window_that_starts_in_the_padding():
    assert Window(5, 2, stride=2, ceil_mode=True).output == (3, 3)
    assert Window(5, 2, stride=2, padding=1, ceil_mode=True).output == (3, 3)


def test_four_loose_pads_are_refused_since_libraries_order_them_differently():
    with pytest.raises(ValueError, match=r"\(\(top, bottom\), \(left, right\)\)"):
        Window(5, 3, padding=(0, 1, 0, 1))
