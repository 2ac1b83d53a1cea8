"""The `dlref` command. Each subcommand is a module with `add_parser(subparsers)`.

That function sets `run` as a default of its parser: a function from the parsed arguments to the
exit status. A ValueError, TypeError, OverflowError or OSError from `run` is a bad call.
"""

import argparse
import importlib
import sys
from collections.abc import Sequence

import dlref

SUBCOMMANDS: tuple[str, ...] = ("notebooks", "lab", "diagnose", "vectors")
BAD_CALL = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="dlref", description="A course and a reference on what CNN inference does to memory."
    )
    parser.add_argument("--version", action="version", version=f"dlref {dlref.__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in SUBCOMMANDS:
        importlib.import_module(f"dlref.cli.{name}").add_parser(subparsers)
    arguments = parser.parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except (ValueError, TypeError, OverflowError, OSError, MemoryError) as error:
        print(f"dlref: error: {_cause(error)}", file=sys.stderr)
        return BAD_CALL
    except KeyboardInterrupt:
        return INTERRUPTED


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) or type(error).__name__
