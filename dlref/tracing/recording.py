"""Record the kernels that an operation runs, and the stages of a block."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from dlref.core.checks import Array
from dlref.core.method import Kernel, Observer


class KernelCall(NamedTuple):
    """A loop kernel and its checked arguments, by name."""

    loops: Kernel
    arguments: dict[str, Any]


class Stage(NamedTuple):
    """One operation inside a block."""

    name: str
    call: Any  # a partial, which from Python 3.14 mypy would take for a method here
    result: Array


class Recorder(Observer):
    """Pass one as `method=`. `vet` sees each kernel call first, and may raise to stop it."""

    def __init__(self, vet: Callable[[KernelCall], None] = lambda call: None) -> None:
        self.vet = vet
        self.kernels: list[KernelCall] = []
        self.stages: list[Stage] = []

    def kernel(self, loops: Kernel, arguments: tuple[Any, ...]) -> None:
        names = inspect.signature(loops).parameters
        self.kernels.append(KernelCall(loops, dict(zip(names, arguments, strict=True))))
        self.vet(self.kernels[-1])

    def stage(self, name: str, call: partial[Any], result: Array) -> None:
        self.stages.append(Stage(name, call, result))


def stages(block: Callable[..., Array], *args: Any, **kwargs: Any) -> list[Stage]:
    """Run `mobilenet_block` or `mobileface_block`, and return each stage with its result.

    >>> from dlref import mobilenet_block
    >>> x, w = np.ones((1, 2, 3, 1)), np.ones((1, 1, 1, 1))
    >>> [stage.name for stage in stages(mobilenet_block, x, None, None, w, None, w, None)]
    ['depthwise', 'depthwise PReLU', 'project']
    """
    recorder = Recorder()
    block(*args, **{**kwargs, "method": recorder})
    return recorder.stages
