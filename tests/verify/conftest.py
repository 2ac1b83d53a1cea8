import pytest

from dlref.verify import search


@pytest.fixture
def no_pairs(monkeypatch):
    """Pairs take nine tenths of a diagnosis, and cannot change `.kinds` when one mistake fits."""
    monkeypatch.setattr(search, "fitting_pairs", lambda *_: [])
