"""The manual says what the code does."""

import doctest
import re

import pytest

import dlref
from dlref.ops.requantization import ROUNDINGS
from tests.course import ROOT
from tools import api

CONVENTIONS = ROOT / "docs" / "conventions.md"


def test_the_api_reference_is_up_to_date():
    assert api.PAGE.read_text("utf-8") == api.page(), "run `make api`"


def test_every_public_name_has_a_docstring():
    items = {name: item for package in api.PACKAGES for name, item in api.public(package).items()}
    assert set(dlref.__all__) <= set(items)
    assert [name for name, item in items.items() if not item.__doc__] == []


def test_products_in_a_docstring_are_not_emphasis():
    assert api.prose("(oh*ow, kh*kw) and `a*b`") == r"(oh\*ow, kh\*kw) and `a*b`"


@pytest.mark.parametrize("page", ["conventions", "figures", "networks"])
def test_the_examples_in_a_page(page):
    path = str(ROOT / "docs" / f"{page}.md")
    failed, attempted = doctest.testfile(path, module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_the_table_of_rounding_rules():
    row = r'^\| `"(\w+)"`.*? \| (-?\d) \| (-?\d) \| (-?\d) \|$'
    table = re.findall(row, CONVENTIONS.read_text("utf-8"), re.M)
    assert {rule: list(map(int, values)) for rule, *values in table} == {
        rule: dlref.requantize([10, -10, 5], 2**30, 1, rounding=rule).tolist() for rule in ROUNDINGS
    }


def test_the_example_in_the_readme():
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)[1], names)
    assert names["y"][0, 0, 1, 0] == sum([1, 2, 3, 6, 7, 8, 11, 12, 13])
