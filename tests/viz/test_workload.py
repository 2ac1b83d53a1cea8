from dlref.viz.workload import workload


def test_the_panels_show_work_traffic_and_their_ratio():
    picture = workload("", {"a": (8_000_000, 2_000), "b": (1_000_000, 4_000)})
    lengths = [[bar.get_width() for bar in axes.patches] for axes in picture.axes]
    assert lengths == [[8, 1], [0.002, 0.004], [4000, 250]]
