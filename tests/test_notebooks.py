"""What nbval cannot see: that every cell was run, and that each notebook is whole and portable."""

import json
import re

import pytest

from tests.course import NOTEBOOKS, ROOT, cells

each_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


@each_notebook
def test_every_cell_was_run_in_order_without_complaint(name):
    code = cells(name, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"


@each_notebook
def test_nothing_is_hidden_from_nbval(name):
    for cell in cells(name, "code"):
        assert not re.search("nbval|pytest_validate", cell.source + json.dumps(cell.metadata), re.I)


@each_notebook
def test_text_output_is_portable(name):
    for output in (output for cell in cells(name, "code") for output in cell.outputs):
        text = output.get("text") or output.data.get("text/plain", "")
        if not text.startswith(("def ", "class ", "@")):  # source listings may say anything
            assert not re.search(r"np\.(u?int|float)\d+\(|np\.(True|False)_| at 0x", text)
        assert str(ROOT) not in text


@each_notebook
def test_has_a_picture_that_needs_no_html_and_is_small(name):
    outputs = [output for cell in cells(name, "code") for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert (ROOT / "notebooks" / f"{name}.ipynb").stat().st_size < 600 * 1024
