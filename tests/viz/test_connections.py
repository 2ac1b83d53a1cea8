import numpy as np

from dlref.viz.connections import connections


def test_a_wire_joins_each_connected_pair_and_no_other():
    (axes,) = connections("", {"crossed": np.array([[0, 0, 1], [-2, 0, 0], [0, 0, 0]])}).axes
    across = [wire.get_path().vertices[[0, -1], 0] for wire in axes.patches]
    (first, last), (middle, back) = across
    assert first == back < middle < last
