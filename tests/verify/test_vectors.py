"""`c_vectors`: what its data exposes, what it admits to hiding, and what it refuses."""

import numpy as np
import pytest

import dlref
from dlref import verify
from dlref.verify import search
from tests.verify.test_diagnosis import CALLS, KIND_OF, LAYERS, SINGLES

X, W = np.zeros((1, 6, 8, 3), np.float32), np.zeros((4, 3, 3, 3), np.float32)


@pytest.fixture(scope="module")
def plain():
    return verify.c_vectors(dlref.conv2d, X, W, padding="same")


def fails(vectors, kernel, bugs):
    """Whether the check would fail this kernel on some case."""
    given = {"x", "w", "bias", "kernel", "image", "matrix", "pads", *LAYER_KEYWORDS}
    for call, expected, tolerance in vectors.cases:
        arguments = {k: v for k, v in call.arguments.items() if k in given and v is not None}
        got = np.array(kernel(bugs, **arguments))
        if got.size != expected.size or not np.all(np.abs(got - expected.ravel()) <= tolerance):
            return True
    return False


LAYER_KEYWORDS = {name for _, _, _, kwargs in LAYERS.values() for name in kwargs}


@pytest.mark.parametrize("layer", LAYERS)
def test_the_cases_pass_a_right_kernel_and_fail_each_wrong_one(layer):
    kernel, function, args, kwargs = LAYERS[layer]
    blank = [np.zeros_like(arg) if isinstance(arg, np.ndarray) else arg for arg in args]
    vectors = verify.c_vectors(function, *blank, **kwargs)
    assert not fails(vectors, kernel, set())
    for bug in (bug for name, bug in SINGLES if name == layer):
        assert fails(vectors, kernel, {bug}), bug
        assert KIND_OF[bug] in {mistake.kind for mistake in vectors.exposed}


def test_the_same_side_is_hidden_at_stride_one_and_an_offer_exposes_it(plain):
    kernel = LAYERS["conv"][0]
    side = next(mistake for mistake in plain.hidden if "spare" in mistake.what)
    offer = next(offer for offer in plain.offers if side in offer.exposed)
    assert not fails(plain, kernel, {"spare cell first"})
    assert fails(offer, kernel, {"spare cell first"}) and not fails(offer, kernel, set())
    assert side.what in plain.header() and str(offer.call)[:40] in plain.header()


def test_an_offer_changes_nothing_that_it_need_not():
    vectors = verify.c_vectors(dlref.quantized_avg_pool2d, X.astype(np.int8), 2, rounding="half_up")
    assert {offer.call.arguments["rounding"] for offer in vectors.offers} == {"half_up"}
    assert [offer.call.arguments["count_padding"] for offer in vectors.offers].count(True) <= 1


ONE_OF_EACH = list(
    {function: (function, args, kwargs) for function, args, kwargs in CALLS}.values()
)


@pytest.mark.parametrize(("function", "args", "kwargs"), ONE_OF_EACH)
def test_a_call_and_its_offers_expose_every_mistake(function, args, kwargs):
    vectors = verify.c_vectors(function, *args, **kwargs)
    exposed = {mistake for each in (vectors, *vectors.offers) for mistake in each.exposed}
    assert set(search.relevant(vectors.call.run()[1])) - exposed == set()


def test_the_header_is_the_same_every_time_and_the_arguments_are_left_alone(plain):
    assert verify.c_vectors(dlref.conv2d, X, W + 1, padding="same").header() == plain.header()
    assert not X.any() and not W.any()


def test_read_dump_reads_the_header_back_exactly(plain):
    x = plain.cases[0].call.arguments["x"]
    assert np.array_equal(
        verify.read_dump(plain.header("t"), x.shape, dtype=x.dtype, tag="t_x_0"), x
    )


def test_save_never_overwrites(plain, tmp_path):
    plain.save(tmp_path / "conv.h", "conv1")
    with pytest.raises(FileExistsError):
        plain.save(tmp_path / "conv.h", "other")
    assert (tmp_path / "conv.h").read_text() == plain.header("conv1")


@pytest.mark.parametrize("name", ["", "1st", "a b", "x */ int y; /*", "conv\n", "_Bool", "é", 7])
def test_a_name_must_be_an_identifier(plain, name, tmp_path):
    with pytest.raises(ValueError, match="C identifier"):
        plain.save(tmp_path / "conv.h", name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((dlref.relu, X), "only for these operations of dlref: conv2d"),
        ((dlref.softmax, X[:0]), "nothing to check"),
        ((dlref.max_pool2d, np.zeros((1, 2048, 2048, 1), np.int8), 2), "A smaller input"),
        ((dlref.conv2d, X, W[..., :2]), "channels"),
    ],
)
def test_a_bad_call_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        verify.c_vectors(*arguments)
