"""Draw the animation that opens the README: python -m tools.readme_gif."""

from pathlib import Path

import numpy as np

import dlref

PATH = Path(__file__).resolve().parent.parent / "docs" / "convolution.gif"

if __name__ == "__main__":
    x = np.arange(1, 21, dtype=np.int8).reshape(1, 4, 5, 1)
    w = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]], np.int8).reshape(1, 3, 3, 1)
    dlref.explain(dlref.conv2d, x, w, stride=2, padding="same").save(PATH, overwrite=True)
