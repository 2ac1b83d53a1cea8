"""Every example in docs/debugging.md runs, in order, and prints what the page shows."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dlref.cli.options import SETTINGS, TENSORS, flag
from dlref.verify.catalogue import KINDS
from dlref.verify.tolerance import NOISE

PAGE = (Path(__file__).parents[2] / "docs" / "debugging.md").read_text("utf-8")
C_PART, PYTHON_PART = PAGE.split("\n## Diagnose your own data\n")


def run_examples(text):
    """Returns how many ran. C is saved as test.c, and `...` in an output stands for anything."""
    names, count = {}, 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
        if language == "c":
            Path("test.c").write_text(block)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, "debugging.md", None, 0)
            failed, attempted = doctest.DocTestRunner(verbose=False).run(test, clear_globs=False)
            assert not failed
            names, count = test.globs, count + attempted
        else:
            for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.M)[1:]:
                command, _, shown = example.partition("\n")
                command = command.replace("dlref", f"{shlex.quote(sys.executable)} -m dlref", 1)
                done = subprocess.run(command, shell=True, capture_output=True, text=True)
                assert (done.returncode, done.stderr) == (int("is wrong" in shown), "")
                is_shown = doctest.OutputChecker().check_output
                assert is_shown(shown, done.stdout, doctest.ELLIPSIS), done.stdout
                count += 1
    return count


@pytest.mark.skipif(not shutil.which("gcc"), reason="there is no gcc to compile the example with")
def test_the_c_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_examples(C_PART) == C_PART.count("\n$ ") > 0


def test_the_other_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_examples(PYTHON_PART) == PYTHON_PART.count("\n$ ") + PAGE.count("\n>>> ")


def test_the_tables():
    assert re.findall(r"^\| `([a-z_]+)` \|", PAGE, re.M) == list(KINDS)
    assert {t: float(n) for t, n in re.findall(r"^\| (float\d+) \| (\S+) \|", PAGE, re.M)} == NOISE
    rows = PAGE.split("| To give |")[1].split("\n\n")[0]
    named = set(re.findall(r"(--[a-z-]+?)(?:-shape|-dtype|-tag)? ", rows))
    assert named and named <= {"--got", *map(flag, TENSORS | SETTINGS)}
