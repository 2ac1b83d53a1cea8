"""Checkers for notebook 25, operands and memory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from dlref.exercises.grading import Verdict, grade
from dlref.net import Network, Plan, plan

Reads = Sequence[Sequence[int]]
# (each operand's size, what each layer reads, the outputs). Layer k writes operand k + 1.
GRAPHS = [
    ([4, 8, 2], [[0], [1]], [2]),
    ([4, 8, 16, 8, 2], [[0], [1], [2], [3, 1]], [4]),
    ([2, 8, 16, 16], [[0], [1], [2]], [1, 3]),
    ([8, 8, 4, 12], [[0], [1, 1], [2]], [3]),
    ([6, 4, 10, 4, 12, 2], [[0], [0], [1, 2], [3], [4, 0]], [5]),
]


def _planned(sizes: Sequence[int], reads: Reads, outputs: Sequence[int]) -> Plan:
    network = Network()
    network.input("0", sizes[:1], np.uint8)
    for step, indexes in enumerate(reads, 1):
        inputs = [network.operands[index] for index in indexes]
        network.layer(str(step), lambda _, size: np.zeros(size, np.uint8), inputs, sizes[step])
    network.output(*(network.operands[index] for index in outputs))
    return plan(network)


def may_overwrite(attempt: Callable[..., Any]) -> Verdict:
    """Whether a layer may write its result over its first input."""

    def reference(reads: Reads, outputs: Sequence[int], step: int) -> bool:
        lifetime = _planned([1] * (len(reads) + 1), reads, outputs).lifetimes[reads[step][0]]
        return lifetime.last == step and reads[step][0] not in outputs

    graphs = [graph[1:] for graph in GRAPHS] + [([[0], [1]], [1, 2])]
    cases = [(reads, outputs, step) for reads, outputs in graphs for step in range(len(reads))]
    return grade(attempt, reference, cases)


def peak_bytes(attempt: Callable[..., Any]) -> Verdict:
    """The most bytes that are alive at once."""
    return grade(attempt, lambda *graph: _planned(*graph).lower_bound, GRAPHS)
