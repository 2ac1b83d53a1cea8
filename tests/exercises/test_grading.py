import numpy as np
import pytest

from dlref.exercises import grade

CASES = [(np.arange(6).reshape(2, 3),), (np.ones((1, 4), int),)]


def in_place(x):
    x *= 2
    return x


@pytest.mark.parametrize(
    ("attempt", "state", "message"),
    [
        (lambda x: None, "open", "Not solved yet"),
        (lambda x: (x * 2).tolist(), "solved", "All 2 cases"),
        (lambda x: x * 2.0, "solved", "All 2 cases"),
        (lambda x: x**2, "wrong", "4 of 6 cells differ. The first is [0, 1]: you have 1"),
        (lambda x: (x * 2).squeeze(), "wrong", "shape (4,), and the answer has shape (1, 4)"),
        (lambda x: x[5], "wrong", "raised IndexError"),
        (lambda x: "six", "wrong", "you returned 'six'"),
        (in_place, "wrong", "changed its input"),
    ],
)
def test_verdicts(attempt, state, message):
    verdict = grade(attempt, lambda x: x * 2, CASES)
    assert (verdict.state, bool(verdict)) == (state, state == "solved")
    assert message in verdict.message
