import numpy as np
import pytest

import dlref
from dlref.viz.runs import copied, joined, wired_memory


def test_a_copy_lights_its_cells_and_counts_runs_in_bytes():
    x = np.arange(12, dtype=np.int16).reshape(3, 4) * 10
    scene = copied("Too wide", x, np.array([[3, 4], [7, 8]]))
    assert [index for _, index in scene.steps[0].reads] == [(0, 3), (1, 0), (1, 3), (2, 0)]
    assert scene.steps[0].text == "2 runs: bytes 6–9, 14–17"
    assert scene.parts[1].values.tolist() == [[30, 40], [70, 80]]


@pytest.mark.parametrize("along", "nhwc")
def test_each_wire_of_a_join_starts_at_the_value_it_ends_at(along):
    a = np.arange(24, dtype=np.int8).reshape(2, 2, 3, 2)
    scene = joined({"a": a, "b": a + 24}, "nhwc", along)
    inputs, out = (strip.grid for strip in scene.parts)
    assert np.array_equal(out.values, np.concatenate([a, a + 24], "nhwc".index(along)))
    for index, value in np.ndenumerate(out.values):
        (source,) = scene.sources(index)
        assert (inputs.values[source], inputs.tones[source]) == (value, out.tones[index])
    assert len(set(scene.parts[0].addresses.tolist())) == 48


def test_wired_memory_has_a_wire_for_each_copied_cell():
    picture = wired_memory(dlref.explain(dlref.im2col, np.ones((1, 1, 4, 1), np.int8), (1, 2)))
    assert len(picture.axes[0].patches) == 6
