import numpy as np

import dlref
from dlref.viz import Grid
from dlref.viz.products import filters_to_rows, row_products


def test_a_shared_axis_gives_one_product_for_each_of_its_positions():
    rng = np.random.default_rng(0)
    patches, rows = (
        rng.integers(-128, 128, (2, 3, 4), np.int8),
        rng.integers(-128, 128, (2, 4), np.int8),
    )
    left, right = Grid("p", patches, axes=("c", "pixel", "tap")), Grid("r", rows, axes=("c", "tap"))
    scene = row_products("", left, right, ("c", "pixel"))
    assert np.array_equal(scene.parts[2].values, np.einsum("cpt,ct->cp", patches, rows, dtype=int))
    assert scene.sources((1, 2)) == {(1, 2, tap) for tap in range(4)}


def test_each_weight_and_bias_is_drawn_twice_and_each_line_wired_once():
    w = np.arange(12, dtype=np.float32).reshape(1, 2, 3, 2)
    (axes,) = filters_to_rows(
        dlref.explain(dlref.depthwise_weights_matrix, w, np.float32([12, 13]))
    ).axes
    numbers = [int(text.get_text()) for text in axes.texts if text.get_text().isdigit()]
    assert sorted(numbers) == sorted([*range(14)] * 2)
    assert len(axes.patches) == 2 * (2 + 1)
