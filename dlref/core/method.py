"""Choose between an operation's loop kernel and its fast kernel."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from dlref.core import checks

Kernel = Callable[..., None]


class Observer:
    """Passed as `method=` by code that wants to watch an operation run, as `explain` does."""

    def kernel(self, loops: Kernel, arguments: tuple[Any, ...]) -> None:
        """Called just before a kernel runs, with its loop form and its checked arguments."""

    def stage(self, name: str, call: partial[Any], result: Any) -> None:
        """Called after each stage of a block, with the call that computed it."""


Method = str | Observer


def run(method: Method, loops: Kernel, fast: Kernel, *arguments: Any) -> None:
    """Run one of two kernels that take the same arguments."""
    if isinstance(method, Observer):
        method.kernel(loops, arguments)
        method = "fast"
    kernel = fast if checks.choice(method, "method", ("fast", "loops")) == "fast" else loops
    with np.errstate(all="ignore"):  # NaN and inf are values here, as they are in C
        kernel(*arguments)
