import numpy as np
import pytest

import dlref
from dlref.viz import palette
from dlref.viz.pooling import fills, winners

X = (np.arange(1, 16) * 7 % 16).reshape(1, 3, 5, 1)


@pytest.mark.parametrize("keywords", [{}, {"ceil_mode": True}, {"padding": 1}])
def test_each_output_has_a_marked_winner_even_if_unopposed(keywords):
    colours = fills(dlref.explain(dlref.max_pool2d, X, 2, **keywords))
    won = [
        X[0, y, x, 0] for (y, x), fill in colours.items() if fill == palette.shades("output").lit
    ]
    assert sorted(won) == sorted(dlref.max_pool2d(X, 2, **keywords).ravel())


def test_cells_that_no_window_reads_are_drawn_without_colour():
    scene = dlref.explain(dlref.max_pool2d, X, 2)
    assert set(fills(scene)) == set(np.ndindex(2, 4))
    (axes,) = winners({"floor": scene}).axes
    assert {"floor", *map(str, X.ravel())} <= {text.get_text() for text in axes.texts}


@pytest.mark.parametrize(
    ("pool", "x", "message"),
    [
        (dlref.max_pool2d, X.repeat(2, axis=3), "one channel of one image"),
        (dlref.avg_pool2d, X, "max_pool2d, not avg_pool2d"),
    ],
)
def test_other_scenes_are_refused(pool, x, message):
    with pytest.raises(ValueError, match=message):
        winners({"pool": dlref.explain(pool, x, 2)})
