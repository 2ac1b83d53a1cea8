import numpy as np
import pytest

from dlref.viz.multiples import functions, histograms, stages


def test_histograms_share_their_scales_and_place_each_channel():
    x = np.random.default_rng(0).normal([-3, 2], 0.3, (4000, 2))
    picture = histograms("Shifted", {"before": x, "after": x + 4})
    centres = []
    for axes in picture.axes:
        for outline in axes.patches[1::2]:
            shares, edges, _ = outline.get_data()
            assert 98 < shares.sum() < 100.001
            centres.append(np.average((edges[1:] + edges[:-1]) / 2, weights=shares))
    np.testing.assert_allclose(centres, [-3, 2, 1, 6], atol=0.05)
    assert len({(axes.get_xlim(), axes.get_ylim()) for axes in picture.axes}) == 1


def test_functions_draws_a_named_curve_for_each_channel():
    x = np.arange(4)
    picture = functions("Lines", x, {"one": 5 * x, "two": np.stack([x, -x], axis=-1)})
    curves = [line.get_ydata().tolist() for axes in picture.axes for line in axes.lines[2:]]
    assert curves == [[0, 5, 10, 15], [0, 1, 2, 3], [0, -1, -2, -3]]
    assert [text.get_text() for text in picture.legends[0].texts] == ["channel 0", "channel 1"]


def test_stages_lights_the_largest_bar():
    (axes,) = stages("Scores", ["a", "b", "c"], {"logits": [1, 2.5, -3]}).axes
    first, largest, last = (bar.get_facecolor() for bar in axes.patches)
    assert first == last != largest
    assert [text.get_text() for text in axes.texts] == ["1", "2.5", "-3"]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [({}, "is empty"), ({"y": [1, np.nan]}, "finite values"), ({"y": [1]}, "has 2 points")],
)
def test_what_cannot_be_drawn_is_refused(arrays, message):
    with pytest.raises(ValueError, match=message):
        functions("Bad", [0, 1], arrays)
