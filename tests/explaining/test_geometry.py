import numpy as np
import pytest

import dlref
from tests.calls import valid_calls

WINDOW = {"stride": (2, 3), "padding": ((1, 0), (2, 1)), "dilation": (1, 2), "ceil_mode": True}


def test_a_window_covers_what_a_pool_reads():
    window = dlref.explain(dlref.Window, (6, 7), (2, 3), **WINDOW)
    pool = dlref.explain(dlref.max_pool2d, np.zeros((1, 6, 7, 1)), (2, 3), **WINDOW)
    assert len(window.steps) == len(pool.steps)
    for _, index in (step.cell for step in window.steps):
        assert window.sources(index) == {at[1:3] for at in pool.sources((0, *index, 0))}


def test_aligned_zeros_gives_each_address():
    scene = dlref.explain(dlref.aligned_zeros, (2, 3), dtype="int16", alignment=32)
    assert "out[1, 1] is at a multiple of 32, plus 8" in scene.step((1, 1)).text


def test_a_huge_window_is_refused():
    with pytest.raises(ValueError, match="too large to draw"):
        dlref.explain(dlref.Window, 10**6, 3)


@pytest.mark.parametrize("name", valid_calls())
def test_every_public_call_can_be_explained(name):
    scene = dlref.explain(getattr(dlref, name), **valid_calls()[name])
    assert (scene.steps or scene.variants) and "<td" in scene._repr_html_()
