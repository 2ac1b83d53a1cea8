"""Read Fashion-MNIST's four gzipped IDX files."""

import argparse
import gzip
from pathlib import Path

import numpy as np

from dlref.core.checks import Array

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
UNSIGNED_BYTES = b"\0\0\x08"  # how an IDX file of uint8 begins; the number of axes follows


def add_folder_option(parser: argparse.ArgumentParser) -> None:
    """Let a command be told where the data set is."""
    parser.add_argument(
        "--data",
        type=Path,
        default=DEBIAN_FOLDER,
        help="the folder of Fashion-MNIST's *-ubyte.gz files (default: %(default)s)",
    )


def read_split(folder: Path, split: str) -> tuple[Array, Array]:
    """The (n, 28, 28, 1) uint8 images and the (n,) labels of "train" or "t10k"."""
    images = read_idx(folder / f"{split}-images-idx3-ubyte.gz")
    return images[..., None], read_idx(folder / f"{split}-labels-idx1-ubyte.gz")


def read_idx(path: Path) -> Array:
    """One array of bytes. Its header gives each axis as a big-endian 32-bit size."""
    if not path.is_file():
        raise SystemExit(f"{path} is missing: install dataset-fashion-mnist, or pass --data")
    raw = gzip.decompress(path.read_bytes())
    if not raw.startswith(UNSIGNED_BYTES):
        raise SystemExit(f"{path} is not an IDX file of bytes")
    shape = np.frombuffer(raw, ">u4", count=raw[3], offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + shape.nbytes).reshape(shape).copy()
