import numpy as np
import pytest

import dlref
from dlref import ConvBN
from dlref.tracing import stages


def positive(*shape):
    """With positive values no ReLU hides an input, so a change to one always shows."""
    return np.random.default_rng(shape).integers(1, 9, shape)


def mobilenet_weights(expand):
    wide = 3 if expand else 2
    first = positive(wide, 1, 1, 2) if expand else None
    return first, positive(wide), positive(1, 2, 3, wide), None, positive(2, 1, 1, wide), [1, 2]


def mobileface_weights(split):
    def stage(weights, channels):
        parts = (weights[:1], weights[1:]) if split and len(weights) > 1 else weights
        return ConvBN(parts, positive(channels), positive(channels))

    shapes = {(3, 1, 1, 2): 3, (1, 2, 3, 3): 3, (2, 1, 1, 3): 2}
    return [stage(positive(*shape), channels) for shape, channels in shapes.items()]


X = positive(1, 3, 5, 2)
CASES = {
    "mobilenet": (dlref.mobilenet_block, mobilenet_weights(True), {"stride": (1, 2)}),
    "no expand": (dlref.mobilenet_block, mobilenet_weights(False), {"padding": "valid"}),
    "mobileface": (dlref.mobileface_block, mobileface_weights(False), {"stride": 2}),
    "split": (dlref.mobileface_block, mobileface_weights(True), {"shortcut": True}),
    # The window lies wholly above its output, so only the shortcut reaches the output's own row.
    "shortcut": (
        dlref.mobileface_block,
        mobileface_weights(False),
        {"shortcut": True, "stride": (2, 1), "padding": ((3, 0), (1, 1))},
    ),
}
each_case = pytest.mark.parametrize(("block", "weights", "keywords"), CASES.values(), ids=CASES)


@each_case
def test_sources_are_the_inputs_that_move_the_output(block, weights, keywords):
    scene, before = dlref.explain(block, X, *weights, **keywords), block(X, *weights, **keywords)
    moved = {index: set() for index in np.ndindex(before.shape)}
    for source in np.ndindex(X.shape):
        changed = X.copy()
        changed[source] += 1
        for index in np.argwhere(block(changed, *weights, **keywords) != before).tolist():
            moved[tuple(index)].add(source)
    assert {index: scene.sources(index) for index in moved} == moved


@each_case
def test_there_is_a_variant_for_each_stage_showing_its_result(block, weights, keywords):
    scene, ran = (run(block, X, *weights, **keywords) for run in (dlref.explain, stages))
    results = {"whole block": block(X, *weights, **keywords)} | {s.name: s.result for s in ran}
    assert list(scene.variants) == list(results)
    for name, variant in scene.variants.items():
        (shown,) = variant.only("out").parts
        np.testing.assert_array_equal(shown.values, results[name], strict=True)
        assert name in scene._repr_html_()


def test_an_input_given_as_lists_is_explained_alike():
    scene = dlref.explain(dlref.mobilenet_block, X.tolist(), *mobilenet_weights(True))
    assert len(scene.sources((0, 0, 2, 1))) == 2 * 3 * 2
    assert "12 cells of x" in scene.step((0, 0, 2, 1)).text


def test_a_block_whose_middle_is_too_large_names_the_stage():
    weights = np.ones((90, 1, 1, 2)), None, np.ones((1, 3, 3, 90)), None, np.ones((2, 1, 1, 90))
    with pytest.raises(ValueError, match="expand result is too large to draw"):
        dlref.explain(dlref.mobilenet_block, X, *weights, None)
