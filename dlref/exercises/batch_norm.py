"""Checkers for notebook 15, batch norm."""

from collections.abc import Callable
from typing import Any

import numpy as np

from dlref.core.checks import Array
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.batch_norm import batch_norm, fold_batch_norm
from dlref.ops.convolution import conv2d


def fuse_forwards(attempt: Callable[..., Any]) -> Verdict:
    """Weights and a bias that absorb a batch norm placed before the convolution."""

    def reference(w: Array, bias: Array, scale: Array, offset: Array) -> tuple[Array, Array]:
        blank = np.zeros((1, *w.shape[1:]), int)  # the response to nothing is the new bias
        return w * scale, conv2d(batch_norm(blank, scale, offset), w, bias).ravel()

    cases = [
        (sample(*w), sample(w[0], seed=1), sample(w[3], low=2, seed=2), sample(w[3], seed=3))
        for w in [(1, 1, 1, 2), (2, 1, 1, 2), (2, 1, 2, 3), (3, 3, 3, 3)]
    ]
    return grade(attempt, reference, cases)


def find_epsilon(attempt: Callable[..., Any]) -> Verdict:
    """The epsilon with which a float32 scale was folded."""
    layers = [
        ([1, 2], [0.004, 0.002], 1e-3),
        ([1.5, -0.75, 2], [9000, 0.0002, 350], 1e-5),
        ([0.5, 1.25, 1], [0.0001, 70000, 4100], 2e-5),
        ([0, 1.25, -2], [0, 5200, 0.003], 1e-3),
    ]
    cases, epsilons = [], {}
    for gammas, variances, epsilon in layers:
        gamma, variance = np.array(gammas, np.float32), np.array(variances, np.float32)
        scale, _ = fold_batch_norm(gamma, 0 * gamma, 0 * gamma, variance, epsilon=epsilon)
        cases.append((gamma, variance, scale))
        epsilons[scale.tobytes()] = epsilon
    with np.errstate(all="ignore"):
        return grade(attempt, lambda *case: epsilons[case[2].tobytes()], cases, tolerance=1e-7)
