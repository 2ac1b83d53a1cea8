import xml.dom.minidom

import numpy as np
import pytest
from PIL import Image

import dlref
from dlref import explain, viz
from dlref.viz.patches import patches_to_rows
from dlref.viz.windows import sliding

X = np.arange(1, 13, dtype=np.int8).reshape(1, 3, 4, 1)
SCENE = explain(dlref.max_pool2d, X, 2, stride=(1, 2))


def texts(picture):
    return [text.get_text() for axes in picture.axes for text in axes.texts]


@pytest.mark.parametrize(
    "picture",
    [
        lambda: explain(dlref.conv2d, X * 10, np.full((2, 3, 3, 1), -0.123), padding=1).plot(),
        lambda: explain(dlref.pad, X[0, 0, :, 0], 3, mode="wrap").plot(wires="all"),
        lambda: viz.variants({"one": SCENE, "two": SCENE.at(0, 1, 1, 0)}).plot(),
        lambda: patches_to_rows(explain(dlref.im2col, X, 2)),
        lambda: sliding({"ceil": dlref.Window(6, 3, stride=2, padding=1, ceil_mode=True)}),
    ],
)
def test_no_text_is_clipped_or_overlaps_another(picture):
    figure = picture()
    boxes = [t.get_window_extent().padded(-1.5) for t in figure.axes[0].texts if t.get_text()]
    for number, box in enumerate(boxes):
        assert figure.bbox.contains(*box.p0)
        assert figure.bbox.contains(*box.p1)
        assert not box.count_overlaps(boxes[:number])


def test_the_picture_shows_the_selected_output():
    assert "0]" in texts(SCENE.at(0, 1, 1, 0).plot())
    assert SCENE.at(0, 1, 1, 0).plot().image() != SCENE.at(0, 0, 0, 0).plot().image()
    with pytest.raises(ValueError, match=r"from \(0, 0, 0, 0\) to \(0, 1, 1, 0\)"):
        SCENE.at(0, 2, 0, 0)


def test_memory_of_a_reversed_view_with_gaps():
    view = np.arange(12, dtype=np.int16).reshape(3, 4)[::-1, ::2]
    assert "at byte 16 + 2×-8 + 1×4 = 4" in viz.memory(view).step((2, 1)).text


def test_cache_lines_are_counted():
    scene = viz.cache_lines(X, [(0, y, 3, 0) for y in range(3)], line_bytes=8)
    assert scene.title == "3 bytes wanted, 16 fetched in 2 lines"


def test_saves_in_every_format(tmp_path):
    for suffix in "png", "svg", "pdf", "html", "gif":
        SCENE.save(tmp_path / f"pool.{suffix}")
    assert Image.open(tmp_path / "pool.png").width > 800
    assert Image.open(tmp_path / "pool.gif").n_frames == 4
    assert xml.dom.minidom.parse(str(tmp_path / "pool.svg")).documentElement.tagName == "svg"
    assert (tmp_path / "pool.pdf").read_bytes().startswith(b"%PDF")
    assert SCENE._repr_html_() in (tmp_path / "pool.html").read_text(encoding="utf-8")


def test_saving_never_replaces_other_content_unasked(tmp_path):
    path = tmp_path / "mine.svg"
    path.write_text("my work")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        SCENE.save(path)
    assert path.read_text() == "my work"
    SCENE.save(path, overwrite=True)
    SCENE.save(path)  # the same bytes again are no loss
    assert path.read_text(encoding="utf-8").startswith("<?xml")


def test_charts_draw_the_numbers_they_are_given():
    assert [
        bar.get_width() for bar in viz.bars("", {"a": 3, "b": 5}, unit="B").axes[0].patches
    ] == [3, 5]
    line = viz.curves("", [1, 2], {"y": [4, 9]}, xlabel="x", ylabel="y").axes[0].lines[0]
    assert line.get_xydata().tolist() == [[1, 4], [2, 9]]
    shown = viz.images("", {"x": X - 6}).axes[0].images[0]
    np.testing.assert_array_equal(shown.get_array(), X[0, :, :, 0] - 6)
    assert shown.get_clim() == (-6, 6)


def test_listings_and_tables_keep_text_as_text():
    assert "value &lt; 0" in viz.source(dlref.ops.activations.prelu_loops)._repr_html_()
    assert r"\<b\>a\|b" in viz.table(["name"], [["<b>a|b"]]).text


def test_a_photograph_keeps_its_own_range_beside_maps_with_limits():
    pictures = {"photo": np.full((2, 3), 200, np.uint8), "map": np.ones((2, 3))}
    figure = viz.images("", pictures, limits=(-4, 4))
    assert [axes.images[0].get_clim() for axes in figure.axes[:2]] == [(0, 255), (-4, 4)]
