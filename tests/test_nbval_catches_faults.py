"""nbval is only worth running if a wrong kernel makes it fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import dlref
from tests.course import ROOT


def test_a_flipped_loop_kernel_fails_the_first_notebook(tmp_path):
    shutil.copytree(Path(dlref.__file__).parent, tmp_path / "dlref")
    notebook = shutil.copy(ROOT / "notebooks" / "00_start_here.ipynb", tmp_path)
    kernel = tmp_path / "dlref" / "ops" / "convolution.py"
    right, wrong = "w[out_c, tap_y, tap_x, tap_c]", "w[out_c, tap_y, -1 - tap_x, tap_c]"
    kernel.write_text(kernel.read_text("utf-8").replace(right, wrong), "utf-8")
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", notebook]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "Cell outputs differ" in run.stdout
    assert " passed" in run.stdout, "the cells that do not depend on the kernel still pass"
