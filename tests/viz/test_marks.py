import pytest

from dlref.viz.marks import marked


def test_only_the_chosen_cells_are_coloured():
    grid = marked("d", [[4, 9], [6, 9]], [[True, False], [True, False]], "weights")
    assert grid.tones == {(0, 0): "weights", (1, 0): "weights"}


def test_a_mask_of_another_shape_is_refused():
    with pytest.raises(ValueError, match=r"where has shape \(2,\), but d has shape \(1, 2\)"):
        marked("d", [[4, 9]], [True, False])
