"""Checkers for notebook 18, softmax."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample


def log_softmax(attempt: Callable[..., Any]) -> Verdict:
    """The logarithm of softmax along the last axis, finite for any finite scores."""

    def reference(x: Array) -> Array:
        return np.asarray(x - np.logaddexp.reduce(x, axis=-1, keepdims=True))

    rows = [[2, 1, -1], [1000, 999], [0, -800], [[1, 2, 4], [-900, -903, -901]]]
    cases = [(np.array(x, float),) for x in (*rows, sample(1, 3, 3, 3))]
    with np.errstate(all="ignore"):  # an overflow shows in the wrong cells, and needs no warning
        return grade(attempt, reference, cases)


def absorb(attempt: Callable[..., Any]) -> Verdict:
    """One step of a softmax that finds its maximum and its total in the same pass."""

    def summary(scores: list[float]) -> tuple[float, float]:
        largest = max(scores, default=-np.inf)
        return largest, float(np.exp(np.subtract(scores, largest)).sum())

    runs = [[2.0, 1.0], [1.0, 2.0], [0.0, 3.0, 3.0], [-5.0], [1.0, 1000.0], [7.0, 5.0, -900.0]]
    answers = {(*summary(scores[:-1]), scores[-1]): summary(scores) for scores in runs}
    with np.errstate(all="ignore"):
        return grade(attempt, lambda *case: answers[case], answers)
