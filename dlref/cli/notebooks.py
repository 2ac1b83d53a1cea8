"""`dlref notebooks DIR` copies the course out of the package, and keeps the learner's work."""

import argparse
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the course inside the package. In a checkout it lies beside it.
COURSE = PACKAGE / "course" if (PACKAGE / "course").is_dir() else PACKAGE.parent
RECEIPT = ".dlref-copied"  # the checksum and name of each file as we wrote it


def add_parser(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "notebooks",
        help="copy the course into a folder",
        description="Copy the notebooks into DIR, and the manual into DIR/docs. A file that you "
        "changed is kept; delete it to get a fresh copy.",
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    copy_course(arguments.folder.expanduser())
    return 0


def copy_course(folder: Path) -> None:
    """Write each file that is missing, or that an earlier copy wrote and nobody has changed."""
    if folder.resolve() == (COURSE / "notebooks").resolve():
        print(f"{folder} is the course itself, so there is nothing to copy.")
        return
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; name a folder for the course")
    receipt = folder / RECEIPT
    ours = set(receipt.read_bytes().splitlines()) if receipt.exists() else set()
    written = 0
    for name, content in course_files():
        target = folder / name
        present = _entry(name, target.read_bytes()) if target.is_file() else None
        if present != _entry(name, content):
            if target.is_symlink() or (target.exists() and present not in ours):
                print(f"Kept your {target}")
                continue
            _write(target, content)
            written += 1
        ours = ours - {present} | {_entry(name, content)}
    _write(receipt, b"\n".join(sorted(ours)))
    print(f"The course is in {folder}: {written} file{'s' * (written != 1)} written.")


def course_files() -> Iterator[tuple[str, bytes]]:
    """Each file's name in the copy, and its content, with links that work from there."""
    moves = (
        ("notebooks", "", b"](../docs/", b"](docs/"),
        ("docs", "docs", b"](../notebooks/", b"](../"),
    )
    for source, destination, old_link, new_link in moves:
        for path in sorted((COURSE / source).rglob("*")):
            name = Path(destination, path.relative_to(COURSE / source))
            if path.is_file() and not any(part.startswith((".", "__")) for part in name.parts):
                content = path.read_bytes()
                if path.suffix in (".ipynb", ".md"):
                    content = content.replace(old_link, new_link)
                yield name.as_posix(), content


def _entry(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()


def _write(target: Path, content: bytes) -> None:
    """All or nothing: half a file would later pass for the learner's own work."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch, target.name)
        draft.write_bytes(content)
        os.replace(draft, target)
