import numpy as np
import pytest

from dlref.viz.broadcast import stretched


@pytest.mark.parametrize("shape", [(), (4,), (2, 1, 4), (2, 3, 1), (2, 3, 4)])
def test_the_solid_cells_are_the_operand_and_the_rest_are_dashed(shape):
    operand = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    grid = stretched("b", operand, (2, 3, 4))
    solid = [value for at, value in np.ndenumerate(grid.values) if grid.tones[at] != "padding"]
    assert solid == operand.ravel().tolist()
    assert grid.values.shape == (2, 3, 4)
