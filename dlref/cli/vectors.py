"""`dlref vectors OPERATION` writes test vectors for a C kernel, as a header."""

import argparse
import sys
from pathlib import Path
from typing import Any

from dlref.cli.call import read_vectors
from dlref.cli.options import add_operations

DESCRIPTION = """\
Write a C99 header with inputs, parameters, expected outputs and a check function. The data is
chosen to expose each catalogued mistake, so an operand needs only its shape: a dump's values are
not used. The type is float32 unless you say otherwise; in a quantised layer it is int8, with an
int32 bias."""
EPILOG = """\
example:
  dlref vectors conv2d --input-shape 1,7,10,3 --weights-shape 4,3,3,3 --bias-shape 4 \\
      --stride 2 --padding same --name conv1 --output conv1_vectors.h

`dlref vectors OPERATION --help` lists an operation's options. If case I fails on the device,
give the same call to `dlref diagnose` with --case I."""


def add_parser(subparsers: Any) -> None:
    command = subparsers.add_parser(
        "vectors",
        help="write test vectors for a C kernel",
        description=DESCRIPTION,
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.set_defaults(run=run)
    for parser in add_operations(command):
        add = parser.add_argument
        add("-o", "--output", metavar="FILE", type=Path, help="default: standard output")
        add("--force", action="store_true", help="replace FILE if it exists")
        add("--name", help="the start of each C identifier (default: the operation)")
        add("--offer", metavar="N", type=int, help="write offers[N] of the report instead")


def run(options: argparse.Namespace) -> int:
    vectors = read_vectors(options)
    if options.output is None:
        sys.stdout.write(vectors.header(options.name))
        return 0
    path = options.output.expanduser()
    if options.force:
        path.write_bytes(vectors.header(options.name).encode())
    else:
        try:
            vectors.save(path, options.name)
        except FileExistsError:
            raise ValueError(f"{path} exists; pass --force to replace it") from None
    print(f"{vectors}\n\nWrote {path}.")
    return 0
