import numpy as np
import pytest

from dlref.viz.volumes import volumes


def chain(*shapes):
    tensors = [(f"t{n}", np.zeros((1, *shape), np.int8)) for n, shape in enumerate(shapes)]
    return volumes("A chain", tensors, ["step"] * (len(shapes) - 1), shortcut="around")


def test_tensors_share_one_scale_and_state_their_bytes():
    (axes,) = chain((8, 6, 4), (4, 3, 24)).axes
    first, second = (np.ptp(face.get_xy(), axis=0) for face in axes.patches[::3])
    np.testing.assert_allclose(second / first, [6, 0.5])
    assert {"8×6×4", "192 bytes", "288 bytes"} <= {text.get_text() for text in axes.texts}


@pytest.mark.parametrize("shapes", [[(1, 1, 900), (300, 2, 1)], [(9, 7, 50)] * 12])
def test_every_face_is_on_the_page(shapes):
    (axes,) = chain(*shapes).axes
    corners = np.concatenate([face.get_xy() for face in axes.patches])
    for values, (low, high) in zip(corners.T, (axes.get_xlim(), axes.get_ylim()), strict=True):
        assert low < values.min() < values.max() < high


def test_a_missing_step_is_refused():
    with pytest.raises(ValueError, match="one step between each pair"):
        volumes("A chain", [("x", np.zeros((1, 1, 1, 1)))] * 2, [])
