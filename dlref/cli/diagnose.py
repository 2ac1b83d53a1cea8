"""`dlref diagnose OPERATION` says whether a kernel's output is right, and names the mistake."""

import argparse
import sys
from typing import Any

import numpy as np

from dlref.cli.call import read_call, read_vectors, run_call
from dlref.cli.options import add_operations
from dlref.core import checks
from dlref.core.checks import Array
from dlref.verify import Diagnosis, diagnose, read_dump

MATCH, MISMATCH = 0, 1
EPILOG = """\
example:
  dlref diagnose conv2d --input x.npy --weights w.npy --stride 2 --padding same \\
      --got serial.log --tag conv1

`dlref diagnose OPERATION --help` lists an operation's options.
The exit status is 0 for a match, 1 for a mismatch, and 2 for a bad call or an unreadable dump."""


def add_parser(subparsers: Any) -> None:
    command = subparsers.add_parser(
        "diagnose",
        help="check a kernel's output, and name the mistake",
        description="Compare what a kernel wrote with the intended call, and name the mistake.",
        epilog=EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.set_defaults(run=run)
    for parser in add_operations(command):
        add = parser.add_argument
        add("--got", metavar="DUMP", required=True, help="the kernel's output; - is standard input")
        add("--tag", "--got-tag", help="the text that marks it in the dump, such as conv1")
        add("--got-dtype", metavar="TYPE", help="its type, if that is not the right result's")
        add("--case", metavar="I", type=int, help="take the data from case I of `dlref vectors`")
        add("--offer", metavar="N", type=int, help="with --case: as given to `dlref vectors`")
        add("--all", action="store_true", help="list every explanation that fits")


def run(options: argparse.Namespace) -> int:
    arguments = _arguments(options)
    expected = run_call(options, arguments)
    dump = sys.stdin.buffer.read() if options.got == "-" else options.got
    with checks.blaming("--got"):
        diagnosis = _diagnose(dump, expected, options, arguments)
    print(diagnosis)
    if options.all:
        for number, explanation in enumerate(diagnosis.explanations, 1):
            print(f"\nExplanation {number}:\n{explanation}")
    return MATCH if diagnosis.correct else MISMATCH


def _arguments(options: argparse.Namespace) -> dict[str, Any]:
    if options.case is None:
        if options.offer is not None:
            raise ValueError("--offer needs --case")
        return read_call(options)
    cases = read_vectors(options).cases
    return dict(cases[checks.integer(options.case, "--case", 0, len(cases) - 1)].call.arguments)


def _diagnose(
    dump: str | bytes, expected: Array, options: argparse.Namespace, arguments: dict[str, Any]
) -> Diagnosis:
    """A dump of the wrong size counts as damaged, unless a mistake explains that very size."""
    dtypes = [options.got_dtype] if options.got_dtype else _likely_dtypes(expected.dtype)
    refusals = []
    for count in expected.size, None:
        for dtype in dtypes:
            try:
                got = read_dump(dump, count, dtype=dtype, tag=options.tag)
            except ValueError as refusal:
                refusals.append(refusal)
                continue
            diagnosis = diagnose(got.ravel(), options.function, **arguments)
            if got.size == expected.size or diagnosis.explanations:
                return diagnosis
            break
    raise refusals[dtypes.index(expected.dtype) if expected.dtype in dtypes else 0]


def _likely_dtypes(right: np.dtype[Any]) -> list[Any]:
    """The types to read the output as, in turn. None leaves it to the dump.

    The right type decodes raw bytes and hex. None lets a wrong type, such as 200 for an int8, reach
    the diagnosis. An int64 result says nothing of the device, which is likely to sum in 32 bits.
    """
    if right == np.int64:
        return [None]
    return [None, right] if right == np.float32 else [right, None]
