"""Time several ways of doing one job, in turns, after checking that they agree."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

Run = Callable[[], Any]
ROUNDS, SECONDS_PER_TURN = 4, 0.03


@dataclass
class Peer:
    """Another library's way. `to_ours` converts its result for the check, outside the timing."""

    run: Run
    to_ours: Callable[[Any], Any] = np.asarray
    tolerance: float = 1e-3


@dataclass
class Case:
    """One job, with its Python-level and its compiled peers by name."""

    name: str
    ours: Run
    python: dict[str, Peer] = field(default_factory=dict)
    compiled: dict[str, Peer] = field(default_factory=dict)


def measure(case: Case, settle: float = 0) -> dict[str, float]:
    """The best time in seconds of "dlref" and of each peer.

    `settle` is a pause between turns, in which one library's spinning threads go to sleep.
    """
    expected, peers = case.ours(), case.python | case.compiled
    for name, peer in peers.items():
        theirs = np.reshape(peer.to_ours(peer.run()), np.shape(expected))
        np.testing.assert_allclose(
            theirs, expected, rtol=1e-3, atol=peer.tolerance, err_msg=f"{case.name}: {name}"
        )
    runs = {"dlref": case.ours} | {name: peer.run for name, peer in peers.items()}
    best = dict.fromkeys(runs, float("inf"))
    for _ in range(ROUNDS):
        for name, run in runs.items():
            time.sleep(settle)
            best[name] = min(best[name], _best_of_a_turn(run))
    return best


def _best_of_a_turn(run: Run) -> float:
    best, turn_ends = float("inf"), time.perf_counter() + SECONDS_PER_TURN
    while (start := time.perf_counter()) < turn_ends or best == float("inf"):
        run()
        best = min(best, time.perf_counter() - start)
    return best
