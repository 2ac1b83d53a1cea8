"""The formulas are written by hand, so each is evaluated and compared with the kernel's result."""

import math

import numpy as np
import pytest

import dlref
from dlref import explain
from dlref.explaining.formulas import FORMULAS
from dlref.viz import Grid

X = (np.arange(24) * 5 % 24 - 11).reshape(1, 2, 4, 3)
SCALE, OFFSET = [2, -3, 0.5], [7, 1, -4]
CALLS = [
    (dlref.relu, (X,), {}),
    (dlref.relu, (-3,), {}),
    (dlref.relu_clip, (X, 6), {}),
    (dlref.relu_clip, (X, np.array(2.5)), {}),
    (dlref.leaky_relu, (X, 0.25), {}),
    (dlref.leaky_relu, (X, np.array(0.25)), {}),
    (dlref.add, (X, X[:, ::-1]), {}),
    (dlref.add, (OFFSET, X), {}),
    (dlref.multiply, (X, X[0, :, :, :1]), {}),
    (dlref.multiply, (X, 0.5), {}),
    (dlref.fold_batch_norm, ([6, -2], [1, 5], [2, -6], [3, 15]), {"epsilon": 1}),
    (dlref.fuse_batch_norm, (X.reshape(3, 2, 2, 2), [1, 2, 3], SCALE, OFFSET), {}),
    (dlref.fuse_batch_norm, (X, None, SCALE, OFFSET), {}),
    (dlref.fuse_batch_norm, (X.reshape(3, 8), None, SCALE, OFFSET), {}),
]


def test_every_formula_is_tried():
    assert {call[0] for call in CALLS} == set(FORMULAS)


@pytest.mark.parametrize(("function", "args", "kwargs"), CALLS)
def test_the_written_arithmetic_gives_the_result_from_the_lit_cells(function, args, kwargs):
    scene, result = explain(function, *args, **kwargs), function(*args, **kwargs)
    results = result if isinstance(result, tuple) else (result,)
    values = np.concatenate([part.ravel() for part in results])
    grids = {part.name: part.values for part in scene.parts if isinstance(part, Grid)}
    for step, value in zip(scene.steps, values, strict=True):
        _, formula, shown = step.text.splitlines()[0].split(" = ")
        assert eval(formula.replace("×", "*"), {"sqrt": math.sqrt}) == float(shown) == value
        coloured = [float(text) for text, tone in step.lines[0] if tone not in ("", "output")]
        assert sorted(coloured) == sorted(grids[name][at] for name, at in step.reads)


def test_two_branches_are_both_shown_in_memory_and_neither_is_called_weights():
    scene = explain(dlref.add, X.astype(np.int8), np.int16(OFFSET))
    assert scene.step((0, 1, 0, 2)).text.endswith("reads byte 14 of a; reads bytes 4–5 of b")
    assert scene.sources((0, 1, 0, 2)) == {(0, 1, 0, 2)}
    (b,) = scene.only("b").parts
    assert (b.axes, b.role) == (("c",), "intermediate")


def test_explaining_a_call_with_out_overwrites_nothing():
    x = np.int8([-1, 2])
    assert explain(dlref.relu, x, out=x).step(0).text.startswith("out[0] = max(-1, 0) = 0")
    assert x.tolist() == [-1, 2]


def test_a_large_second_operand_is_refused():
    with pytest.raises(ValueError, match="b is too large to draw"):
        explain(dlref.add, 1, [1] * 2000)
