"""Checkers for notebook 06, concat and split."""

from collections.abc import Callable
from typing import Any

from dlref.core.checks import Array, Shape
from dlref.exercises.grading import Verdict, grade, sample
from dlref.ops.concat import concat


def join_buffers(attempt: Callable[..., Any]) -> Verdict:
    """A concatenation of two flat buffers along any axis."""

    def reference(a: Array, a_shape: Shape, b: Array, b_shape: Shape, axis: int) -> Array:
        return concat([a.reshape(a_shape), b.reshape(b_shape)], axis=axis).ravel()

    shapes = [
        ((2, 2), (1, 2), 0),
        ((3, 2), (3, 1), 1),
        ((1, 2, 3, 2), (1, 2, 3, 3), 3),
        ((1, 2, 2, 3), (1, 1, 2, 3), 1),
        ((2, 1, 2, 3), (2, 2, 2, 3), 1),
        ((2, 3, 1, 2), (2, 3, 2, 2), 2),
    ]
    cases = [
        (sample(*a, low=1).ravel(), a, sample(*b, high=-1).ravel(), b, axis)
        for a, b, axis in shapes
    ]
    return grade(attempt, reference, cases)


def find_channel(attempt: Callable[..., Any]) -> Verdict:
    """The piece, and the channel of that piece, behind one channel of a concatenation."""

    def reference(channel: int, sizes: list[int]) -> Shape:
        return [(piece, own) for piece, size in enumerate(sizes) for own in range(size)][channel]

    layouts = [[2, 1], [3, 1, 2], [4], [1, 0, 0, 2], [0, 2]]
    return grade(attempt, reference, [(c, sizes) for sizes in layouts for c in range(sum(sizes))])
