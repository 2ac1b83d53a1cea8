"""`dlref lab [DIR]` copies the course, and opens it in JupyterLab."""

import argparse
import importlib
import importlib.util
from pathlib import Path
from typing import Any

from dlref.cli.notebooks import copy_course
from dlref.core import checks

FIRST_NOTEBOOK = "00_start_here.ipynb"


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "lab",
        help="copy the course, and open it in JupyterLab",
        description="Copy the course as `dlref notebooks` does, and open its first notebook.",
    )
    parser.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=Path("dlref-course"),
        help="where your copy lives (default: %(default)s)",
    )
    parser.add_argument("--port", type=int, help="the port for JupyterLab to try first")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    if importlib.util.find_spec("jupyterlab") is None:
        raise ValueError("the course needs JupyterLab: python -m pip install jupyterlab onnx")
    folder = arguments.folder.expanduser()
    options = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK}",
        "--allow-root",  # as in most containers; the server still asks for its token
    ]
    if arguments.port is not None:
        options.append(f"--port={checks.integer(arguments.port, '--port', 0, 65535)}")
    if arguments.no_browser:
        options.append("--no-browser")
    copy_course(folder)
    # In this process, so that its kernels use this Python and Ctrl-C reaches the server alone.
    importlib.import_module("jupyterlab.labapp").LabApp.launch_instance(options)
    return 0
