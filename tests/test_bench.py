"""The benchmark leaves no operation out. Nothing here is timed."""

import pytest

import dlref
from tools.bench.operations import SIZES, calls
from tools.bench.timing import Case, Peer, measure


def test_every_operation_has_a_case_that_runs():
    every = calls(SIZES["small"], "float32") | calls(SIZES["small"], "int8")
    assert set(every) == set(dlref.__all__) - {"explain", "ConvBN"}
    assert all(call() is not None for call in every.values())


def test_a_peer_with_another_answer_is_not_timed():
    with pytest.raises(AssertionError, match="sum: peer"):
        measure(Case("sum", lambda: [1.0], {"peer": Peer(lambda: [2.0])}))
