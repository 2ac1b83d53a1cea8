"""The shape of the project: which way imports point, and that its two install files agree."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.util import resolve_name
from pathlib import Path

import pytest
import yaml

import dlref

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# A package may import itself, and any package on an earlier line.
LAYERS = [
    "core",
    "ops",
    "data",
    "tracing",
    "viz",
    "explaining",
    "net verify",
    "exercises",
    "cli __main__",
]
LEVEL = {package: level for level, line in enumerate(LAYERS) for package in line.split()}


def packages_used(source, home):
    """The dlref packages that this code imports, or reaches as `dlref.name`."""
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), home)
            names = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            names = [f"{node.value.id}.{node.attr}"]
        for name in (name.split(".")[1] for name in names if name.startswith("dlref.")):
            if name in dlref.__all__:
                yield getattr(dlref, name).__module__.split(".")[1]
            elif name in LEVEL:
                yield name


def test_every_form_of_import_is_seen():
    source = (
        "import dlref.net\nfrom dlref import explain, viz\nfrom ..cli import main\ndlref.verify"
    )
    assert set(packages_used(source, "dlref.ops")) == {"net", "explaining", "viz", "cli", "verify"}


def test_imports_point_one_way():
    wrong = []
    for path in (ROOT / "dlref").glob("*/**/*.py"):
        parts = path.relative_to(ROOT).parts
        for used in packages_used(path.read_text("utf-8"), ".".join(parts[:-1])):
            if used != parts[1] and LEVEL[used] >= LEVEL[parts[1]]:
                wrong.append(f"{'/'.join(parts)} uses {used}")
    assert wrong == []


@pytest.mark.parametrize("module", ["dlref", "dlref.viz", "dlref.explaining", "dlref.cli"])
def test_importing_loads_nothing_heavier_than_numpy(module):
    script = f"import sys, numpy; old = set(sys.modules); import {module}\n"
    script += "print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert {name.split(".")[0] for name in loaded} - sys.stdlib_module_names <= {"dlref", "numpy"}


def test_the_conda_environment_has_what_pip_would_install():
    *packages, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    wanted = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["notebooks"]
    assert {package.replace("matplotlib-base", "matplotlib") for package in packages} == {
        "python" + PROJECT["requires-python"],
        "pip",
        *wanted,
    }
    assert pip == {"pip": ["--editable ."]}


def test_the_workflow_tests_the_oldest_and_the_newest_python():
    workflow = yaml.safe_load((ROOT / ".github/workflows/test.yml").read_text("utf-8"))
    versions = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["classifiers"]))
    assert PROJECT["requires-python"] == ">=" + versions[0]
    assert workflow["jobs"]["test"]["strategy"]["matrix"]["python"] == [versions[0], versions[-1]]


def test_no_install_command_uses_the_bare_name():
    """The name is not ours on any package index, so it could fetch a stranger's code."""
    bare = re.compile(r"(install|uv add) +(-\S+ +)*[\\\"']*dlref(\[[\w,]+\])?(?![\w\[/-]| *@)")
    assert bare.search("pip install -U 'dlref[onnx]'") and not bare.search("install 'dlref @ git'")
    paths = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")]
    paths += (ROOT / "dlref").rglob("*.py")
    assert [path.name for path in paths if bare.search(path.read_text("utf-8"))] == []
