"""Checkers for notebook 25, operands and memory."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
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
    return plan(network, alignment=1)


def collisions(attempt: Callable[..., Any]) -> Verdict:
    """The pairs of operands that are in the same bytes at the same time."""

    def reference(sizes: list[int], lives: list[tuple[int, int]], offsets: list[int]) -> list[Any]:
        taken = [
            set(product(range(first, last + 1), range(offset, offset + size)))
            for size, (first, last), offset in zip(sizes, lives, offsets, strict=True)
        ]
        return [(i, j) for i, j in combinations(range(len(taken)), 2) if taken[i] & taken[j]]

    cases = []
    for graph in GRAPHS:
        right = _planned(*graph)
        lives, count = [tuple(life) for life in right.lifetimes], len(right.offsets)
        for offsets in [0] * count, [4 * (n % 3) for n in range(count)], list(right.offsets):
            cases.append((graph[0], lives, offsets))
    return grade(attempt, reference, cases)


def peak_bytes(attempt: Callable[..., Any]) -> Verdict:
    """The most bytes that are alive at once."""
    return grade(attempt, lambda *graph: _planned(*graph).lower_bound, GRAPHS)
