"""Checkers for notebook 16, activations."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.activations import prelu
from dlref.ops.pooling import max_pool2d

Layers = list[tuple[str, list[str]]]


def can_pool_first(attempt: Callable[..., Any]) -> Verdict:
    """The channels in which PReLU and max pooling may change places."""

    def reference(alpha: Array) -> Array:
        x = sample(1, 2, 200, 1).repeat(len(alpha), axis=3)
        agree = prelu(max_pool2d(x, 2), alpha) == max_pool2d(prelu(x, alpha), 2)
        return np.asarray(agree.all(axis=(0, 1, 2)))

    slopes = [[0.25, -0.5], [0.5, 0.0, -1.0], [1.0, 3.0, -0.125, -2.0]]
    return grade(attempt, reference, [(np.array(alpha),) for alpha in slopes])


def in_place(attempt: Callable[..., Any]) -> Verdict:
    """Which layers may write over their first input."""

    def reference(layers: Layers, results: list[str]) -> list[bool]:
        last_use = {name: count for count, (_, inputs) in enumerate(layers) for name in inputs}
        last_use |= dict.fromkeys(results, len(layers))
        return [last_use[inputs[0]] == count for count, (_, inputs) in enumerate(layers)]

    chain = [("a", ["x"]), ("b", ["a"])]
    cases = [
        (chain, ["b"]),
        ([("a", ["x"]), ("b", ["x", "a"])], ["b"]),
        ([*chain, ("c", ["b"]), ("d", ["c", "x"])], ["d"]),
        (chain, ["a", "b"]),
        ([("a", ["x"]), ("b", ["x"]), ("c", ["a", "a"]), ("d", ["b", "c"])], ["d"]),
    ]
    return grade(attempt, reference, cases)
