"""The data that the notebooks use. CREDITS.md, beside this file, says where it comes from."""

from importlib.resources import files

import numpy as np
from PIL import Image

from dlref.core import checks
from dlref.core.checks import Array

PHOTOS = ("cat", "coffee", "camera")


def photo(name: str) -> Array:
    """A photograph as a uint8 batch of one: "cat" and "coffee" are RGB, and "camera" is grey.

    >>> photo("cat").shape, photo("camera").shape
    ((1, 200, 300, 3), (1, 240, 320, 1))
    """
    with files(__name__).joinpath(checks.choice(name, "name", PHOTOS) + ".png").open("rb") as file:
        return np.atleast_3d(np.array(Image.open(file)))[None]
