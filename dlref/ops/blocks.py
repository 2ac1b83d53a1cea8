"""Two blocks that expand the channels, filter each one, and project them down again."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from dlref.core import checks
from dlref.core.checks import Array, PairLike
from dlref.core.method import Method, Observer
from dlref.core.window import Padding
from dlref.ops.activations import leaky_relu, prelu, relu
from dlref.ops.arithmetic import add
from dlref.ops.batch_norm import batch_norm
from dlref.ops.concat import concat
from dlref.ops.convolution import conv2d
from dlref.ops.depthwise import depthwise_conv2d

DEFAULT_SLOPE = 0.2  # what the ESP library uses when it is given no PReLU


class ConvBN(NamedTuple):
    """A convolution's weights, and the scale and offset of the batch norm that follows it.

    The weights of a 1x1 stage may be a tuple of parts. Each part reads the whole input, and their
    output channels are joined in order.
    """

    weights: ArrayLike | tuple[ArrayLike, ...]
    scale: ArrayLike
    offset: ArrayLike


def mobilenet_block(
    x: ArrayLike,
    expand: ArrayLike | None,
    expand_alpha: ArrayLike | None,
    depthwise: ArrayLike,
    depthwise_alpha: ArrayLike | None,
    project: ArrayLike,
    bias: ArrayLike | None,
    *,
    stride: PairLike = 1,
    padding: Padding = "same",
    method: Method = "fast",
) -> Array:
    """1x1 expand, PReLU, depthwise with the stride, PReLU, then 1x1 project with a bias.

    `expand=None` skips the first two stages, and an alpha of None means a slope of 0.2.

    >>> x, expand = np.ones((1, 6, 8, 2)), np.ones((12, 1, 1, 2))
    >>> depthwise, project = np.ones((1, 3, 3, 12)), np.ones((4, 1, 1, 12))
    >>> mobilenet_block(x, expand, None, depthwise, None, project, None, stride=2).shape
    (1, 3, 4, 4)
    """
    stage = Stages(method)
    y = checks.tensor(x, "x", "nhwc")
    if expand is not None:
        y = stage.pointwise("expand", y, expand)
        y = stage.prelu("expand PReLU", y, expand_alpha)
    y = stage("depthwise", depthwise_conv2d, y, depthwise, stride=stride, padding=padding)
    y = stage.prelu("depthwise PReLU", y, depthwise_alpha)
    return stage.pointwise("project", y, project, bias)


def mobileface_block(
    x: ArrayLike,
    expand: ConvBN,
    depthwise: ConvBN,
    project: ConvBN,
    *,
    stride: PairLike = 1,
    padding: Padding = "same",
    shortcut: bool = False,
    method: Method = "fast",
) -> Array:
    """1x1, batch norm, ReLU; depthwise, batch norm, ReLU; 1x1, batch norm; plus x if `shortcut`.

    >>> one = ConvBN(np.ones((1, 1, 1, 1), int), scale=[2], offset=[0])
    >>> mobileface_block([[[[1], [-1]]]], one, one, one, shortcut=True).ravel().tolist()
    [9, -1]
    """
    stage = Stages(method)
    x = checks.tensor(x, "x", "nhwc")
    for name, given in ("expand", expand), ("depthwise", depthwise), ("project", project):
        if not isinstance(given, ConvBN):
            raise TypeError(f"{name} must be a ConvBN(weights, scale, offset)")
    y = stage.split_pointwise("expand", x, expand.weights)
    y = stage("expand batch norm", batch_norm, y, expand.scale, expand.offset)
    y = stage("expand ReLU", relu, y)
    y = stage("depthwise", depthwise_conv2d, y, depthwise.weights, stride=stride, padding=padding)
    y = stage("depthwise batch norm", batch_norm, y, depthwise.scale, depthwise.offset)
    y = stage("depthwise ReLU", relu, y)
    y = stage.split_pointwise("project", y, project.weights)
    y = stage("project batch norm", batch_norm, y, project.scale, project.offset)
    if not checks.flag(shortcut, "shortcut"):
        return y
    _require_same_shape(x, y)
    return stage("shortcut", add, x, y)


def _require_same_shape(x: Array, y: Array) -> None:
    if y.shape != x.shape:
        raise ValueError(
            f"the shortcut adds x {x.shape} to the block's output {y.shape}, but the shapes "
            "differ. It needs stride 1, 'same' padding, and as many channels out as in"
        )


class Stages:
    """Runs a block's stages by one method, and puts the stage's name on any error."""

    def __init__(self, method: Method) -> None:
        self.observer = method if isinstance(method, Observer) else Observer()
        self.method = "fast" if isinstance(method, Observer) else method

    def __call__(self, name: str, operation: Callable[..., Array], *args: Any, **kw: Any) -> Array:
        call = partial(operation, *args, **kw)
        with checks.blaming(name):
            result = call() if operation in (relu, leaky_relu, add) else call(method=self.method)
        self.observer.stage(name, call, result)
        return result

    def prelu(self, name: str, x: Array, alpha: ArrayLike | None) -> Array:
        if alpha is None:
            return self(name, leaky_relu, x, DEFAULT_SLOPE)
        return self(name, prelu, x, alpha)

    def pointwise(self, name: str, x: Array, w: Any, bias: ArrayLike | None = None) -> Array:
        w = checks.tensor(w, name, ("out", "1", "1", "in"))
        if w.shape[1:3] != (1, 1):
            advice = ". It would fit as OIHW: pass convert_layout(w, 'OIHW', 'OHWI')"
            raise ValueError(
                f"{name} must be 1x1 weights, (out, 1, 1, in), but has shape {w.shape}"
                + (advice if w.shape[2:] == (1, 1) else "")
            )
        return self(name, conv2d, x, w, bias)

    def split_pointwise(self, name: str, x: Array, w: Any) -> Array:
        if isinstance(w, list) and w and getattr(w[0], "ndim", None) == 4:
            raise TypeError(
                f"the parts of {name} must be in a tuple, not a list: pass tuple(parts)"
            )
        if not isinstance(w, tuple):
            return self.pointwise(name, x, w)
        parts = [self.pointwise(f"{name} part {n}", x, part) for n, part in enumerate(w, 1)]
        return self(f"{name} join", concat, parts)
