"""Every exercise: its stub is open, its solution passes, and a plausible wrong answer fails.

A stub's cell ends in `check.name(name)`. The next cell folds a hint and a solution, and
wrong/<checker module>.py holds a function of the same name with a mistake in it.
"""

import ast
import re
import runpy
from pathlib import Path

import pytest

from tests.course import NOTEBOOKS, cells

EXERCISES = [
    pytest.param(name, match[1], cell.source, following.source, id=f"{name}-{match[1]}")
    for name, notebook in NOTEBOOKS.items()
    for cell, following in zip(notebook.cells, notebook.cells[1:], strict=False)
    if cell.cell_type == "code" and (match := re.search(r"^check\.(\w+)\(\1\)$", cell.source, re.M))
]


def imports_of(name):
    names = {}
    for cell in cells(name, "code"):
        lines = [
            n for n in ast.parse(cell.source).body if isinstance(n, ast.Import | ast.ImportFrom)
        ]
        exec(compile(ast.Module(lines, []), name, "exec"), names)
    return names


@pytest.mark.parametrize(("notebook", "function", "stub", "folded"), EXERCISES)
def test_exercise(notebook, function, stub, folded):
    names = imports_of(notebook)
    checker = getattr(names["check"], function)

    exec(stub, names)
    assert checker(names[function]).state == "open"

    assert "<details><summary>Hint</summary>" in folded
    solution = re.search(r"<summary>Solution</summary>.*?```python\n(.*?)```", folded, re.S)
    exec(solution[1], names)
    verdict = checker(names[function])
    assert verdict.state == "solved", verdict

    wrong = runpy.run_path(
        str(Path(__file__).parent / "wrong" / Path(names["check"].__file__).name)
    )
    verdict = checker(wrong[function])
    assert verdict.state == "wrong"
    assert "raised" not in verdict.message, "a plausible wrong answer runs"
    assert "Not yet" in verdict._repr_html_()


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_has_two_exercises(name):
    assert sum(exercise.values[0] == name for exercise in EXERCISES) >= 2
